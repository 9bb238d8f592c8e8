"""Finds the columns that identify people, and says which person each row is."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from xlregress.arrays import distinct_values, is_among
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.dataset import FEWEST_PEOPLE
from xlregress.data.prepare.people import headers, values
from xlregress.data.prepare.people.columns import Columns
from xlregress.data.prepare.people.head_count import people_by_head_count
from xlregress.data.tables.table import DataTable
from xlregress.spec import Spec
from xlregress.variables import Indexes

# More values than this under a role's name are people, and not kinds of them.
_MOST_KINDS = 7
_SAMPLE = 60
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_YEARS = (1900, 2100)
_NO_PERSON = (headers.is_thing, headers.is_kind, headers.is_period, headers.is_head_count)


def people_of(table: DataTable, spec: Spec, shown: Collection[str | None]) -> Indexes | None:
    """Each row's person, by the column that tells most people apart; None where each row is one.

    A column among `shown`, the predictors and groups, was asked for, so its people are not hidden.
    """
    return People(table, spec).of_rows(shown)


class People:
    """Who is in a table."""

    def __init__(self, table: DataTable, spec: Spec) -> None:
        self._columns = Columns(table, spec)
        self._says = self._columns.says
        self._is_about_pay = headers.is_pay(spec.y)

    def are_identified_by(self, column: TypedColumn) -> bool:
        return self._names_them(column) or self._is_their_identifier(column)

    def of_rows(self, shown: Collection[str | None]) -> Indexes | None:
        columns = self._columns
        found = [column for column in columns.all if self._names_them(column)]
        # Beside Employee, a number that repeats is more likely a payslip's than a person's.
        if not any(self._says(headers.is_certain, column) for column in found):
            found += filter(self._is_their_identifier, columns.all)
        if not found:
            return self._of_rows_of_pay() if self._is_about_pay else None
        finest = max(found, key=lambda column: column.spellings)
        if finest.name in shown:
            return None
        parts = [column for column in found if self._says(headers.is_name_part, column)]
        return columns.combined(parts if finest in parts else [finest])

    def _of_rows_of_pay(self) -> Indexes | None:
        """By the head count, or by any number that stays with a person, such as a base salary."""
        columns = self._columns
        if self._heads and (people := people_by_head_count(columns, self._heads)) is not None:
            return people
        for column in columns.all:
            if column.detected == "number" and self._may_be_theirs(column) and self._recurs(column):
                return columns.combined([column])
        return None

    def _names_them(self, column: TypedColumn) -> bool:
        if column.detected in ("empty", "date"):
            return False
        words = self._columns.words[column.name]
        certain = self._says(headers.is_certain, column)
        if column.detected == "number":
            is_named = (certain or words == "subject") and words not in headers.MAY_COUNT
            return is_named and _could_be_numbering(column)
        sample, is_few = _sample(column), column.spellings <= _MOST_KINDS
        if not sample or values.are_personal(sample):
            return bool(sample)
        if is_few and values.are_kinds(sample):
            return False
        if self._says(headers.is_thing, column) or values.are_places_or_firms(sample):
            return certain and self._says(headers.is_of_person, column)
        if values.are_names(sample):
            return True
        if certain:
            return words != "name" or not self._matches_a_thing(column)
        if self._says(headers.is_possible, column):
            is_many = not is_few and words != "subject"
            return is_many or values.name_share(sample) > 0 or values.are_numbered(sample)
        return self._says(headers.is_name_part, column) and self._has_name_in_parts

    def _is_their_identifier(self, column: TypedColumn) -> bool:
        """An identifier that repeats is a person's, unless the table says that it is not."""
        is_number = column.detected == "number"
        if (is_number and not _could_be_numbering(column)) or not self._may_be_theirs(column):
            return False
        if is_number:
            has_digits, is_serial, is_label = True, _are_serial_numbers(column), False
        else:
            sample = _sample(column)
            has_digits, is_serial = values.have_digits(sample), values.are_serials(sample)
            is_label = not (values.are_kinds(sample) or values.are_places_or_firms(sample))
        if self._says(headers.is_identifier, column):
            found = has_digits or column.spellings > _MOST_KINDS
        elif self._says(headers.is_numbering, column):
            # A Reynolds number is a measure, and a visit number a count.
            found = (has_digits and self._recurs(column)) or (
                is_serial and self._columns.fixes_a_label(column)
            )
        else:
            is_paid = is_label and self._is_about_pay and not self._heads
            found = (is_serial or is_paid) and self._recurs(column)
        return found and not self._matches_a_thing(column)

    def _may_be_theirs(self, column: TypedColumn) -> bool:
        return (
            column.detected not in ("empty", "date")
            and not any(self._says(test, column) for test in _NO_PERSON)
            and 1 < column.spellings < column.named.sum()
        )

    def _recurs(self, column: TypedColumn) -> bool:
        is_plausible = FEWEST_PEOPLE <= column.spellings <= self._columns.rows / 2
        return is_plausible and self._columns.clock_for([column]) is not None

    def _matches_a_thing(self, column: TypedColumn) -> bool:
        """One to one, as ID may match Store. What is paid is a person, though each has a store."""
        if self._is_about_pay and not self._heads:
            return False
        count = self._columns.count
        return any(
            count([column]) == count([thing]) == count([column, thing])
            for thing in self._columns.headed(headers.is_thing)
        )

    @cached_property
    def _heads(self) -> TypedColumn | None:
        """The column that counts people. One that never passes 1 is a person's own FTE."""
        counts = self._columns.headed(headers.is_head_count)
        return next((c for c in counts if c.detected == "number" and (c.numbers > 1).any()), None)

    @cached_property
    def _has_name_in_parts(self) -> bool:
        """As First beside Last."""
        parts = self._columns.headed(headers.is_name_part)
        return sum(each.detected == "text" for each in parts) > 1


def _could_be_numbering(column: TypedColumn) -> bool:
    return column.is_whole and not is_among(column.numbers[column.has_value], 0, 1).all()


def _are_serial_numbers(column: TypedColumn) -> bool:
    """They have one length, lie close together and are not years."""
    numbers = distinct_values(column.numbers[column.has_value])
    low, high = numbers[0], numbers[-1]
    if len(numbers) < 2 or low < 100 or (_YEARS[0] <= low and high <= _YEARS[1]):
        return False
    return len(f"{low:.0f}") == len(f"{high:.0f}") and bool(np.median(np.diff(numbers)) <= 3)


def _sample(column: TypedColumn) -> list[str]:
    """From all through the column, which may be sorted by person."""
    rows = np.flatnonzero(column.named)
    if not rows.size:
        return []
    # Steps of the golden ratio spread evenly, and fall in with no cycle of the rows.
    rows = rows[(np.arange(10 * _SAMPLE) * _GOLDEN_RATIO % 1 * len(rows)).astype(np.intp)]
    firsts = np.unique(column.readings.take(rows).identities(), return_index=True)[1]
    cells = map(column.readings.cell, rows[np.sort(firsts)].tolist())
    return list(dict.fromkeys(str(cell).strip() for cell in cells))[:_SAMPLE]
