"""Find the groups in a network, with or without negative ties, and see the evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from factions import distributed, generate, metrics, operators, theory
    from factions.checks import verify
    from factions.community.detect import communities
    from factions.errors import InputError
    from factions.estimator import Communities
    from factions.graph import Graph
    from factions.io import from_correlation, read
    from factions.io.reading import InputWarning
    from factions.io.saved import read_result
    from factions.io.writers import write
    from factions.signed.balance import balance
    from factions.signed.cheeger import cheeger
    from factions.signed.correlation_clustering import correlation_clustering
    from factions.signed.frustration import frustration
    from factions.signed.polarized import polarized
    from factions.signed.ratio import ratio, rayleigh, sweep
    from factions.signed.relatives import bauer_jost, degree_of_balance, desai_rao, expansion, hou
    from factions.signed.spectrum import spectrum
    from factions.signed.steps import step_approximation
    from factions.signed.switching import negate, switch, switching_between, switching_equivalent

__version__ = "0.1.0"

__all__ = [
    "Communities",
    "Graph",
    "InputError",
    "InputWarning",
    "balance",
    "bauer_jost",
    "cheeger",
    "communities",
    "correlation_clustering",
    "degree_of_balance",
    "desai_rao",
    "distributed",
    "expansion",
    "from_correlation",
    "frustration",
    "generate",
    "hou",
    "metrics",
    "negate",
    "operators",
    "polarized",
    "ratio",
    "rayleigh",
    "read",
    "read_result",
    "spectrum",
    "step_approximation",
    "sweep",
    "switch",
    "switching_between",
    "switching_equivalent",
    "theory",
    "verify",
    "write",
]

# Names load on first use, so that `import factions` and `--help` pay for neither NumPy nor Numba.
_HOMES = {
    "Communities": "estimator",
    "Graph": "graph",
    "InputError": "errors",
    "InputWarning": "io.reading",
    "balance": "signed.balance",
    "bauer_jost": "signed.relatives",
    "cheeger": "signed.cheeger",
    "communities": "community.detect",
    "correlation_clustering": "signed.correlation_clustering",
    "degree_of_balance": "signed.relatives",
    "desai_rao": "signed.relatives",
    "expansion": "signed.relatives",
    "from_correlation": "io",
    "frustration": "signed.frustration",
    "hou": "signed.relatives",
    "negate": "signed.switching",
    "polarized": "signed.polarized",
    "ratio": "signed.ratio",
    "rayleigh": "signed.ratio",
    "read": "io",
    "read_result": "io.saved",
    "spectrum": "signed.spectrum",
    "step_approximation": "signed.steps",
    "sweep": "signed.ratio",
    "switch": "signed.switching",
    "switching_between": "signed.switching",
    "switching_equivalent": "signed.switching",
    "verify": "checks",
    "write": "io.writers",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"factions.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"factions.{name}")
    raise AttributeError(f"module 'factions' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
