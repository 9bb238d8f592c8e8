"""The names of a table's columns, from headers that may be blank, repeated or on several rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from xlregress.data.tables.blocks import Block
from xlregress.data.tables.sheet import SheetCells
from xlregress.sources.addresses import letters
from xlregress.terms import match_key


@dataclass(frozen=True)
class Heading:
    name: str  # unique within the table
    column: int  # its number on the sheet
    text: str = ""  # as the header has it
    aliases: tuple[str, ...] = ()  # other ways to ask for it, where the header has several rows
    unit: str = ""


def headings(sheet: SheetCells, block: Block, given: Sequence[str] = ()) -> list[Heading]:
    """`given` are the names of an Excel Table that shows no header row."""
    numbers = [sheet.column_numbers[column] for column in block.columns.tolist()]
    if not (block.header or given):
        return [Heading(letters(number), number, letters(number)) for number in numbers]
    rows = [_header_row(sheet, block, row) for row in block.header] or [list(given)]
    stacks = [list(dict.fromkeys(filter(None, stack))) for stack in zip(*rows, strict=True)]
    texts = [stack[-1] if stack else "" for stack in stacks]
    names = list(texts)
    for depth in range(2, len(rows) + 1):
        names = _where_repeated(names, [" ".join(stack[-depth:]) for stack in stacks])
    names = [name or f"Column {letters(at)}" for name, at in zip(names, numbers, strict=True)]
    while len(set(names)) < len(names):
        lettered = [f"{name} ({letters(at)})" for name, at in zip(names, numbers, strict=True)]
        names = _where_repeated(names, lettered)
    units = [""] * len(names) if block.units is None else sheet.texts(block.units, block.columns)
    return [
        Heading(name, number, text, _aliases(stack, unit), unit)
        for name, number, text, stack, unit in zip(
            names, numbers, texts, stacks, units, strict=True
        )
    ]


def _where_repeated(names: list[str], longer: list[str]) -> list[str]:
    counts = Counter(names)
    return [long if counts[name] > 1 else name for name, long in zip(names, longer, strict=True)]


def _aliases(stack: list[str], unit: str) -> tuple[str, ...]:
    aliases = [*stack, " ".join(stack), " ".join(stack[-2:]), " ".join(reversed(stack))]
    if unit and stack:
        aliases += [unit, f"{stack[-1]} {unit}", f"{stack[-1]} ({unit})"]
    return tuple({match_key(alias): alias for alias in aliases if alias}.values())


def _header_row(sheet: SheetCells, block: Block, row: int) -> list[str]:
    """A group's name covers the columns under its merge or, with no merges, up to the next name."""
    texts = sheet.texts(row, block.columns)
    if row == block.header[-1] and all(texts):
        return texts
    number = int(sheet.row_numbers[row])
    merges = [area for area in sheet.grid.merges if area.top == number]
    for at in range(1, len(texts)):
        column = sheet.column_numbers[block.columns[at]]
        merged = any(area.left < column <= area.right for area in merges)
        if not texts[at] and (merged or not (merges or row == block.header[-1])):
            texts[at] = texts[at - 1]
    return texts
