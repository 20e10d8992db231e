"""Standard error: notices, warnings and the one line of a failure. And Ctrl-C."""

import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

# Library messages name keywords, as in merge="sum". Here they name options, as in --merge sum.
_KEYWORD = re.compile(
    r"\b(format|source|target|weight|signs|merge|drop_missing|two_mode|header|skip_rows|separator"
    r"|voter|item|vote|yes|no|prices|leave_out|directed|nodes|comments|time|every|anchor|max_size"
    r"|decimal|encoding|sheet|conflict|exact|method|min_size|min_share|time_limit|length)"
    r'=("[^"]*"|[\w.]*\w)?'
)


def as_options(message: str) -> str:
    def option(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2] or "True"
        if value in ("True", "False"):
            return f"--{name}" if value == "True" else f"--no-{name}"
        return f"--{name} {value.strip(chr(34))}"

    message = message.replace("with from_votes", "with --votes")
    return _KEYWORD.sub(option, message.replace("with from_correlation", "with --series"))


@contextmanager
def on_first_compilation(action: Callable[[], None]) -> Iterator[None]:
    """Act once, if Numba finds a kernel missing from its cache."""
    from numba.core import event

    pending = [action]

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


class Console:
    """A person at a terminal sees notices at once. For a script they are held until the command
    has succeeded, so that a failure leaves exactly one line.
    """

    def __init__(self) -> None:
        self._held: list[str] | None = []
        self._muted = False

    def reset(self) -> None:
        self._held = None if sys.stderr.isatty() else []

    def mute(self) -> None:
        self._muted = True

    def say(self, message: str) -> None:
        if self._muted:
            return
        if self._held is not None:
            self._held.append(message)
        else:
            clear = "\r\x1b[K" if sys.stderr.isatty() else ""
            print(f"{clear}{as_options(message)}", file=sys.stderr, flush=True)

    def release(self) -> None:
        held, self._held = self._held or [], None
        for message in held:
            self.say(message)

    def fail(self, message: str) -> None:
        self._held = None
        self.say(" ".join(message.splitlines()))

    def announcing_compilation(self) -> AbstractContextManager[None]:
        message = "First run: compiling for this machine. Later runs start quickly."
        return on_first_compilation(partial(self.say, message))

    @contextmanager
    def keeping_best_on_interrupt(self) -> Iterator[None]:
        """The first Ctrl-C ends a search as its time limit would. The second ends the program."""
        from factions.runtime.run import stop_request

        stop = threading.Event()

        def interrupt(*_: object) -> None:
            stop.set()
            signal.signal(signal.SIGINT, signal.default_int_handler)

        token, previous = stop_request.set(stop), signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)
            stop_request.reset(token)
        if stop.is_set():
            self.say("Interrupted: this is the best result so far.")


console = Console()
