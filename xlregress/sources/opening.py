"""From whatever the user hands over to a Source."""

import os
from pathlib import Path
from typing import cast

from xlregress.errors import DataError, UsageError
from xlregress.limits import MOST_UNPACKED_BYTES
from xlregress.sources.source import Source
from xlregress.spec import Spec

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".xls", ".ods")
TEXT_SUFFIXES = (".csv", ".tsv")
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def open_source(data: object, spec: Spec | None = None) -> Source:
    """Open a path, an openpyxl workbook or sheet, a mapping of columns or a DataFrame.

    With a Spec, the sheet that it most likely means starts to load on another thread.
    """
    if isinstance(data, str | os.PathLike):
        return _open_file(Path(data), spec)
    if hasattr(type(data), "named_ranges") and hasattr(data, "read"):
        return cast(Source, data)
    if any(kind.__module__.startswith("openpyxl.") for kind in type(data).__mro__):
        from xlregress.sources.openpyxl_book import OpenpyxlBook

        return OpenpyxlBook(data)
    from xlregress.sources.memory import ColumnsInMemory, holds_columns

    if holds_columns(data):
        return ColumnsInMemory(data)
    raise UsageError(
        f"xlregress cannot read a {type(data).__name__}. Pass a path, an openpyxl workbook or "
        "sheet, a mapping of column names to values, or a DataFrame."
    )


def _open_file(path: Path, spec: Spec | None) -> Source:
    content = _content(path)
    if content.startswith((_ZIP, _COMPOUND_FILE)):
        from xlregress.sources.workbook.reader import WorkbookFile

        workbook = WorkbookFile(path, content)
        if spec:
            workbook.read_ahead(spec)
        return workbook
    from xlregress.sources.text import TextFile

    return TextFile(path, content)


def _content(path: Path) -> bytes:
    """The whole file, so that it is not held open and cannot change between two reads."""
    if path.name.startswith("~$"):
        raise DataError(
            f'"{path.name}" is the lock file that Excel keeps beside an open workbook. '
            f'Use the workbook itself, "{path.name[2:]}".'
        )
    try:
        if path.is_dir():
            raise DataError(f'"{path}" is a folder. Name a file in it, or use "xlregress batch".')
        if path.stat().st_size > MOST_UNPACKED_BYTES:
            raise DataError(
                f'"{path.name}" is larger than the limit of {MOST_UNPACKED_BYTES // 10**6:,} MB. '
                "Save the rows and columns that you need in a file of their own."
            )
        with path.open("rb") as file:
            # A pipe or a device has no size to check.
            content = file.read(-1 if path.is_file() else MOST_UNPACKED_BYTES)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise DataError(f'There is no file "{path}". Check its name and folder.') from None
    except PermissionError:
        raise DataError(
            f'"{path.name}" is locked by Excel or another program, or you may not read it. '
            "Close it there, or use a copy."
        ) from None
    except OSError as error:
        raise DataError(f'"{path}" cannot be read: {error.strerror}.') from None
    if not content:
        raise DataError(f'"{path.name}" is empty (0 bytes). Save or export it again.')
    return content
