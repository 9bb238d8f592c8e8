"""Which names in [mail.groups] mean which groups. A doubt must not send a report astray."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from xlregress.api import Result
from xlregress.data.cells.text import label, level_key, plain
from xlregress.errors import DataError


def groups_named(names: Collection[str], levels: Iterable[str]) -> dict[str, str]:
    """The level for each name that has one. Case is ignored only where it tells nothing apart."""
    exact = {plain(level): level for level in levels}
    names_alike = Counter(map(level_key, set(map(plain, names))))
    levels_alike = Counter(map(level_key, exact))
    # Beside a lone A, the group a may just have no rows in this workbook.
    loose = {
        key: level
        for level in exact.values()
        if len(key := level_key(level)) > 1 and names_alike[key] == levels_alike[key] == 1
    }
    found = {name: exact.get(plain(name), loose.get(level_key(name))) for name in names}
    return {name: level for name, level in found.items() if level is not None}


def owners_of(groups: Mapping[str, tuple[str, ...]], result: Result) -> dict[str, tuple[str, ...]]:
    """The addresses for each level of the model's `by` column that has any."""
    if not groups or (by := result.dataset.formula.by) is None:
        return {}
    column = result.table.column(by, result.spec)
    named, owners = groups_named(groups, column.levels.names), dict[str, tuple[str, ...]]()
    for name, level in named.items():
        owners[level] = owners.get(level, ()) + groups[name]
    spellings = {plain(label(cell)) for cell in column.readings.distinct}
    for name in (name for name in groups if name not in named and plain(name) in spellings):
        for level, to in owners.items():
            if level_key(level) == level_key(name) and not set(to) <= set(groups[name]):
                raise DataError(
                    f'"{level}" and "{name}" have different owners in [mail.groups], but are read '
                    f'as one group of "{by}". Give them names that differ by more than their case.'
                )
    return owners
