"""Text made safe for a workbook's XML, and what differs from one workbook to the next."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import orjson
from msgspec import Struct

from xlregress.patterns import lazy_pattern
from xlregress.render.excel.styles import Style
from xlregress.render.printable import printable
from xlregress.variables import Floats

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

_LONGEST_CELL = 32_767  # UTF-16 code units
_NOT_IN_XML = "\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
_SPECIAL_IN_CELL = lazy_pattern(f"[&<>{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}})")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_TO_ENTITIES = str.maketrans(_ENTITIES)


class Destination(Struct, frozen=True):
    """The workbook that a sheet is written for."""

    strict: bool
    date1904: bool
    width_scale: float  # column widths are counted in digits of the workbook's default font
    style_index: Callable[[Style], int]
    text_cells: Callable[[list[str]], Iterable[str]]  # the rest of each cell, after its style

    @property
    def epoch(self) -> int:
        """The serial number of EPOCH."""
        return 24107 if self.date1904 else 25569

    def namespace(self, family: str, name: str) -> str:
        return namespace(family, name, self.strict)


def namespace(family: str, name: str, strict: bool) -> str:
    if strict:
        return f"http://purl.oclc.org/ooxml/{family}/{name}"
    return f"http://schemas.openxmlformats.org/{family}/2006/{name}"


def escaped(text: str) -> str:
    return printable(text).translate(_TO_ENTITIES)


def text_elements(texts: list[str], around: str) -> Iterator[str]:
    """Each text as a <t> within `around`. One look at all of them shows that most need no care."""
    space = ' xml:space="preserve"' if list(map(str.strip, texts)) != texts else ""
    longest = max(map(len, texts), default=0)
    plain = longest <= _LONGEST_CELL // 2 and not _SPECIAL_IN_CELL.search(" ".join(texts))
    return map((around % f"<t{space}>%s</t>").__mod__, texts if plain else map(cell_text, texts))


def cell_text(text: str) -> str:
    """A cell keeps control characters as _xHHHH_, so text of that shape is escaped in turn."""
    if len(text) > _LONGEST_CELL // 2:
        text = text.encode("utf-16-le", "replace")[: 2 * _LONGEST_CELL].decode(
            "utf-16-le", "ignore"
        )
    return _SPECIAL_IN_CELL.sub(_cell_escape, text)


def _cell_escape(match: re.Match[str]) -> str:
    if match[0] > "_":
        return "\ufffd"
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"


def numerals(values: Floats) -> list[str]:
    """The shortest text that reads back as each number, and `null` where it is not finite."""
    array = np.ascontiguousarray(values, np.float64)
    text = orjson.dumps(array, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode()
    return text.split(",") if text else []
