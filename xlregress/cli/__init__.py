"""The command line's process. It is tuned before anything slow is imported."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module


def _tune_process(command: str) -> None:
    """Settings that suit a process of our own, and that the API must not force on its caller."""
    # Our matrices are narrow, and BLAS threads spin on cores that the reader and writer need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Those threads need the interpreter's lock often and briefly; by default each wait is 5 ms.
    sys.setswitchinterval(0.00003)
    # Once glibc has freed a block, it keeps smaller ones for reuse instead of asking for new pages.
    bytes(12_000_000)
    if command in ("fit", "refresh"):
        gc.disable()  # the process ends after one workbook, before freeing cycles would help
        # At the end of a long chain of imports they take up to half as long again.
        for library in ("numpy", "jinja2"):
            import_module(library)
    else:
        gc.set_threshold(20_000)  # imports make few cycles, and would set off a hundred searches
    atexit.register(gc.freeze)


def main() -> None:
    command = "".join(sys.argv[1:2])
    _tune_process(command)
    from xlregress.cli.commands import cli

    # A scheduler's log on Windows is often cp1252, which lacks most of the world's letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # On Windows click would expand "a*b" as a file pattern.
        cli(prog_name="xlregress", windows_expand_args=False)
    except SystemExit as ending:
        # All is written and flushed, and taking Python apart would add a twentieth to a small run.
        if ending.code == 0 and command in ("fit", "refresh", "batch", "run"):
            os._exit(0)
        raise
