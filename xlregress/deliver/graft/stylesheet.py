"""Adds our cell styles to a workbook's own. Those already there keep their places."""

import re
from copy import copy
from functools import cache, lru_cache
from itertools import compress

from lxml import etree
from msgspec import Struct

from xlregress.deliver.graft.package import child, section
from xlregress.render.excel.styles import DATE_CODE, FONT, Style
from xlregress.sources.workbook.parts import Element

_ORDER = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles")
_LAST_BUILT_IN_CODE = 163
_BUILT_IN_CODES = {"General": 0, "0": 1, "0.00": 2, "#,##0": 3, "#,##0.00": 4, "@": 49}
# Excel cannot load a workbook with more ([MS-OI29500], on numFmts and cellXfs).
_MOST_CODES, _MOST_STYLES = 206, 65_430
_ROOM_NEEDED = 1_000  # styles
# Styles left by an earlier run are found again among the last few, and used again.
_RECENT = 400
_PLAIN = {"numFmtId": "0", "fontId": "0", "fillId": "0", "borderId": "0"}
_APPLIED = {f"apply{each}": "1" for each in ("NumberFormat", "Font", "Fill", "Border", "Alignment")}


class _Entry(Struct, frozen=True, cache_hash=True):
    """An element as a value, so that one which the workbook already has can be found."""

    tag: str
    attributes: tuple[tuple[str, str], ...]
    inner: tuple["_Entry", ...]


class Stylesheet:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._places: dict[str, dict[_Entry, int]] = {}
        self._groups: dict[str, Element] = {}
        self._sizes: dict[str, int] = {}
        self._codes = {
            entry.get("formatCode", ""): int(entry.get("numFmtId", 0))
            for entry in root.iterfind("{*}numFmts/{*}numFmt")
        } | _BUILT_IN_CODES
        # Conditional formats number their codes from the same range.
        used = [int(entry.get("numFmtId", 0)) for entry in root.iter("{*}numFmt")]
        self._last_code = max([_LAST_BUILT_IN_CODE, *used])
        self._free_codes = _MOST_CODES - len({n for n in used if n > _LAST_BUILT_IN_CODE})
        self._reserve_defaults()
        self.index = cache(self._add)

    def _reserve_defaults(self) -> None:
        """The first entry of each list is the default, and Excel takes two fills for its own."""
        defaults = {
            "fonts": [_font(Style(colour="000000"))],
            "fills": [_fill("none"), _fill("gray125")],
            "borders": [_border(None)],
            "cellStyleXfs": [_entry("xf", **_PLAIN)],
            "cellXfs": [_entry("xf", **_PLAIN, xfId="0")],
            "cellStyles": [_entry("cellStyle", name="Normal", xfId="0", builtinId="0")],
        }
        for name, entries in defaults.items():
            group = self._group(name)
            present = group.findall("*")
            present += [_append(group, entry) for entry in entries[len(present) :]]
            group.set("count", str(len(present)))
            self._sizes[name] = len(present)
            recent = list(enumerate(present))[-_RECENT:]
            self._places[name] = {_entry_of(entry): place for place, entry in recent}

    def _add(self, style: Style) -> int:
        font, fill, border, alignment = _aspects(style)
        entry = _entry(
            "xf",
            alignment,
            numFmtId=str(self._code(style.code)),
            fontId=str(self._place("fonts", font)),
            fillId=str(self._place("fills", fill) if style.fill else 0),
            borderId=str(self._place("borders", border)),
            xfId="0",
            **_APPLIED,
        )
        return self._place("cellXfs", entry)

    def _code(self, code: str) -> int:
        if code not in self._codes:
            if self._free_codes <= 0:
                return _nearest_built_in(code)
            self._free_codes -= 1
            self._codes[code] = self._last_code = self._last_code + 1
            group = self._group("numFmts")
            child(group, "numFmt", numFmtId=str(self._last_code), formatCode=code)
            group.set("count", str(len(group.findall("*"))))
        return self._codes[code]

    def _place(self, name: str, entry: _Entry) -> int:
        places = self._places[name]
        if entry not in places:
            group = self._group(name)
            _append(group, entry)
            places[entry] = self._sizes[name]
            self._sizes[name] += 1
            group.set("count", str(self._sizes[name]))
        return places[entry]

    def _group(self, name: str) -> Element:
        if name not in self._groups:
            self._groups[name] = section(self._root, name, _ORDER[: _ORDER.index(name)])
        return self._groups[name]


def is_crowded(root: Element) -> bool:
    groups = (*root.iterfind("{*}cellXfs"), *root.iterfind("{*}cellStyleXfs"))
    return sum(map(len, groups)) > _MOST_STYLES - _ROOM_NEEDED


def _nearest_built_in(code: str) -> int:
    """A date, a percentage or General."""
    if code == DATE_CODE:
        return 14
    return 10 if "%" in re.sub(r'\\.|"[^"]*"', "", code) else 0


def _entry(tag: str, *inner: _Entry, **attributes: str) -> _Entry:
    return _Entry(tag, tuple(sorted(attributes.items())), inner)


@lru_cache(maxsize=256)
def _aspects(style: Style) -> tuple[_Entry, _Entry, _Entry, _Entry]:
    alignment = _entry(
        "alignment",
        horizontal=style.horizontal,
        vertical=style.vertical,
        wrapText=f"{style.wrap:d}",
        indent=str(style.indent),
    )
    return _font(style), _fill("solid", style.fill), _border(style.rule), alignment


def _font(style: Style) -> _Entry:
    return _entry(
        "font",
        *map(_entry, compress("biu", (style.bold, style.italic, style.underline))),
        _entry("sz", val=f"{style.size:g}"),
        _entry("color", rgb=f"FF{style.colour}"),
        _entry("name", val=FONT),
        _entry("family", val="2"),
    )


def _fill(pattern: str, colour: str | None = None) -> _Entry:
    paint = [_entry("fgColor", rgb=f"FF{colour}")] if colour else []
    return _entry("fill", _entry("patternFill", *paint, patternType=pattern))


def _border(colour: str | None) -> _Entry:
    """It names no left or right side, which a strict workbook calls by other names."""
    if not colour:
        return _entry("border")
    return _entry("border", _entry("bottom", _entry("color", rgb=f"FF{colour}"), style="thin"))


def _append(parent: Element, entry: _Entry) -> Element:
    element = copy(_element(str(parent.tag), entry))
    parent.append(element)
    return element


@lru_cache(maxsize=512)
def _element(parent_tag: str, entry: _Entry) -> Element:
    """In its parent's namespace. Copying it is several times as fast as building it."""
    element = child(etree.Element(parent_tag), entry.tag, **dict(entry.attributes))
    for inner in entry.inner:
        _append(element, inner)
    return element


def _entry_of(element: Element) -> _Entry:
    attributes = sorted((str(name), str(value)) for name, value in element.attrib.items())
    inner = tuple(map(_entry_of, element.iterchildren("*")))
    return _Entry(etree.QName(element).localname, tuple(attributes), inner)
