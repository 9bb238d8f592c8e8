"""The result workbook: a copy of the user's with our sheets added, or else a new one."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, is_zipfile

from lxml.etree import XMLSyntaxError

from xlregress.deliver.graft.blank import blank_book
from xlregress.deliver.graft.book import Book
from xlregress.deliver.graft.package import EditablePackage
from xlregress.deliver.graft.references import in_use
from xlregress.errors import DataError
from xlregress.render.excel import Sheet, render_sheets
from xlregress.report.parts import Report

_PROTECTED = (
    "The workbook's structure is protected, so the results are in a new workbook of their own. "
    "To have them beside your sheets, turn off Review > Protect Workbook and run this again."
)
_CROWDED = (
    "The workbook has nearly all the cell formats that Excel allows, so the results are in a new "
    "workbook of their own. To have them beside your data, copy its values to a fresh workbook."
)


@dataclass(frozen=True)
class ResultWorkbook:
    content: bytes
    suffix: str  # .xlsx or .xlsm
    sheets: tuple[str, ...]  # the names of the new sheets
    message: str  # for the user, or empty


def result_workbook(
    report: Report,
    original: Path | bytes | None,
    *,
    saved_model: str = "",
    replace: Collection[str] = (),
) -> ResultWorkbook:
    """`replace` names earlier result sheets to leave out of the copy, which frees their names."""
    with _damage_reported():
        book, message = _book_in(original), ""
        if book and book.structure_is_protected:
            book, message = None, _PROTECTED
        elif book and book.has_too_many_styles:
            book, message = None, _CROWDED
        book = book or blank_book(date1904=False)
        sheets = render_sheets(report, set(book.sheet_names) - set(replace), saved_model)
        content = book.graft(sheets, replace)
    return ResultWorkbook(content, book.suffix, tuple(sheet.name for sheet in sheets), message)


def new_workbook(sheets: Sequence[Sheet], date1904: bool = False) -> bytes:
    """The sheets as an xlsx. To be copied into another workbook, they need its date system."""
    return blank_book(date1904).graft(sheets)


def sheets_in_use(original: Path | bytes, names: Collection[str]) -> set[str]:
    """Those of `names` that something else refers to, or that the user has marked or added to."""
    with _damage_reported():
        book = _book_in(original)
        return in_use(book, names) if book else set(names)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, XMLSyntaxError, zlib.error) as error:
        raise DataError(
            f"The workbook is damaged, so results cannot be added to a copy of it: {error}. "
            "Open it in Excel, save it again, and run this on the saved file."
        ) from None


def _book_in(original: Path | bytes | None) -> Book | None:
    if isinstance(original, Path):
        try:
            with original.open("rb") as file:
                is_package = is_zipfile(file)
            original = original.read_bytes() if is_package else None
        except OSError as error:
            raise DataError(f"{error.filename} cannot be read again: {error.strerror}.") from None
    if original is None or not is_zipfile(BytesIO(original)):
        return None
    try:
        return Book.inside(EditablePackage(original))
    except KeyError:  # a zip file of another kind, such as ods
        return None
