"""What was guessed, merged and dropped on the way from the user's input to a Graph."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provenance:
    #: Weight that every two-camp split of the input frustrates but the Graph no longer holds:
    #: the smaller side of each contradictory pair, and negative self-loops.
    contradictory_weight: float = 0.0
