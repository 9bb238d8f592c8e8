"""A pin finds its row again after rows have moved. It holds digests, and no cell's value."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from xlregress.arrays import count_distinct, is_among
from xlregress.data.cells.readings import DATE, EMPTY, NUMBER, QUANTITY, WORD, Readings
from xlregress.data.cells.text import label, level_key
from xlregress.patterns import lazy_pattern
from xlregress.terms import match_key
from xlregress.variables import Indexes

Digests = NDArray[np.uint64]

_PIN = lazy_pattern(r"(\d{1,9})/((?:[0-9a-f]{4})+)\.([0-9a-f]{10})\.(\d{1,9})(?:\.([0-9a-f]{10}))?")
_MOST_COLUMNS = 12
_SHARE_OF_NAMES = 0.9


class Pin(Struct, frozen=True):
    """This is a stored format: a change to how it is written or digested loses users' rows."""

    row: int  # where it was
    columns: tuple[str, ...]  # digests of the names of the columns that were read
    content: int
    twins: int  # the rows that had this content, itself included
    name: int | None  # the digest of its cell in the first of the columns, if that names it

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (match := _PIN.fullmatch(text)):
            return None
        name = int(match[5], 16) if match[5] else None
        columns = tuple(re.findall("....", match[2]))
        return cls(int(match[1]), columns, int(match[3], 16), int(match[4]), name)

    def __str__(self) -> str:
        name = "" if self.name is None else f".{self.name:010x}"
        return f"{self.row}/{''.join(self.columns)}.{self.content:010x}.{self.twins}{name}"


class RowDigests:
    def __init__(self, readings: Mapping[str, Readings]) -> None:
        self._readings = {_key(name): each for name, each in readings.items()}
        self._order = list(map(_key, readings))
        self._digests: dict[tuple[str, ...], Digests] = {}

    def pin(self, position: int, row: int, first: Iterable[str], stands_out: bool) -> Pin:
        """A row that `stands_out`, as a total does, is named by a text that no other row has."""
        naming = [key for key in self._order if self._names(key, position, stands_out)][:1]
        columns = tuple(dict.fromkeys([*naming, *map(_key, first), *self._order]))[:_MOST_COLUMNS]
        content = self._of(columns)
        name = int(self._of(naming)[position]) if naming else None
        twins = int((content == content[position]).sum())
        return Pin(row, columns, int(content[position]), twins, name)

    def with_content(self, pin: Pin) -> Indexes:
        return self._matching(pin.columns, pin.content)

    def with_name(self, pin: Pin) -> Indexes:
        return self._matching(pin.columns[:1], pin.name)

    def _matching(self, columns: Sequence[str], digest: int | None) -> Indexes:
        if digest is None or not all(key in self._readings for key in columns):
            return np.empty(0, np.intp)
        return np.flatnonzero(self._of(columns) == digest)

    def _names(self, key: str, position: int, stands_out: bool) -> bool:
        if self._readings[key].sorts[position] not in (WORD, DATE):
            return False
        cells = self._of([key])
        if (cells == cells[position]).sum() > 1:
            return False
        return stands_out or count_distinct(cells) >= _SHARE_OF_NAMES * len(cells)

    def _of(self, columns: Sequence[str]) -> Digests:
        if (key := tuple(columns)) not in self._digests:
            digests = np.zeros(1, np.uint64)
            for column in columns:
                digests = _mixed(digests ^ _cells(self._readings[column]))
            self._digests[key] = digests >> np.uint64(24)
        return self._digests[key]


def _key(name: str) -> str:
    return f"{zlib.crc32(match_key(name).encode()) & 0xFFFF:04x}"


def _cells(column: Readings) -> Digests:
    """The same for a cell however it is stored, and whatever its last few bits are."""
    is_value = is_among(column.sorts, NUMBER, QUANTITY, DATE)
    values = np.where(np.isnan(column.first), column.second, column.first) + 0.0
    bits = (values.view(np.uint64) + np.uint64(1 << 11)) >> np.uint64(12)
    codes = column.codes_in(~is_value & (column.sorts != EMPTY))
    texts = np.zeros(len(column.distinct) + 1, np.uint64)
    texts[codes] = [zlib.crc32(level_key(label(column.distinct[c])).encode()) for c in codes]
    return np.where(is_value, bits, texts[column.codes])


def _mixed(digests: Digests) -> Digests:
    for _ in range(2):
        digests = (digests ^ (digests >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return digests
