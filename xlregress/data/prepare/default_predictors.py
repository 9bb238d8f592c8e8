"""Chooses the predictors when none are named."""

from collections.abc import Collection

from msgspec.structs import replace

from xlregress.arrays import count_distinct
from xlregress.data.cells.readings import FAULT
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.dataset import Skipped
from xlregress.data.prepare import requirements, surveys
from xlregress.data.prepare.blanks import MOST_ROWS_LOST, kept_blanks
from xlregress.data.prepare.focus import other_pay
from xlregress.data.prepare.people import People
from xlregress.data.prepare.redundant import passed_over
from xlregress.data.prepare.row_ids import is_free_text, is_id
from xlregress.data.tables.ranges import is_fixed
from xlregress.data.tables.surroundings import beside
from xlregress.data.tables.table import DataTable
from xlregress.errors import DataError
from xlregress.formula import Formula
from xlregress.remedy import Remedy
from xlregress.spec import Spec
from xlregress.terms import Factor
from xlregress.variables import Mask
from xlregress.wording import listed

_MOST_LEVELS = 60
_LEAST_ANSWERED = 0.8


def choose_predictors(
    table: DataTable, spec: Spec, formula: Formula
) -> tuple[list[str], list[Skipped]]:
    target = table.column(formula.target.column, spec)
    rows = target.has_value if target.detected == "number" else target.named
    rows = rows & ~requirements.still_open(target, formula)
    rows = rows if rows.any() else table.in_use(spec)
    # Weights of 1/x follow a predictor, where plain weights are a column of their own.
    follows = formula.weights is not None and formula.weights.power < 0
    taken = {target.name, *(replace(formula, weights=None) if follows else formula).auxiliary}
    forced = {*formula.categorical, *formula.reference}
    chosen, skipped = pick_predictors(table, spec, taken, forced, rows)
    if spec.scores and (asked := surveys.rated(target, [table.column(n, spec) for n in chosen])):
        # An export's time stamps, durations and map positions are no drivers of a rating.
        others = [n for n in chosen if n not in {*forced, *(each.name for each in asked)}]
        skipped += [Skipped(name, surveys.NO_RATING) for name in others]
        chosen = [name for name in chosen if name not in others]
    measured = [name for name in chosen if table.column(name, spec).detected in ("number", "date")]
    free = [name for name in measured if name not in forced]
    more = other_pay(table, spec, formula, free)
    free = [name for name in free if name not in {each.column for each in more}]
    more += passed_over(table, spec, free, rows)
    gone = {each.column for each in more}
    return [name for name in chosen if name not in gone], skipped + more


def with_terms(table: DataTable, spec: Spec, formula: Formula) -> tuple[Formula, list[Skipped]]:
    if formula.terms:
        return formula, []
    target = formula.target.column
    column = table.column(target, spec)
    if need := requirements.needs(formula).get(target):
        requirements.check_need(table, column, *need)
    chosen, skipped = choose_predictors(table, spec, formula)
    if not (is_fixed(spec) or table.across):
        skipped += [Skipped(name, "beside the table") for name in beside(table.sheet, table.block)]
    if not (chosen or formula.focus) and table.in_use(spec).any():
        why = listed((f'"{each.column}" ({each.reason})' for each in skipped), most=4)
        raise DataError(
            f'No other column of {table.headers.where} can predict "{target}". ',
            *(
                (f"Passed over: {why}. ", Remedy("Name a predictor", "x"), ".")
                if skipped
                else ("Add a column.",)
            ),
        )
    return replace(formula, terms=tuple((Factor(name),) for name in chosen)), skipped


def pick_predictors(
    table: DataTable, spec: Spec, taken: Collection[str], forced: Collection[str], rows: Mask
) -> tuple[list[str], list[Skipped]]:
    """`rows` have a target, `taken` have another use, and `forced` were named as categories."""
    reasons, usable, questions = {}, {}, set()
    people = People(table, spec)
    for name in table.headings:
        if name not in taken:
            column = table.column(name, spec)
            as_category = name in forced or column.detected in ("text", "code")
            present = rows & (column.named if as_category else column.has_value)
            if name not in forced and (reason := _objection(table, column, present, as_category)):
                reasons[name] = reason
            elif not (name in forced or column.convention.scores) and people.are_identified_by(
                column
            ):
                reasons[name] = "it identifies people"
            else:
                is_mostly_filled = 2 * present.sum() >= rows.sum()
                blanks = kept_blanks(column, rows) if as_category and is_mostly_filled else None
                usable[name] = present if blanks is None else present | blanks & rows
                # A few "Don't know" in each question add up, but a survey needs all its questions.
                if column.convention.scores and present.sum() >= _LEAST_ANSWERED * rows.sum():
                    questions.add(name)
    total, kept = int(rows.sum()), rows
    affordable = max(int(total * MOST_ROWS_LOST), min(3, total // 4))
    for rank, name in enumerate(sorted(usable, key=lambda name: -int(usable[name].sum()))):
        if name in questions:
            continue
        if rank == 0 or name in forced or total - (kept & usable[name]).sum() <= affordable:
            kept = kept & usable[name]
        else:
            lacking = total - int(usable[name].sum())
            reasons[name] = f"too sparse: it has no value in {lacking:,} of {total:,} rows"
    skipped = [Skipped(name, reasons[name]) for name in table.headings if name in reasons]
    return [name for name in usable if name not in reasons], skipped


def _objection(
    table: DataTable, column: TypedColumn, present: Mask, as_category: bool
) -> str | None:
    count = int(present.sum())
    if column.detected == "empty" or not count:
        faulty = column.counts[FAULT] > 0
        return "it holds only errors, or formulas with no saved value" if faulty else "it is empty"
    if column.is_hidden:
        return "it is hidden"
    if column.detected == "mixed":
        return "a mix of numbers and words"
    if not as_category:
        values = column.numbers[present]
        if values.min() == values.max():
            return "constant: it has one value"
        return "an ID: it numbers the rows" if is_id(table, column) else None
    many = column.spellings > 3 * _MOST_LEVELS
    levels = column.spellings if many else count_distinct(column.levels.values[present])
    if levels == 1:
        return "constant: it has one value"
    if is_free_text(table, column):
        return "free text"
    if levels > 0.9 * count:
        return "an ID or free text: nearly every row has its own value"
    if levels > min(_MOST_LEVELS, count / 2 + 1):
        return f"too many categories ({levels:,}) to choose unasked"
    return None
