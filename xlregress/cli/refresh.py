"""xlregress refresh"""

import json
from pathlib import Path
from shutil import get_terminal_size

import click
import msgspec

from xlregress.batch.outcome import Task
from xlregress.options import flag
from xlregress.wording import one_line

_KINDS = {".xlsx": "workbook", ".xlsm": "workbook", ".html": "html"}


@click.command("refresh")
@click.argument("workbook", type=Path)
@click.option(
    "--out", metavar="DIR", type=Path, help="Where results go.  [default: beside the input]"
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the results as JSON, and nothing else."
)
def command(workbook: Path, out: Path | None, as_json: bool) -> None:
    """Run a workbook's saved models on today's data. The workbook itself is never changed."""
    from xlregress.batch.work import deliver, refreshed
    from xlregress.formats import MINUS
    from xlregress.render.terminal import render_terminal

    task = Task(workbook.name, workbook, out or workbook.parent, workbook.stem)
    fits = refreshed(task)
    outcome = deliver(task, fits)
    paths = [task.folder / name for name in outcome.files]
    if outcome.message:
        click.echo(outcome.message, err=True)
    if as_json:
        files = {_KINDS[path.suffix]: str(path.absolute()) for path in reversed(paths)}
        printed = {
            "schema": 1,
            "files": files | {"email": None, "pdf": None},
            "reports": [str(path.absolute()) for path in paths if path.suffix == ".html"],
            "models": [model for fit in fits for model in fit.result.to_dict()["models"]],
            "changes": [
                {**msgspec.to_builtins(fit.changes), "replaced": fit.replace, "kept": fit.kept}
                for fit in fits
            ],
        }
        click.echo(json.dumps(printed))
        return
    for fit in fits:
        click.echo(
            render_terminal(fit.result.report(), flag, min(100, get_terminal_size().columns))
        )
        for line in ("", "Since the last run:", *(f"- {line}" for line in fit.lines), ""):
            click.echo(one_line(line).replace(MINUS, "-"))
    for path in paths:
        click.echo(one_line(f"Wrote {path}"))
