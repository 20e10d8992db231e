"""Short names for array types. Docstrings state widths where they matter."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Bools = Array
Floats = Array
Ints = Array
