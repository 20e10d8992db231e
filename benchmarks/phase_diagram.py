"""Redraw the phase diagram: overlap against tau for each method, the peers and the theory."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import factions as fx
from benchmarks import baselines
from benchmarks.harness import to_igraph
from factions.graph.components import by_falling_size

TAUS = [0.6, 0.8, 1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5]
IMAGE = Path(__file__).parents[1] / "docs" / "images" / "phase-diagram.png"


def scipy_bethe_hessian(graph):
    return baselines.bethe_hessian(graph.adjacency)


def igraph_leiden(graph):
    """Leiden takes no k. Nodes outside its two largest groups count as coin tosses."""
    labels = by_falling_size(baselines.leiden(to_igraph(graph)))[0]
    return np.where(labels < 2, labels, -1)


def scikit_learn(graph):
    import warnings

    from sklearn.cluster import SpectralClustering

    model = SpectralClustering(2, affinity="precomputed", eigen_solver="lobpcg", random_state=0)
    with warnings.catch_warnings(action="ignore"):  # It warns of every disconnected graph.
        return model.fit_predict(graph.adjacency)


#: Each line's name, method, colour and marker.
LINES = [
    ("factions, default", "auto", "#0b5cad", "o"),
    ("factions, paths", "paths", "#d9730d", "s"),
    ("factions, distance", "distance", "#b8439b", "D"),
    ("factions, non_backtracking", "non_backtracking", "#1f9470", "^"),
    ("factions, bethe_hessian", "bethe_hessian", "#5fb3e4", "v"),
    ("SciPy, Bethe Hessian", scipy_bethe_hessian, "#555555", "x"),
    ("scikit-learn, SpectralClustering", scikit_learn, "#888888", "+"),
    ("igraph, Leiden's two largest groups", igraph_leiden, "#888888", "1"),
]


def draw(diagram, n, repeats):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.8), dpi=150, layout="constrained")
    axes = figure.subplots()
    taus = np.append(TAUS[0], 1 + (TAUS[-1] - 1) * np.linspace(0, 1, 16) ** 1.6)
    best = [fx.theory.best_overlap(tau=tau) for tau in taus]
    axes.fill_between(taus, best, 1, color="#f0f0f0", linewidth=0)
    axes.plot(taus, best, color="black", linewidth=1.2, label="theory: best possible")
    limit = [fx.theory.predicted_overlap(tau) for tau in taus]
    axes.plot(taus, limit, "--", color="black", linewidth=1, label="theory: long paths")
    for place, (name, _, colour, marker) in enumerate(LINES):
        axes.plot(
            diagram.taus,
            diagram.overlaps[name].mean(axis=1),
            marker,
            color=colour,
            label=name,
            markersize=6.5 if place == 0 else 5,
            fillstyle="full" if place == 0 else "none",
            zorder=20 - place,
            clip_on=False,
        )
    axes.text(0.7, 0.8, "out of reach of any method on large graphs", color="#666666")
    axes.set(xlim=(TAUS[0], TAUS[-1]), ylim=(0, 1), ylabel="overlap with the planted groups")
    axes.set_xlabel(r"signal $\tau = (a - b)^2 \,/\, 2(a + b)$; detection is possible above 1")
    title = f"Two equal groups, mean degree 3, {n:,} nodes, mean of {repeats} graphs"
    axes.set_title(title, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.06), frameon=False, fontsize=9)
    return figure


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.phase_diagram", description=__doc__)
    parser.add_argument("--nodes", type=int, default=30_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--workers", type=int, help="processes; by default one for each core")
    parser.add_argument("--output", type=Path, default=IMAGE)
    options = parser.parse_args()
    methods = {name: method for name, method, *_ in LINES}
    with ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn")) as executor:
        diagram = fx.theory.phase_diagram(
            TAUS, methods, n=options.nodes, repeats=options.repeats, executor=executor
        )
    draw(diagram, options.nodes, options.repeats).savefig(options.output)
    print("| tau |", " | ".join(map(str, TAUS)), "|\n|---|" + "--:|" * len(TAUS))
    for name, overlaps in diagram.overlaps.items():
        print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in overlaps.mean(axis=1)), "|")


if __name__ == "__main__":
    main()
