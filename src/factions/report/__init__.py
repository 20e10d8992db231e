"""One self-contained web page that says what a graph holds."""

from typing import Any


def report(
    graph: Any,
    *,
    title: str | None = None,
    k: int | None = None,
    time_limit: float = 10,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> str:
    """Run the analyses that suit `graph` and return the page as HTML."""
    raise NotImplementedError
