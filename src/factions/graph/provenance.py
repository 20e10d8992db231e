"""What was guessed, merged and dropped on the way from the user's input to a Graph."""

from dataclasses import dataclass

_COUNTS = {
    "merged": "repeats merged",
    "conflicts": "pairs with both signs",
    "cancelled": "pairs cancelled",
    "self_loops": "self-loops dropped",
    "zero_weights": "zero weights dropped",
    "missing_weights": "missing weights dropped",
}


@dataclass(frozen=True)
class Provenance:
    #: The kind of input, such as "edge list" or "GML".
    format: str = ""
    #: Every guess and choice, in plain words.
    notes: tuple[str, ...] = ()
    #: Those of the notes that belong in a one-line account.
    salient: tuple[str, ...] = ()
    #: The rule that was applied to pairs listed more than once; empty if there were none.
    merge: str = ""
    #: Rows folded into an earlier row for the same pair.
    merged: int = 0
    #: Pairs listed with both a positive and a negative weight.
    conflicts: int = 0
    #: Pairs whose weights merged to zero, and which are therefore no edge.
    cancelled: int = 0
    self_loops: int = 0
    zero_weights: int = 0
    missing_weights: int = 0
    #: Weight that every two-camp split of the input frustrates but the Graph no longer holds:
    #: the smaller side of each contradictory pair, and negative self-loops.
    contradictory_weight: float = 0.0

    def one_line(self, n_nodes: int, n_edges: int, n_negative_edges: int) -> str:
        counts = (
            f"{n_nodes:,} node{'s' * (n_nodes != 1)} and {n_edges:,} edge{'s' * (n_edges != 1)}"
        )
        if n_negative_edges:
            counts += f" ({n_negative_edges:,} negative)"
        return "; ".join([counts, *self.salient, *self.changes()])

    def changes(self) -> list[str]:
        """What was merged or dropped, a phrase for each."""
        rule = {"merged": f" ({self.merge})"}
        return [
            f"{words}: {getattr(self, name):,}{rule.get(name, '')}"
            for name, words in _COUNTS.items()
            if getattr(self, name)
        ]
