"""Adds our cell styles to a workbook's own. Those already there keep their places."""

import re
from functools import cache

from lxml import etree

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


class Stylesheet:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._places: dict[str, dict[object, int]] = {}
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
            "cellStyleXfs": [etree.Element("xf", _PLAIN)],
            "cellXfs": [etree.Element("xf", _PLAIN, xfId="0")],
            "cellStyles": [etree.Element("cellStyle", name="Normal", xfId="0", builtinId="0")],
        }
        for name, entries in defaults.items():
            group = self._group(name)
            present = group.findall("*")
            present += [_adopted(group, entry) for entry in entries[len(present) :]]
            group.set("count", str(len(present)))
            self._sizes[name] = len(present)
            recent = list(enumerate(present))[-_RECENT:]
            self._places[name] = {_shape(entry): place for place, entry in recent}

    def _add(self, style: Style) -> int:
        entry = etree.Element(
            "xf",
            numFmtId=str(self._code(style.code)),
            fontId=str(self._place("fonts", _font(style))),
            fillId=str(self._place("fills", _fill("solid", style.fill)) if style.fill else 0),
            borderId=str(self._place("borders", _border(style.rule))),
            xfId="0",
        )
        for aspect in ("NumberFormat", "Font", "Fill", "Border", "Alignment"):
            entry.set(f"apply{aspect}", "1")
        alignment = child(entry, "alignment", horizontal=style.horizontal, vertical=style.vertical)
        alignment.set("wrapText", f"{style.wrap:d}")
        alignment.set("indent", str(style.indent))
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

    def _place(self, name: str, entry: Element) -> int:
        places, shape = self._places[name], _shape(entry)
        if shape not in places:
            group = self._group(name)
            _adopted(group, entry)
            places[shape] = self._sizes[name]
            self._sizes[name] += 1
            group.set("count", str(self._sizes[name]))
        return places[shape]

    def _group(self, name: str) -> Element:
        return section(self._root, name, _ORDER[: _ORDER.index(name)])


def is_crowded(root: Element) -> bool:
    groups = (*root.iterfind("{*}cellXfs"), *root.iterfind("{*}cellStyleXfs"))
    return sum(map(len, groups)) > _MOST_STYLES - _ROOM_NEEDED


def _nearest_built_in(code: str) -> int:
    """A date, a percentage or General."""
    if code == DATE_CODE:
        return 14
    return 10 if "%" in re.sub(r'\\.|"[^"]*"', "", code) else 0


def _font(style: Style) -> Element:
    font = etree.Element("font")
    for tag, is_set in (("b", style.bold), ("i", style.italic), ("u", style.underline)):
        if is_set:
            child(font, tag)
    child(font, "sz", val=f"{style.size:g}")
    child(font, "color", rgb=f"FF{style.colour}")
    child(font, "name", val=FONT)
    child(font, "family", val="2")
    return font


def _fill(pattern: str, colour: str | None = None) -> Element:
    fill = etree.Element("fill")
    paint = child(fill, "patternFill", patternType=pattern)
    if colour:
        child(paint, "fgColor", rgb=f"FF{colour}")
    return fill


def _border(colour: str | None) -> Element:
    """It names no left or right side, which a strict workbook calls by other names."""
    border = etree.Element("border")
    if colour:
        child(child(border, "bottom", style="thin"), "color", rgb=f"FF{colour}")
    return border


def _adopted(parent: Element, entry: Element) -> Element:
    """A copy of `entry` as the last child of `parent`, in its namespace."""
    copy = child(parent, etree.QName(entry).localname, **dict(entry.attrib))
    for inner in entry:
        _adopted(copy, inner)
    return copy


def _shape(entry: Element) -> object:
    inner = tuple(_shape(element) for element in entry.iterfind("*"))
    return etree.QName(entry).localname, frozenset(entry.attrib.items()), inner
