"""How cells look: number formats, and the named styles that layouts use."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from xlregress.formats import SMALLEST_P, Format
from xlregress.render.colours import luminance, on_light

INK = "222222"
GREY = "666666"
HAIRLINE = "E1E4E8"
LINK = "0563C1"
WHITE = "FFFFFF"
FONT = "Calibri"
DATE_CODE = r"yyyy\-mm\-dd"
# 1 January 1904, in days since EPOCH. Not every workbook can hold an earlier date.
EARLIEST_DATE = -24107

_LONGEST_UNIT = 60  # a number format holds 255 characters


class Style(Struct, frozen=True, cache_hash=True):
    """Colours are RRGGBB."""

    code: str = "General"
    size: float = 11
    bold: bool = False
    italic: bool = False
    underline: bool = False
    colour: str = INK
    fill: str | None = None
    rule: str | None = None  # the colour of a line beneath
    horizontal: str = "left"
    vertical: str = "center"
    indent: int = 0
    wrap: bool = False

    def showing(self, form: Format) -> "Style":
        return _showing(self, form)


BODY = Style(wrap=True)
MUTED = Style(size=10, colour=GREY, wrap=True)
CELL = Style(rule=HAIRLINE)
WARNING = Style(colour="7A4100", fill="FFF3D6", wrap=True, indent=1)
INPUT = Style(colour="0000CC", fill="FFFBE6", rule="C9B458", horizontal="right", wrap=True)


_VERDICT = replace(WARNING, bold=True)
PARAGRAPHS = {
    "body": BODY,
    "lead": replace(BODY, size=12),
    "strong": replace(BODY, bold=True),
    "muted": MUTED,
    "boxed": replace(BODY, fill="F3F4F6", indent=1),
    "alert": WARNING,
    "sound": replace(_VERDICT, colour="1B5E20", fill="E6F4EA"),
    "caution": _VERDICT,
    "weak": replace(_VERDICT, colour="9C1C1C", fill="FDE8E8"),
}
FILLS = frozenset(style.fill for style in (INPUT, *PARAGRAPHS.values()) if style.fill)


class Look:
    """The styles that depend on the brand colour, kept readable however pale it is."""

    def __init__(self, colour: str) -> None:
        self.brand = rgb(colour)
        self.accent = rgb(on_light(colour))
        on_brand = WHITE if luminance(colour) < 0.18 else "000000"
        self.title = Style(size=16, bold=True, colour=self.accent, wrap=True)
        self.heading = Style(size=13, bold=True, colour=self.accent, wrap=True)
        self.header = Style(bold=True, colour=on_brand, fill=self.brand, wrap=True)
        self.figure = replace(CELL, size=12, bold=True, colour=self.accent, horizontal="right")


@lru_cache(maxsize=256)
def _showing(style: Style, form: Format) -> Style:
    return replace(style, code=number_code(form))


def number_code(form: Format, thousands: int = 0) -> str:
    """The number is shown divided by 1,000 to the power of `thousands`."""
    if form.style == "date":
        return DATE_CODE
    if form.style == "p":
        return f'[<{SMALLEST_P}]"< {SMALLEST_P}";0.0000'
    decimals = "." + "0" * min(form.decimals, 30) if form.decimals else ""
    digits = {
        "fixed": f"#,##0{decimals}",
        "plain": f"0{decimals}",
        "scientific": f"0{decimals}E+00",
    }.get(form.style, "0.0###" if form.unit.percent else "General")
    scale = "," * thousands + "%" * form.unit.percent
    return f"{_literal(form.unit.prefix)}{digits}{scale}{_literal(form.unit.suffix)}"


def _literal(unit: str) -> str:
    shown = "".join(c if c.isprintable() else " " for c in unit[:_LONGEST_UNIT])
    return r"\"".join(f'"{piece}"' if piece else "" for piece in shown.split('"'))


def rgb(colour: str) -> str:
    return colour.removeprefix("#").upper()
