"""xlregress batch"""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from xlregress.batch.job import Job, Mail, Output
from xlregress.cli.options import fit_options, read_options
from xlregress.deliver.kinds import file_kinds

_Command = TypeVar("_Command", bound=Callable[..., Any])
_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def batch_options(command: _Command) -> _Command:
    options = (
        click.option("--dry-run", is_flag=True, help="Show what would be written and sent."),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        click.option(
            "--jobs",
            type=click.IntRange(1, 1024),
            metavar="N",
            help="How many workbooks to fit at once.  [default: one for each core]",
        ),
    )
    for option in options:
        command = option(command)
    return command


def execute(job: Job, **how: Any) -> None:
    # Each core has a worker already. NumPy reads these when it is first imported.
    for name in _THREAD_SETTINGS:
        os.environ.setdefault(name, "1")
    from xlregress.batch.console import run_and_show

    if not run_and_show(job, **how):
        sys.exit(1)


@click.command("batch")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@fit_options(y_required=False)
@batch_options
def command(
    paths: tuple[str, ...], jobs: int | None, scheduler: str | None, dry_run: bool, **options: Any
) -> None:
    """Fit many workbooks: files, folders or globs. With no --y, run each one's saved models."""
    request = read_options(options)
    folder = str(request.out) if request.out else None
    job = Job(
        paths,
        (request.spec,) if request.spec else (),
        Output(folder=folder, formats=file_kinds(request.pdf), brief=request.brief),
        request.branding,
        Mail(to=request.email, with_rows=request.with_rows),
    )
    how = {"jobs": jobs, "scheduler": scheduler, "dry_run": dry_run}
    execute(job, send=request.send, as_json=request.as_json, **how)
