"""The kinds of file that a run can be asked for."""

from typing import Literal

FileKind = Literal["workbook", "html", "pdf"]


def file_kinds(pdf: bool = False) -> tuple[FileKind, ...]:
    return ("workbook", "html", "pdf") if pdf else ("workbook", "html")
