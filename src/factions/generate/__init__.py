"""Seeded random graphs with planted structure, in time and memory linear in the edges.

Each generator returns a named tuple that starts with `graph` and `labels`. Nodes are shuffled, so
their order says nothing about their groups.
"""

from factions.generate.blocks import Planted, block_model
from factions.generate.camps import PlantedSides, balanced_parts, opposed_groups
from factions.generate.series import PlantedSeries, factor_series

__all__ = [
    "Planted",
    "PlantedSeries",
    "PlantedSides",
    "balanced_parts",
    "block_model",
    "factor_series",
    "opposed_groups",
]
