"""The errors a user can meet. Each message says what is wrong, where, and what to do."""

from collections.abc import Iterable

from xlregress.remedy import Parts, Remedy, keyword, remedies_in, worded


class XlregressError(Exception):
    """Root of every error that xlregress raises on purpose. Its arguments are text and remedies."""

    def __init__(self, *message: str | Remedy) -> None:
        super().__init__(*message)

    @property
    def message(self) -> Parts:
        return self.args

    @property
    def remedies(self) -> list[Remedy]:
        return remedies_in(self.message)

    def __str__(self) -> str:
        return worded(self.message, keyword)


class UsageError(XlregressError):
    """The options are wrong whatever the data holds."""


class DataError(XlregressError):
    """The input cannot be read or fitted."""


class UnknownColumnError(DataError):
    """The model names a column that the table does not have."""


class AmbiguityError(DataError):
    """The sheet can be read in two ways, and the answer differs. There is a remedy for each."""


class DeliveryError(XlregressError):
    """A result could not be written or sent."""


def suggestion(wanted: str, known: Iterable[str], noun: str = "columns", most: int = 12) -> str:
    """The closing sentence for an unknown name: the nearest known one, or else a list."""
    from difflib import get_close_matches

    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(wanted.casefold(), names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    shown = ", ".join(f'"{name}"' for name in list(names.values())[:most])
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return f"The {noun} are {shown}{rest}." if names else f"There are no {noun}."
