"""The `expfam` command. The engine is imported inside each command, so that help is instant."""

import atexit
import gc
import os
import signal
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from expfam import __version__
from expfam.cli import checking, colouring, exporting, families, teaching
from expfam.cli.status import BAD_INPUT, FAULT, UNDECIDED
from symbolic.errors import InputError, Undecided

app = typer.Typer(
    help="Derive, prove and print the closed forms of any exponential family.",
    epilog="Exit status: 0 done or proved, 1 refuted, 2 bad input, 3 undecided, 70 our fault.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# A formula may start with a minus sign.
_TAKES_FORMULAS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"expfam {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command("list")(families.list_catalog)
app.command()(families.derive)
app.command()(families.prove)
app.command("eval", context_settings=_TAKES_FORMULAS)(checking.evaluate)
app.command(context_settings=_TAKES_FORMULAS)(checking.check)
app.command()(exporting.export)
app.command()(teaching.plot)
app.command()(teaching.problems)
app.command(context_settings=_TAKES_FORMULAS)(colouring.colour)
app.command("color", context_settings=_TAKES_FORMULAS, hidden=True)(colouring.colour)
app.command()(families.trusted)


def _fail(message: str, status: int) -> NoReturn:
    print(f"expfam: {message}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    # A closed pipe ends the process quietly, as it does other filters.
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"expfam: {message}\n"
    # Terms and modules live to the end, so collecting as often as usual wastes a sixth of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="expfam")
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except Undecided as error:
        _fail(f"undecided: {error}", UNDECIDED)
    except MemoryError:
        _fail("undecided: there is not enough memory", UNDECIDED)
    except Exception as error:
        if os.environ.get("EXPFAM_DEBUG"):
            raise
        _fail(
            f"a fault of ours ({type(error).__name__}: {error}). EXPFAM_DEBUG=1 shows where.", FAULT
        )
