"""The bytes of a workbook that the caller has open in openpyxl. The object is left as it was."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlregress.errors import DataError

VALUES_ONLY = (
    "The workbook was loaded with data_only=True, so its copy has values in place of any formulas. "
    "To keep them, pass the file's path."
)


def copier(book: Any) -> Callable[[], bytes]:
    """A read-only workbook is its file, which is taken now, since the caller may soon close it."""
    if not book.read_only:
        return partial(_saved, book)
    if book._archive.fp is None:
        raise DataError("This read-only workbook has been closed. Load it again, or pass its path.")
    return partial(bytes, _whole(book._archive.fp))


def _saved(book: Any) -> bytes:
    # Workbook.save would also set the caller's time of last change.
    from openpyxl.writer.excel import ExcelWriter

    buffer = BytesIO()
    try:
        with _spare_pictures(book), ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).save()
    except (TypeError, ValueError, IndexError, OSError) as error:
        raise DataError(
            f"openpyxl cannot save this workbook, so no results can be added to a copy: {error}"
        ) from error
    return buffer.getvalue()


@contextmanager
def _spare_pictures(book: Any) -> Iterator[None]:
    """Saving closes each picture's stream, after which the caller could never save again."""
    theirs = [(sheet, sheet._images) for sheet in book.worksheets]
    try:
        for sheet, pictures in theirs:
            sheet._images = list(map(_spare, pictures))
        yield
    finally:
        for sheet, pictures in theirs:
            sheet._images = pictures


def _spare(picture: Any) -> Any:
    spare = copy.copy(picture)
    stream = getattr(picture.ref, "fp", picture.ref)  # of one of Pillow's images
    if hasattr(stream, "read"):
        spare.ref = BytesIO(_whole(stream))
    return spare


def _whole(stream: Any) -> bytes:
    place = stream.tell()
    stream.seek(0)
    content: bytes = stream.read()
    stream.seek(place)
    return content
