"""Reads the outputs as a person does. Each kind of sentence is parsed here and nowhere else."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

import lxml.html
import numpy as np
import openpyxl
import pandas as pd

NUMBER = r"(?<![\w.])[-−+]?\d+(?:,\d{3})*(?:\.\d+)?%?"
SIGNS = {"more": 1, "higher": 1, "less": -1, "lower": -1, "fewer": -1}
DIRECTED = rf"({NUMBER})( percentage points?)? ({'|'.join(SIGNS)})\b"


class Printed:
    """A number in text. It equals any value that would be rounded to it."""

    def __init__(self, text, sign=1):
        digits = text.replace(",", "").replace("−", "-").rstrip("%")
        self.text, self.is_percent = text, text.endswith("%")
        scale = 0.01 if self.is_percent else 1
        self.value = sign * float(digits) * scale
        self.slack = 0.5001 * scale / 10 ** len(digits.partition(".")[2])
        if "." not in digits and digits.endswith("0") and abs(float(digits)) >= 1000:
            self.slack = 0.005 * abs(self.value)  # three significant digits

    def __eq__(self, other):
        return abs(self.value - other) <= self.slack

    def __repr__(self):
        return f"{self.value:g} (printed as {self.text})"


def agree(outlet, printed, wanted, error):
    """To the digit, except in an email, which may round each figure by up to `error`."""
    if "email" not in outlet:
        return list(printed) == list(wanted)
    pairs = zip(printed, wanted, np.broadcast_to(error, len(wanted)), strict=True)
    return all(abs(ours.value - theirs) <= most + ours.slack for ours, theirs, most in pairs)


def numbers(text):
    """The numbers outside quotation marks, in order."""
    return [Printed(each) for each in re.findall(NUMBER, re.sub(r'"[^"]*"', "", text))]


def quoted(text):
    return re.findall(r'"([^"]*)"', text)


def words(text, *choices):
    """Those of the choices that the text uses, in its order."""
    return re.findall(rf"\b({'|'.join(choices)})\b", text)


def sentences(text):
    blocks = (" ".join(block.split()) for block in re.split(r"\n\s*\n", text))
    return [each for block in blocks for each in re.split(r"(?<=\.) (?=[A-Z])", block)]


def sentence_with(text, pattern):
    found = [each for each in sentences(text) if re.search(pattern, each)]
    assert found, f"No sentence has {pattern!r} in:\n{text}"
    return found[0]


@dataclass
class Claim:
    """A sentence on what goes with the target. Sizes carry the sign of their direction word."""

    subject: str  # what changes
    held: str  # what is said to stay the same
    effect: Printed | None  # a sentence gives none where the direction is not settled
    low: Printed
    high: Printed
    confidence: float
    is_settled: bool
    is_average: bool
    in_points: bool

    @property
    def sizes(self):
        return [self.effect, self.low, self.high]

    def has(self, sizes):
        """The range, and the size too where that is stated."""
        return self.sizes == list(sizes) if self.is_settled else self.sizes[1:] == list(sizes[1:])

    @property
    def steps(self):
        """The size of the change in the predictor, or the two ends of a move."""
        return [each.value for each in numbers(self.subject)] or [1]

    @property
    def levels(self):
        """The level and the one that it is set against."""
        return re.search(r'(\w+)"? (?:rather than|than in|than on) "?(\w+)', self.subject).groups()

    @property
    def period(self):
        return words(self.subject, "year", "month", "week", "day")[0]


def claims(text):
    pattern = r"(.*)\(([\d.]+)% range: (.*) to (.*)\)"
    return [_claim(*m.groups()) for each in sentences(text) if (m := re.match(pattern, each))]


def claim_about(text, name):
    found = [each for each in claims(text) if name in each.subject]
    assert len(found) == 1, f"{len(found)} sentences are about {name} in:\n{text}"
    return found[0]


def _claim(body, confidence, *ends):
    *_, effect = re.finditer(f"{DIRECTED}|more or less|higher or lower", body)
    size, points, direction = effect.groups()
    sign = SIGNS.get(direction, 1)
    held = re.match(r"(At the same .*?|Other things being equal), |", body)[0]
    low, high = (_end(each, sign) for each in ends)
    if not words(ends[0], *SIGNS):
        assert abs(low.value) <= abs(high.value), f"A range reads backwards: {ends}"
    return Claim(
        body[len(held) : effect.start()]
        + re.sub(r"^.*? (where|in|on) |.*", "", body[effect.end() :], count=1),
        held,
        size and Printed(size, sign),
        *sorted((low, high), key=lambda each: each.value),
        confidence=float(confidence) / 100,
        is_settled="not settle" not in body,
        is_average="on average" in body,
        in_points=bool(points),
    )


def _end(text, sign):
    """An end of a range goes the way of the effect unless it has a direction word of its own."""
    own = words(text, *SIGNS)
    return Printed(re.search(NUMBER, text)[0], SIGNS[own[0]] if own else sign)


def shares_explained(text):
    return numbers(sentence_with(text, "accounts? for .* of the variation"))


def misses(text):
    """The typical miss, then that of a guess; under --by, the least and the greatest."""
    return numbers(sentence_with(text, "typically off"))


def how_tested(text):
    """Whether the test was on later dates, and what the guess was."""
    found = sentence_with(text, "typically off")
    return "later" in found, re.search(r"guessing (.*)\.", found)[1]


def better_model(text):
    """The name and miss of a model that beats the main one; None if the main one is best."""
    found = sentence_with(text, "predicts .*(best|better)")
    rival = re.match("The model (.*) predicts better(.*)", found)
    return rival and (rival[1], *numbers(rival[2]))


def interaction_is_claimed(text):
    return "not settle" not in sentence_with(text, "depends on")


def unsettled_predictors(text):
    names = re.match("For (.*), the data", sentence_with(text, "^For .*not settle"))[1]
    return set(re.split(", | and ", names))


def row_counts(text):
    found = sentence_with(text, r"\d read\b")
    pairs = re.findall(r"(\d+) (read|fitted|predicted|left out)", found)
    return {what: int(count) for count, what in pairs}


def rows_named(text):
    lists = re.findall(r"\brows? ((?:\d+(?:, | and )?)+)", text)
    return [int(row) for each in lists for row in re.findall(r"\d+", each)]


def coefficient_move(text):
    """The coefficient that leaving rows out would change, then its value with and without them."""
    found = sentence_with(text, "goes from")
    return quoted(found)[0], *numbers(found)[:2]


def significance_change(text):
    """The term, whether it ends up significant, and its new p-value."""
    found = sentence_with(text, r"significant \(p")
    return (
        quoted(found)[0],
        "no longer" not in found,
        Printed(re.search(r"p [=<] ([\d.]+)", found)[1]),
    )


def share_of_error(text):
    return numbers(sentence_with(text, "of the squared error"))[0]


def spread_comparison(text):
    """How many times as large the errors are, where they are large, and where small."""
    found = sentence_with(text, "times as large")
    return numbers(found)[0], *(words(found, "highest", "lowest") or quoted(found))


def groups_between(text):
    """Then those in which the direction is not settled."""
    return numbers(re.search(r"\d+ other groups lie between[^.]*", " ".join(text.split()))[0])


def evaluate(equation, case):
    """The right-hand side, worked out as a reader would for one case."""

    def factor(text):
        if level := re.fullmatch(r"(\w+)\[(.*)\]", text):
            return case[level[1]] == level[2]
        if call := re.fullmatch(r"(log|sqrt)\((\w+)\)", text):
            return getattr(np, call[1])(case[call[2]])
        if origin := re.search(r"\d{4}-\d\d-\d\d", text):
            date = next(case[name] for name in re.findall(r"\w+", text) if name in case)
            return (date - pd.Timestamp(origin[0])).days
        name, _, power = text.partition("^")
        return case[name] ** int(power or 1) if name in case else float(text)

    right = equation.partition(" = ")[2].replace("−", "-")
    terms = re.split(r" \+ (?=\d)", re.sub(r" - (?=[\d.e+-]+( ×|$))", " + 1 × -", right))
    return sum(np.prod([factor(each) for each in term.split(" × ")]) for term in terms)


def sheet_table(sheet, *headings):
    """The cells under these headings, down to the first line that has only a note or nothing."""
    rows = iter(sheet.values)
    top = next((row for row in rows if set(headings) <= set(row)), None)
    assert top, f"{sheet.title} has no table with {headings}"
    places, lines = [top.index(each) for each in headings], []
    for row in rows:
        if all(row[place] is None for place in places if place):
            break
        lines.append([row[place] for place in places])
    return pd.DataFrame(lines, columns=headings)


def beside(sheet, label):
    """The first filled cell to the right of the first that starts with this label."""
    row = next(row for row in sheet.rows if str(row[0].value).startswith(label))
    return next(cell for cell in row[1:] if cell.value is not None)


def page_table(page, *headings):
    """For each line, the cells under these headings: text, or Printed for a number."""
    for table in page.iter("table"):
        top, *rows = ([c.text_content().strip() for c in row] for row in table.xpath("./*/tr|./tr"))
        if set(headings) <= set(top):
            return [[_cell(row[top.index(each)]) for each in headings] for row in rows]
    raise AssertionError(f"The page has no table with {headings}")


def terminal_table(text, *headings):
    for block in text.split("\n\n"):
        top, *rows = (re.split(r"\s{2,}", line.strip()) for line in block.splitlines())
        if set(headings) <= set(top):
            return [[_cell(row[top.index(each)]) for each in headings] for row in rows]
    raise AssertionError(f"The terminal has no table with {headings}")


def _cell(text):
    return Printed(text) if re.fullmatch(NUMBER, text) else text


def answer(result):
    return "\n\n".join(result.report().answer)


class Outputs:
    """Everything that one result tells its readers."""

    def __init__(self, result, folder):
        self.result, self.files = result, result.save(folder)

    @cached_property
    def book(self):
        return openpyxl.load_workbook(self.files.workbook, data_only=True)

    @cached_property
    def page(self):
        return lxml.html.fromstring(self.files.html.read_text(encoding="utf-8"))

    @cached_property
    def message(self):
        return self.result.email(["finance@example.com"])

    @cached_property
    def email_page(self):
        return lxml.html.fromstring(self.message.get_body(("html",)).get_content())

    def text(self, outlet):
        if outlet == "terminal":
            return str(self.result)
        if outlet == "plain email":
            return self.message.get_body(("plain",)).get_content()
        if outlet == "sheet":
            rows = self.book["Summary"].values
            return "\n\n".join(row[0] for row in rows if isinstance(row[0], str))
        page = self.page if outlet == "page" else self.email_page
        parts = page.xpath("//p | //dd | //td[not(.//td or .//p)]")
        return "\n\n".join(each.text_content() for each in parts)


@dataclass
class Series:
    """One series of a native chart, from the cells that it points at."""

    name: str
    x: np.ndarray
    y: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None


def sheet_chart(sheet, x_title, y_title=None):
    """The series of the first chart on the sheet whose axes have these titles."""

    def cells(source):
        return np.array([cell.value for cell in np.ravel(sheet[_area(source)])], dtype=float)

    def read(source):
        series = Series(source.tx.v if source.tx else "", cells(source.xVal), cells(source.yVal))
        if (bars := source.errBars) and bars.errValType == "cust":
            series.low, series.high = series.x - cells(bars.minus), series.x + cells(bars.plus)
        return series

    for chart in sheet._charts:
        if (_title(chart.x_axis), _title(chart.y_axis)) == (x_title, y_title):
            return [read(each) for each in chart.series]
    raise AssertionError(f"{sheet.title} has no chart of {y_title} against {x_title}")


def _title(axis):
    return axis.title and "".join(run.t for run in axis.title.tx.rich.p[0].r)


def _area(source):
    return source.numRef.f.rpartition("!")[2].replace("$", "")


def draws(chart, x, y):
    """Whether one series of the chart is these points, in any order."""
    wanted = np.array(sorted(zip(x, y, strict=True)))
    drawn = (np.array(sorted(zip(each.x, each.y, strict=True))) for each in chart)
    return any(each.shape == wanted.shape and np.allclose(each, wanted) for each in drawn)


def labels_down(sheet, x_title):
    """For a chart with categories down its side, the label at each height."""
    chart = next(each for each in sheet._charts if _title(each.x_axis) == x_title)
    heights = sheet[_area(chart.series[-1].yVal)]
    return {cell.value: cell.offset(0, 1).value for (cell,) in heights}


def page_dots(page, title):
    """The pixels of the dots in the first series of a chart, by the row that hovering names."""
    figure = next(each for each in page.iter("figure") if each.findtext("figcaption") == title)
    lists = json.loads(page.get_element_by_id("data").text)["labels"]
    labels = lists[json.loads(figure.get("data-labels"))[0]]
    group = figure.xpath("(.//svg)[1]//g[@data-series='0']")[0]
    paths = [re.findall(r"M([-\d.]+),([-\d.]+)", each.get("d")) for each in group]
    return {
        rows_named(label.lower())[0]: tuple(map(float, paths[n % len(paths)][n // len(paths)]))
        for n, label in enumerate(labels)
    }


def finding(result, code):
    [found] = (each for each in result.report().findings if each.code == code)
    return found


def figures(result):
    return {each.label: each.value for each in result.report().figures}
