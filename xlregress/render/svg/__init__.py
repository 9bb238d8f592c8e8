"""A Chart as SVG that needs no style sheet. Its text takes the colour of the page's text."""

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from xlregress.render.colours import on_either
from xlregress.render.escaping import as_html
from xlregress.render.svg.axes import GAP, Label, bottom_side, left_side, spans
from xlregress.render.svg.drawable import drawable, in_decades, names_its_points, turned_to_fit
from xlregress.render.svg.marks import Pen
from xlregress.render.svg.point_names import names_beside
from xlregress.render.svg.text import FONT_SIZE, FONTS, LINE_HEIGHT, width_of, wrapped
from xlregress.render.templates import render
from xlregress.report.parts import Chart
from xlregress.spec import Branding

Line = tuple[float, float, str, str]  # its x, baseline, anchor and text

_UNBRANDED = Branding()
_SWATCH = 22
_BACK_TO_FRONT = ("band", "points", "line", "ranges")


class Key(Struct, frozen=True):
    """One entry of the legend. Its swatch is left of the label."""

    series: int
    label: Label


def render_svg(chart: Chart, width: int = 720, branding: Branding = _UNBRANDED) -> Markup:
    """Laid out for `width` pixels, without the chart's title or note. The height follows."""
    chart = turned_to_fit(in_decades(drawable(chart)), width - 70)
    legend, top = _legend(chart, width)
    lines = [line for text in chart.annotation for line in wrapped(text, width, 3)]
    annotation = Label(width / 2, top + LINE_HEIGHT / 2, lines, "middle")
    top += LINE_HEIGHT * len(lines)
    y_title = Label(0, top + LINE_HEIGHT / 2, wrapped(chart.y.title, width, 3))
    top += LINE_HEIGHT * len(y_title.lines) + GAP + 4 * bool(y_title.lines)

    x_span, y_span = spans(chart)
    left = left_side(chart.y, y_span, top, round(110 + 0.27 * width), 0.44 * width)
    floor = max(left.scale.pixels)
    bottom = bottom_side(chart.x, x_span, left.extent, width, floor)
    x_title = _x_title(chart.x.title, left.extent, width, floor + bottom.extent)

    points = sum(len(series.x) for series in chart.series if series.kind == "points")
    accent = on_either(branding.colour)
    pen = Pen(bottom.scale, left.scale, accent, points, sideways=bool(chart.y.categories))
    named = [
        (bottom.scale.at(each.x[0]), left.scale.at(each.y[0]), each.name)
        for each in (chart.series if names_its_points(chart) else ())
        if each.name and len(each.x)
    ]
    names = names_beside(named, (left.extent, width - 2), (top, floor))
    return Markup(
        render(
            "charts/chart.svg",
            branding.templates,
            chart=chart,
            width=width,
            height=round(x_title.y + LINE_HEIGHT * (len(x_title.lines) - 0.5) + 3),
            fonts=FONTS,
            font_size=FONT_SIZE,
            left=left.extent,
            right=width - 2,
            top=top,
            bottom=floor,
            x_grid=bottom.grid,
            y_grid=left.grid,
            labels=_lines([*left.labels, *bottom.labels, *names, *(key.label for key in legend)]),
            titles=_lines([annotation, y_title, x_title]),
            text=_text,
            legend=legend,
            marks=[pen.draw(series) for series in chart.series],
            order=_drawing_order(chart),
            frames=_frames(chart, pen),
        )
    )


def _legend(chart: Chart, width: int) -> tuple[list[Key], float]:
    """Entries flow from left to right above the plot. Also returns the height that they take."""
    first_named: dict[str, int] = {}
    for index, series in enumerate(chart.series):
        if series.name.strip() and len(series.x):
            first_named.setdefault(series.name, index)
    if len(first_named) == 1 and all(series.colour is None for series in chart.series):
        first_named = {}  # the title already says what a lone series is
    if names_its_points(chart):
        first_named = {}
    keys = []
    x = top = bottom = 0.0
    for name, index in first_named.items():
        lines = wrapped(name, width - _SWATCH, 3)
        room = _SWATCH + round(max(map(width_of, lines)))
        if x and x + room > width:
            x, top = 0, bottom + 3
        keys.append(Key(index, Label(x + _SWATCH, top + 1 + LINE_HEIGHT / 2, lines)))
        x += room + 12
        bottom = max(bottom, top + LINE_HEIGHT * len(lines))
    return keys, bottom + GAP + 2 if keys else 1


def _lines(labels: list[Label]) -> list[Line]:
    return [
        (label.x, round(label.y + FONT_SIZE / 3 + number * LINE_HEIGHT, 1), label.anchor, line)
        for label in labels
        for number, line in enumerate(label.lines)
    ]


def _text(lines: list[Line]) -> Markup:
    """A loop in the template would take several times as long."""
    texts = as_html([line[-1] for line in lines])
    return Markup(
        "".join(
            f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>\n'
            for (x, y, anchor, _), text in zip(lines, texts, strict=True)
        )
    )


def _x_title(title: str, left: float, width: int, top: float) -> Label:
    lines = wrapped(title, width, 3)
    half = max(map(width_of, lines), default=0) / 2
    middle = round(min((left + width) / 2, width - half))
    return Label(middle, top + 4 + LINE_HEIGHT / 2, lines, "middle")


def _drawing_order(chart: Chart) -> list[int]:
    def depth(index: int) -> tuple[bool, int]:
        series = chart.series[index]
        return series.role == "flagged", _BACK_TO_FRONT.index(series.kind)

    return sorted(range(len(chart.series)), key=depth)


def _frames(chart: Chart, pen: Pen) -> list[list[str]]:
    """The paths of the last series at each step of the animation."""
    steps = [pen.draw(replace(chart.series[-1], y=step.y)) for step in chart.frames]
    return [mark.paths for mark in steps]
