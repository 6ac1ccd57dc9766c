"""The parts that all commands share: options, running, exit codes and printing."""

import json
import re
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec

import typer

if TYPE_CHECKING:
    from bot.config.settings import Settings
    from handlers.service import Service

P = ParamSpec("P")

NO_RESULT, BAD_INPUT, UNEXPECTED = 1, 2, 3

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
RunId = Annotated[str, typer.Argument(metavar="ID", help="A run's id, or the start of it.")]
Expect = Annotated[str | None, typer.Option(metavar="OPTION", help="Exit 3 if the decision is another.")]
Cursor = Annotated[int | None, typer.Option(min=0, max=10**18 - 1, help="The `next` of the page before.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def group(about: str) -> typer.Typer:
    """Make a group of commands, with plain help."""
    return typer.Typer(
        help=about,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def command(function: Callable[P, Coroutine[Any, Any, int | None]]) -> Callable[P, None]:
    """Let Typer call an async function. What it returns is the exit code."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> None:
        run(function(*args, **kwargs))

    return call


def run(work: Coroutine[Any, Any, int | None], *, stopped: int = NO_RESULT) -> None:
    """Run `work` and exit with what it returns. Ctrl-C or SIGTERM cancels it, with the code `stopped`."""
    import asyncio
    import signal
    from contextlib import suppress

    from bot.errors import Refusal, Unreachable
    from bot.models.call import ModelError
    from storage.errors import StorageError, Unavailable

    async def stoppable() -> int | None:
        task = asyncio.ensure_future(work)

        def stop() -> None:
            if not task.cancelling():
                task.cancel()

        with suppress(NotImplementedError):
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop)
        return await task

    try:
        code = asyncio.run(stoppable())
    except (asyncio.CancelledError, KeyboardInterrupt):
        code = stopped
    except (ModelError, Unavailable, Unreachable) as error:
        code = print_error(str(error), NO_RESULT)
    except (Refusal, StorageError) as error:
        code = print_error(str(error), BAD_INPUT)
    raise typer.Exit(code or 0)


def service() -> AbstractAsyncContextManager["Service"]:
    """Open the service, which is imported only now."""
    from handlers.service.opening import open_service

    return open_service()


def local_settings() -> "Settings":
    """Load the settings for a command that cannot work through MOOT_URL."""
    from bot.config.settings import load_settings
    from bot.errors import Refusal

    settings = load_settings()
    if settings.url:
        raise Refusal(
            "This command works on the database itself, and MOOT_URL names a remote server. "
            "Run it where the server runs, with MOOT_URL unset."
        )
    return settings


@contextmanager
def interruptible() -> Iterator[None]:
    """Let a signal stop work that never awaits, and so could not be cancelled."""
    import asyncio
    import signal

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise asyncio.CancelledError from None


def print_error(message: str, code: int) -> int:
    """Print a message on standard error, and return `code`."""
    print(printable(message), file=sys.stderr)
    return code


def print_json(data: object) -> None:
    # ASCII, so that it is the same JSON under any locale.
    print(json.dumps(data, indent=2))


def printable(text: str) -> str:
    """Remove the characters that could move the cursor, retitle the window or reorder a line."""
    return _CONTROL.sub("", text)
