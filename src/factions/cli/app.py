"""The Typer application, how commands join it, and how errors leave it."""

import atexit
import gc
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from typing import Annotated, Any, NoReturn

import typer

from factions import __version__
from factions.cli.console import console
from factions.errors import InputError

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141

# Plain help: drawing it with Rich takes longer than everything else that --help does.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(invoke_without_command=True, epilog="Example: factions communities edges.csv")
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Find the groups in a network, with or without negative ties, and see the evidence."""
    if version or context.invoked_subcommand is None:
        print(f"factions {__version__}" if version else context.get_help())
        raise typer.Exit


def command(example: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register a command. A parameter whose type is a dataclass stands for all its fields, which
    is how commands share options.
    """

    def register(function: Callable[..., None]) -> Callable[..., None]:
        groups: dict[str, tuple[Any, Any]] = {}
        flat: list[inspect.Parameter] = []
        for name, parameter in inspect.signature(function).parameters.items():
            if is_dataclass(parameter.annotation):
                members = inspect.signature(parameter.annotation).parameters  # type: ignore[arg-type]
                groups[name] = (parameter.annotation, members)
                flat += members.values()
            else:
                flat.append(parameter)

        def run(**values: Any) -> None:
            for name, (group, members) in groups.items():
                values[name] = group(**{member: values.pop(member) for member in members})
            with console.announcing_compilation():
                function(**values)

        flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
        run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
        name = function.__name__.replace("_", "-")
        app.command(
            name,
            help=function.__doc__,
            short_help=function.__doc__,
            epilog=f"\b\nExample:\n  factions {name} {example}",
        )(run)
        return function

    return register


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        # The process is ours, and sweeping Numba's objects would be a fifth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    # A name that the terminal cannot show must not stop the summary.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    console.reset()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: console.say(f"Warning: {message}")
            status = app(arguments, prog_name="factions", standalone_mode=False) or 0
        sys.stdout.flush()
        console.release()
    except InputError as error:
        status = _fail(str(error))
    except typer.TyperException as error:
        status = _fail(f"{error.format_message().rstrip('.')}; see --help")
    except MemoryError:
        status = _fail("out of memory; free some, or use a smaller graph or k")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = CLOSED_PIPE
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.exit(status)


def _fail(message: str) -> int:
    console.fail(f"Error: {message}")
    return BAD_INPUT
