"""Native charts as DrawingML. The schema fixes the order of the elements."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from xlregress.formats import DATE
from xlregress.render.direction import in_order
from xlregress.render.excel.charts.plot import Trace
from xlregress.render.excel.charts.scales import AxisScale
from xlregress.render.excel.markup import DECLARATION, Destination, escaped, numerals
from xlregress.render.excel.measure import (
    POINTS_PER_DIGIT,
    ROW_HEIGHT,
    shortened,
    text_width,
    wrapped,
)
from xlregress.render.excel.mentions import CHART_NAME
from xlregress.render.excel.sheet import PlacedChart, Sheet
from xlregress.render.excel.styles import FONT, GREY, HAIRLINE, INK, WHITE, Style
from xlregress.render.svg.drawable import names_its_points

_TITLE = Style(size=12, bold=True)
_LABEL = Style(size=10, colour="444444")
_TICK = Style(size=9, colour=GREY)
_EMU_PER_POINT = 12_700
_NO_LINE = "<a:ln><a:noFill/></a:ln>"
_LEVEL = ' rot="0" vert="horz"'
_ACROSS, _UP = 1, 2  # axis ids


def drawing_xml(sheet: Sheet, host: Destination) -> bytes:
    """Its relationships must be the charts in order, as rId1 and on."""
    # Filtering a listing must not squeeze the charts beside it.
    behaviour = "absolute" if sheet.listing else "oneCell"
    anchors = "".join(
        f'<xdr:twoCellAnchor editAs="{behaviour}">'
        f"{_corner('from', placed.frame.top - 1, placed.frame.left - 1)}"
        f"{_corner('to', placed.frame.bottom, placed.frame.right)}"
        '<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr>'
        f'<xdr:cNvPr id="{n + 1}" name="{CHART_NAME} {n}"'
        f' descr="{escaped(placed.plot.chart.description)}"/>'
        "<xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>"
        '<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>'
        f'<a:graphic><a:graphicData uri="{host.namespace("drawingml", "chart")}">'
        f'<c:chart xmlns:c="{host.namespace("drawingml", "chart")}"'
        f' xmlns:r="{host.namespace("officeDocument", "relationships")}" r:id="rId{n}"/>'
        "</a:graphicData></a:graphic></xdr:graphicFrame><xdr:clientData/></xdr:twoCellAnchor>"
        for n, placed in enumerate(sheet.charts, 1)
    )
    return (
        f'{DECLARATION}<xdr:wsDr xmlns:xdr="{host.namespace("drawingml", "spreadsheetDrawing")}"'
        f' xmlns:a="{host.namespace("drawingml", "main")}">{anchors}</xdr:wsDr>'
    ).encode()


def chart_xml(sheet: Sheet, placed: PlacedChart, host: Destination) -> bytes:
    return _ChartWriter(sheet, placed, host).xml().encode()


class _ChartWriter:
    def __init__(self, sheet: Sheet, placed: PlacedChart, host: Destination) -> None:
        self.sheet, self.host = sheet, host
        self.plot, frame, self.data = placed.plot, placed.frame, placed.data
        self.width = sheet.width_of(frame.left, frame.right)  # in digits
        self.height = (frame.bottom - frame.top + 1) * ROW_HEIGHT  # in points
        self.title = shortened(self.plot.chart.title, self.width * 1.5, _TITLE)
        self.labels = [
            shortened(" ".join(label.split()), self.width * 0.42, _LABEL)
            for label in self.plot.chart.y.categories
        ]
        self.names_points = names_its_points(self.plot.chart)
        named = sum(bool(trace.name) for trace in self.plot.traces)
        self.has_legend = named > 1 and not self.names_points

    def xml(self) -> str:
        host, plot = self.host, self.plot
        return (
            f'{DECLARATION}<c:chartSpace xmlns:c="{host.namespace("drawingml", "chart")}"'
            f' xmlns:a="{host.namespace("drawingml", "main")}">'
            f'<c:date1904 val="{host.date1904:d}"/><c:roundedCorners val="0"/>'
            f"<c:chart>{_title(self.title, _TITLE, beneath=plot.chart.annotation)}"
            '<c:autoTitleDeleted val="0"/>'
            f"<c:plotArea>{self._layout()}"
            '<c:scatterChart><c:scatterStyle val="lineMarker"/><c:varyColors val="0"/>'
            f"{''.join(self._series(n, trace) for n, trace in enumerate(plot.traces))}"
            f'<c:axId val="{_ACROSS}"/><c:axId val="{_UP}"/></c:scatterChart>'
            f"{self._axis(_ACROSS, plot.x)}{self._axis(_UP, plot.y)}"
            f"<c:spPr><a:noFill/></c:spPr></c:plotArea>{self._legend()}"
            '<c:plotVisOnly val="0"/><c:dispBlanksAs val="gap"/></c:chart>'
            f"<c:spPr>{_fill(WHITE)}{_line(HAIRLINE, 0.75)}</c:spPr></c:chartSpace>"
        )

    def _layout(self) -> str:
        """Category names are data labels, for which Excel leaves no room by itself."""
        if not self.labels:
            return "<c:layout/>"
        left = (max(text_width(label, _LABEL) for label in self.labels) + 4) / self.width
        top = (18 + 16 * len(wrapped(self.title, self.width * 0.8, _TITLE))) / self.height
        bottom = (46 + 22 * self.has_legend) / self.height
        return (
            '<c:layout><c:manualLayout><c:layoutTarget val="inner"/>'
            f'<c:xMode val="edge"/><c:yMode val="edge"/><c:x val="{left:.4f}"/>'
            f'<c:y val="{top:.4f}"/><c:w val="{1 - left - 5 / self.width:.4f}"/>'
            f'<c:h val="{1 - top - bottom:.4f}"/></c:manualLayout></c:layout>'
        )

    def _series(self, index: int, trace: Trace) -> str:
        name = escaped(in_order(shortened(trace.name, 50, _LABEL) or self.plot.chart.y.title[:200]))
        line = {
            "line": _line(trace.colour, 2),
            "dashes": _line(trace.colour, 1, "dash"),
        }.get(trace.kind, _NO_LINE)
        return (
            f'<c:ser><c:idx val="{index}"/><c:order val="{index}"/><c:tx><c:v>{name}</c:v></c:tx>'
            f"<c:spPr>{line}</c:spPr><c:marker>{self._marker(trace)}</c:marker>"
            f"{self._labels(trace)}{self._whiskers(trace)}"
            f"<c:xVal>{self._numbers(trace.x)}</c:xVal><c:yVal>{self._numbers(trace.y)}</c:yVal>"
            '<c:smooth val="0"/></c:ser>'
        )

    def _marker(self, trace: Trace) -> str:
        if trace.kind == "flagged":
            symbol, size, opacity = "diamond", 8, 100
        elif trace.kind == "points":
            count = sum(len(s.x) for s in self.plot.chart.series if s.kind == "points")
            size, opacity = (7, 90) if count <= 60 else (4, 70) if count <= 600 else (3, 50)
            symbol, size, opacity = (
                ("circle", 7, 100) if trace.whiskers else ("circle", size, opacity)
            )
        else:
            return '<c:symbol val="none"/>'
        alpha = f'<a:alpha val="{opacity}{"%" if self.host.strict else "000"}"/>'
        return (
            f'<c:symbol val="{symbol}"/><c:size val="{size}"/>'
            f"<c:spPr>{_fill(trace.colour, alpha)}{_NO_LINE}</c:spPr>"
        )

    def _labels(self, trace: Trace) -> str:
        unwrapped = ' wrap="none"'
        if self.names_points and trace.name:
            x = self.plot.columns[trace.x].values[0]
            is_right = isinstance(x, float) and x > (self.plot.x.low + self.plot.x.high) / 2
            shown = _shown("l" if is_right else "r", is_name=True)
            return f"<c:dLbls>{_text_style(_TICK, unwrapped)}{shown}</c:dLbls>"
        if trace.kind != "labels":
            return ""
        shown = _shown("l", is_name=False)
        labels = "".join(
            f'<c:dLbl><c:idx val="{n}"/>{_text(label or " ", _LABEL, unwrapped)}{shown}</c:dLbl>'
            for n, label in enumerate(self.labels)
        )
        return f"<c:dLbls>{labels}{_text_style(_LABEL, unwrapped)}{shown}</c:dLbls>"

    def _whiskers(self, trace: Trace) -> str:
        if trace.whiskers is None:
            return ""
        above, below = map(self._numbers, trace.whiskers)
        return (
            f'<c:errBars><c:errDir val="{"y" if self.plot.y else "x"}"/>'
            '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
            f"<c:plus>{above}</c:plus><c:minus>{below}</c:minus>"
            f"<c:spPr>{_line(trace.colour, 1.5)}</c:spPr></c:errBars>"
        )

    def _numbers(self, place: int) -> str:
        column = self.plot.columns[place]
        values = np.asarray(column.values) + (self.host.epoch if column.format == DATE else 0)
        known = np.isfinite(values)
        points = _point_pattern(known.tobytes()) % tuple(numerals(values[known]))
        return (
            f"<c:numRef><c:f>{escaped(self.sheet.reference(self.data[place]))}</c:f><c:numCache>"
            f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(values)}"/>{points}'
            "</c:numCache></c:numRef>"
        )

    def _axis(self, which: int, scale: AxisScale | None) -> str:
        hidden = scale is None
        scale = scale or AxisScale("", 0.4 - len(self.labels), 0.6, 1, "General")
        shift = self.host.epoch if scale.dates else 0
        room = self.width * 0.8 if which == _ACROSS else self.height * 0.7 / POINTS_PER_DIGIT
        turned = ' rot="-5400000" vert="horz"' if which == _UP else ""
        title = _title(shortened(scale.title, room, _LABEL), _LABEL, turned) if scale.title else ""
        grid = f"<c:majorGridlines><c:spPr>{_line('ECEEF1', 0.75)}</c:spPr></c:majorGridlines>"
        base = '<c:logBase val="10"/>' if scale.log else ""
        return (
            f'<c:valAx><c:axId val="{which}"/><c:scaling>{base}<c:orientation val="minMax"/>'
            f'<c:max val="{scale.high + shift}"/><c:min val="{scale.low + shift}"/>'
            f'</c:scaling><c:delete val="{hidden:d}"/>'
            f'<c:axPos val="{"b" if which == _ACROSS else "l"}"/>{"" if hidden else grid}{title}'
            f'<c:numFmt formatCode="{escaped(scale.code)}" sourceLinked="0"/>'
            '<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>'
            f"<c:spPr>{_line('B8BDC4', 0.75)}</c:spPr>{_text_style(_TICK, _LEVEL)}"
            f'<c:crossAx val="{_ACROSS + _UP - which}"/><c:crosses val="min"/>'
            f'<c:crossBetween val="midCat"/><c:majorUnit val="{scale.step:.15g}"/></c:valAx>'
        )

    def _legend(self) -> str:
        if not self.has_legend:
            return ""
        unnamed = "".join(
            f'<c:legendEntry><c:idx val="{n}"/><c:delete val="1"/></c:legendEntry>'
            for n, trace in enumerate(self.plot.traces)
            if not trace.name
        )
        return (
            f'<c:legend><c:legendPos val="b"/>{unnamed}<c:overlay val="0"/>'
            f"{_text_style(replace(_LABEL, size=9, colour=INK))}</c:legend>"
        )


@lru_cache(maxsize=16)
def _point_pattern(known: bytes) -> str:
    """With a gap for each number. `known` has a byte for each point, which is 0 if it has none."""
    places = (at for at, is_known in enumerate(known) if is_known)
    return "".join(f'<c:pt idx="{at}"><c:v>%s</c:v></c:pt>' for at in places)


def _shown(side: str, is_name: bool) -> str:
    """A data label has its series' name, or else its value."""
    return (
        f'<c:dLblPos val="{side}"/><c:showLegendKey val="0"/><c:showVal val="{not is_name:d}"/>'
        f'<c:showCatName val="0"/><c:showSerName val="{is_name:d}"/><c:showPercent val="0"/>'
        '<c:showBubbleSize val="0"/>'
    )


def _corner(tag: str, row: int, column: int) -> str:
    return (
        f"<xdr:{tag}><xdr:col>{column}</xdr:col><xdr:colOff>0</xdr:colOff>"
        f"<xdr:row>{row}</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:{tag}>"
    )


def _fill(colour: str, alpha: str = "") -> str:
    return f'<a:solidFill><a:srgbClr val="{colour}">{alpha}</a:srgbClr></a:solidFill>'


@lru_cache
def _line(colour: str, points: float, dash: str = "solid") -> str:
    width = round(points * _EMU_PER_POINT)
    return f'<a:ln w="{width}">{_fill(colour)}<a:prstDash val="{dash}"/></a:ln>'


@lru_cache
def _font(tag: str, style: Style) -> str:
    return (
        f'<a:{tag} sz="{style.size * 100:g}" b="{style.bold:d}">{_fill(style.colour)}'
        f'<a:latin typeface="{FONT}"/></a:{tag}>'
    )


def _paragraph(style: Style, body: str, run: str) -> str:
    return f"<a:bodyPr{body}/><a:lstStyle/><a:p><a:pPr>{_font('defRPr', style)}</a:pPr>{run}</a:p>"


@lru_cache
def _text_style(style: Style, body: str = "") -> str:
    return f"<c:txPr>{_paragraph(style, body, '<a:endParaRPr/>')}</c:txPr>"


def _run(text: str, style: Style) -> str:
    return f"<a:r>{_font('rPr', style)}<a:t>{escaped(in_order(text))}</a:t></a:r>"


def _text(text: str, style: Style, body: str, beneath: Sequence[str] = ()) -> str:
    first = _paragraph(style, body, _run(text, style))
    more = "".join(f"<a:p>{_run(line, _LABEL)}</a:p>" for line in beneath)
    return f"<c:tx><c:rich>{first}{more}</c:rich></c:tx>"


def _title(text: str, style: Style, body: str = "", beneath: Sequence[str] = ()) -> str:
    return f'<c:title>{_text(text, style, body, beneath)}<c:overlay val="0"/></c:title>'
