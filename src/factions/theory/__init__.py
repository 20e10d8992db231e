"""What theory predicts for block models, and checks of it on real graphs.

The source is Massoulié, "Community detection thresholds and the weak Ramanujan property". Calls
with `**model` take all keywords of `factions.generate.block_model`, but `n` and `cliques`.
"""

from factions.theory.expansion import Expansion, moment_bound, path_expansion
from factions.theory.local import Growth, growth, proved_length
from factions.theory.phase import PhaseDiagram, phase_diagram
from factions.theory.population import best_overlap
from factions.theory.ramanujan import Separation, weak_ramanujan
from factions.theory.threshold import droppable_share, tau
from factions.theory.tree import Martingales, martingales, predicted_overlap

__all__ = [
    "Expansion",
    "Growth",
    "Martingales",
    "PhaseDiagram",
    "Separation",
    "best_overlap",
    "droppable_share",
    "growth",
    "martingales",
    "moment_bound",
    "path_expansion",
    "phase_diagram",
    "predicted_overlap",
    "proved_length",
    "tau",
    "weak_ramanujan",
]
