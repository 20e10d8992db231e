"""The options that commands share, and what is done with them."""

import os
import sys
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import factions as fx
from factions.cli.console import as_options, console
from factions.errors import InputError, one_of

if TYPE_CHECKING:
    from factions.graph import Graph
    from factions.result import Result

_PICTURES = (".png", ".svg", ".pdf")
_SLOW_TO_READ = 50_000_000

AsJson = Annotated[bool, Option("--json", help="Print JSON instead of the summary.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
MinSize = Annotated[int, Option(help="The fewest nodes in a group.")]
TimeLimit = Annotated[float, Option(metavar="SECONDS", help="Return the best so far by then.")]


def text_option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


@dataclass
class Source:
    """A file, and the keywords of `factions.read`."""

    file: Annotated[str, Argument(metavar="FILE", help="The graph, or - for standard input.")]
    format: Annotated[
        str | None,
        text_option(
            "NAME", "edges, matrix, xlsx, parquet, mtx, gml, graphml, gexf, pajek, metis, sif, npz."
        ),
    ] = None
    source: Annotated[
        str | None, text_option("COLUMN", "By name, or by number from 1.", "--source")
    ] = None
    target: Annotated[str | None, text_option("COLUMN", "The other end of each edge.")] = None
    weight: Annotated[str | None, text_option("COLUMN", "The column or attribute of weights.")] = (
        None
    )
    no_weight: Annotated[bool, Option("--no-weight", help="Ignore weights and signs.")] = False
    signs: Annotated[str | None, text_option("MAP", "Such as friend=1,enemy=-1.")] = None
    merge: Annotated[
        str, Option(metavar="RULE", help="For repeated pairs: auto, sum, mean, min, max, sign.")
    ] = "auto"
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Leave out edges with a blank or NaN weight.")
    ] = False
    two_mode: Annotated[
        bool, Option("--two-mode", help="The two columns hold different kinds of node.")
    ] = False
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names columns.")
    ] = None
    skip_rows: Annotated[int, text_option("N", "Lines to ignore at the top.")] = 0
    separator: Annotated[str | None, text_option("CHAR", "A character, or tab or space.")] = None
    decimal: Annotated[str | None, text_option("CHAR", "The decimal mark.")] = None
    encoding: Annotated[str, text_option("NAME", "If the text is not UTF-8.")] = "utf-8-sig"
    sheet: Annotated[str | None, text_option("NAME", "The sheet of a workbook.")] = None

    @property
    def inputs(self) -> list[str | int]:
        """What must not be written over."""
        return [0 if self.file == "-" else self.file]

    def keywords(self) -> dict[str, Any]:
        keywords = asdict(self)
        del keywords["file"]
        if self.signs is not None:
            signs = pairs(self.signs, "--signs")
            keywords["signs"] = {word: numbers(signs[word], "--signs")[0] for word in signs}
        if keywords.pop("no_weight"):
            keywords["weight"] = False
        return keywords

    def load(self, *, mention: bool = True) -> "Graph":
        size = os.path.getsize(self.file) if os.path.isfile(self.file) else 0
        if size > _SLOW_TO_READ and sys.stderr.isatty():
            console.say(f"Reading {size / 1e6:,.0f} MB...")
        graph = fx.read(self.file, **self.keywords())
        if mention:
            console.say(f"Read {one_line(graph)}.")
        return graph


def one_line(graph: "Graph") -> str:
    return graph.provenance.one_line(graph.n_nodes, graph.n_edges, graph.n_negative_edges)


def pairs(text: str, option: str) -> dict[str, str]:
    """Parse `a=1,b=2`."""
    items = [item.rpartition("=") for item in text.split(",")]
    if not all(key and value for key, _, value in items):
        raise InputError(f"{option} takes pairs such as a=1,b=2, not {text!r}")
    return {key: value for key, _, value in items}


def numbers(text: str, option: str) -> list[float]:
    """Parse `1,2.5`, keeping whole numbers whole."""
    try:
        return [int(item) if item.isdecimal() else float(item) for item in text.split(",")]
    except ValueError:
        raise InputError(f"{option} takes numbers, not {text!r}") from None


@dataclass
class Work:
    """The keywords that every call takes."""

    seed: Seed = 0
    threads: Annotated[int | None, text_option("N", "By default, one for each core.")] = None
    progress: Annotated[
        bool | None, Option("--progress/--no-progress", help="By default, only at a terminal.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        if self.progress:
            console.release()
        progress = sys.stderr.isatty() if self.progress is None else self.progress
        return {"seed": self.seed, "threads": self.threads, "progress": progress}


@dataclass
class Output:
    """Where a result goes."""

    output: Annotated[
        list[str] | None,
        text_option(
            "FILE",
            "Save as .csv, .tsv, .xlsx, .parquet, .json, .graphml or .gexf; - prints the CSV. "
            "May be repeated.",
            "-o",
            "--output",
        ),
    ] = None
    json: AsJson = False
    plot: Annotated[str | None, text_option("FILE", "Draw to .png, .svg or .pdf.", "--plot")] = None
    plot_kind: Annotated[
        str | None, text_option("KIND", "One picture, such as spectrum, matrix or network.")
    ] = None

    @property
    def takes_stdout(self) -> bool:
        return self.json or "-" in (self.output or [])

    def check(self, inputs: list[str | int]) -> None:
        """Refuse now what would fail only after the work."""
        from factions.io.atomic import check_destination
        from factions.io.writers import RESULT_SUFFIXES

        for path in self.output or []:
            if path != "-":
                check_destination(path, RESULT_SUFFIXES, inputs)
            elif self.json:
                raise InputError("--json and -o - both want standard output; keep one")
        if self.plot is not None:
            from factions.plot import KINDS, require_matplotlib

            check_destination(self.plot, _PICTURES, inputs)
            one_of("--plot-kind", self.plot_kind or KINDS[0], KINDS)
            require_matplotlib()
        elif self.plot_kind is not None:
            raise InputError("--plot-kind needs a file to draw to; add --plot FILE")

    def deliver(self, result: "Result", graph: "Graph | None") -> None:
        from factions.io.writers import write, write_table

        for path in self.output or []:
            if path != "-":
                write(result, path, graph=graph)
        if self.plot is not None:
            from factions.io.atomic import replacing

            figure = result.plot(graph, self.plot_kind)
            with replacing(self.plot) as file:
                figure.savefig(file, format=self.plot.lower().rsplit(".", 1)[1])
        if "-" in (self.output or []):
            write_table(result.columns(), ".csv", sys.stdout.buffer)
            console.say(result.summary())
        elif self.json:
            from factions.io.saved import to_json

            print(to_json(result))
        else:
            console.release()
            print(as_options(result.summary()))
