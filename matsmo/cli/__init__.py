"""The command line. Commands import their libraries when they run, so that --help is quick."""

import io
import sys
import warnings
from typing import Any

import typer

from matsmo.cli import demo, info, parity, plot, predict, train
from matsmo.errors import MatsmoError

app = typer.Typer(
    help="The blog's MATLAB SVM code in Python, bit for bit, and a solver that converges.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo.demo, train.train, predict.predict, plot.plot, info.info, parity.parity):
    app.command()(command)


def main() -> None:
    warnings.showwarning = _show_warning
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may be beyond the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="matsmo")
    except (MatsmoError, OSError, MemoryError) as error:
        print(f"error: {str(error) or 'Out of memory: use fewer rows.'}", file=sys.stderr)
        sys.exit(2)


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)
