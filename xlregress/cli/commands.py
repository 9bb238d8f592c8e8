"""The group of commands, and how their errors are told."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO

import click

from xlregress.errors import UsageError, XlregressError
from xlregress.options import flag
from xlregress.remedy import worded
from xlregress.render.direction import in_order
from xlregress.version import __version__
from xlregress.wording import one_line

_COMMANDS = ("fit", "batch", "run", "refresh", "addin")


class _Commands(click.Group):
    """Imports only the command that is run, and turns our errors into one line and a status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"xlregress.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except XlregressError as error:
            click.echo(f"Error: {in_order(one_line(worded(error.message, flag)))}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """What the system runs out of can fail anywhere, even while the help is printed."""
        try:
            return super().main(*args, **kwargs)
        except MemoryError:
            problem = (
                "There is not enough memory. Close other programs, or use fewer rows or terms."
            )
        except OSError as error:
            where = f'"{error.filename}" cannot be used' if error.filename else "The output failed"
            problem = f"{where}: {error.strerror or error}."
            _abandon(sys.stdout)
        with suppress(OSError):
            click.echo(f"Error: {in_order(one_line(problem))}", err=True)
        sys.exit(1)


def _abandon(stream: TextIO | None) -> None:
    """Python would try once more at exit to write what the stream could not take."""
    if stream is None:  # as under pythonw
        return
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="xlregress")
def cli() -> None:
    """Linear regression for people who live in spreadsheets."""
