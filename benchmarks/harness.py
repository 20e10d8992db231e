"""Declare benchmark rows, and run them beside their peers.

An area is a module `benchmarks/<area>.py` with a list called ROWS:

    planted = Input("two groups, 100,000 nodes", lambda: fx.generate.block_model(100_000))
    ROWS = [
        Row(
            "communities(k=2)",
            planted,
            ours=lambda data: fx.communities(data.graph, k=2).labels,
            peers={"Leiden": Call(leiden, prepare=lambda data: to_igraph(data.graph))},
            quality=Quality("overlap", lambda data, found: fx.metrics.overlap(data.labels, found)),
            target=Target(speedup=3, at_least=0.58),
        ),
    ]

`python -m benchmarks <area> --only TEXT` runs the rows whose job or input contains TEXT.

Neighbouring rows that share an Input run in one fresh process, which makes it once. Times are the
best of a few warm runs. Memory is the peak of a warm run above what the process held before it (on
Linux only); for `measure.command` it is the whole process. Import a peer inside its function: if it
is not installed, or `dataset` finds no file, the table says so and the other rows still run.
"""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("FACTIONS_DATA", Path(__file__).parents[2] / "shared" / "data"))


class Input(NamedTuple):
    name: str
    make: Callable[[], Any]


class Call(NamedTuple):
    """A contender. Only `run` is timed. A plain function `f` stands for `Call(f)`."""

    run: Callable[[Any], Any]
    prepare: Callable[[Any], Any] = lambda data: data  #: the input, to what `run` takes
    finish: Callable[[Any], Any] = lambda output: output  #: its output, to what Quality scores
    note: Callable[[Any], str] = lambda output: ""  #: its output, to a remark such as "proved"
    patience: float | None = None  #: seconds after which a peer is stopped; not for igraph
    once: bool = False  #: whether to run it just once, because its time is of no interest


class Quality(NamedTuple):
    name: str
    score: Callable[[Any, Any], float]  #: of the input and a contender's finished output
    higher_is_better: bool = True


class Measurement(NamedTuple):
    seconds: float = math.nan
    megabytes: float = math.nan
    quality: float = math.nan
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Target:
    """What our call must show. Every condition that is given must hold."""

    speedup: float | None = None  #: the fastest peer's time over ours
    at_least: float | None = None  #: quality
    at_most: float | None = None  #: quality
    behind: float | None = None  #: how far quality may fall behind the best peer's
    seconds: float | None = None
    megabytes: float | None = None


@dataclass(frozen=True)
class Row:
    job: str
    input: Input
    ours: Call | Callable[[Any], Any]
    peers: Mapping[str, Call | Callable[[Any], Any]] = field(default_factory=dict)
    quality: Quality | None = None
    target: Target = field(default_factory=Target)


class Outcome(NamedTuple):
    row: Row
    ours: Measurement
    peers: dict[str, Measurement]

    @property
    def speedup(self) -> float:
        times = [peer.seconds for peer in self.peers.values() if not math.isnan(peer.seconds)]
        return min(times, default=math.nan) / self.ours.seconds

    @property
    def behind(self) -> float:
        sign = -1 if self.row.quality and not self.row.quality.higher_is_better else 1
        gaps = [sign * (peer.quality - self.ours.quality) for peer in self.peers.values()]
        return max((gap for gap in gaps if not math.isnan(gap)), default=math.nan)

    def conditions(self) -> dict[str, bool | None]:
        """Each condition of the target in words, and whether it holds; None if unmeasured."""
        target, ours = self.row.target, self.ours
        limits = [
            ("{:g}x", target.speedup, self.speedup, 1),
            ("at least {:,.10g}", target.at_least, ours.quality, 1),
            ("at most {:,.10g}", target.at_most, ours.quality, -1),
            ("at most {:g} behind", target.behind, self.behind - 1e-9, -1),
            ("{:g} s", target.seconds, ours.seconds, -1),
            ("{:,g} MB", target.megabytes, ours.megabytes, -1),
        ]
        return {
            words.format(limit): None if math.isnan(value) else sign * value >= sign * limit
            for words, limit, value, sign in limits
            if limit is not None
        }


def data_file(name: str) -> Path:
    """A public data file. The files live outside the project, in the folder FACTIONS_DATA."""
    if not (DATA / name).exists():
        raise FileNotFoundError(f"{name} is not in FACTIONS_DATA")
    return DATA / name


def dataset(name: str) -> Input:
    """The Graph in the public data file `<name>.tsv.gz`."""
    import factions as fx

    return Input(name, lambda: fx.read(data_file(f"{name}.tsv.gz")))


def to_igraph(graph: Any) -> Any:
    """A factions Graph as igraph holds it, with the edge attribute "weight" unless all are 1."""
    import igraph
    import numpy as np

    u, v, weights = graph.edges()
    copy = igraph.Graph(graph.n_nodes, np.column_stack([u, v]))
    if graph.stored_weights is not None:
        copy.es["weight"] = weights.tolist()
    return copy
