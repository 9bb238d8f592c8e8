"""What to do about a fault, as data. Each door words it in its own way."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct


class Remedy(Struct, frozen=True, omit_defaults=True):
    """Words in a message that stand for an option. They make sense with no option beside them."""

    words: str
    option: str  # a field of Spec, or a keyword of the output such as "out"
    # What to set it to or, for an option that is a list, add to it. None only points at it.
    value: Any = None
    instead: str | None = None  # the item of that list which the value replaces


Parts = tuple[str | Remedy, ...]
Message = str | Parts
# What a door adds to a remedy's words, in brackets; "" for nothing.
Hint = Callable[[Remedy], str]


def parts_of(message: Message) -> Parts:
    return (message,) if isinstance(message, str) else message


def remedies_in(message: Message) -> list[Remedy]:
    return [part for part in parts_of(message) if isinstance(part, Remedy)]


def sentences(*messages: Message) -> Parts:
    """Sentences one after another."""
    parts = [part for message in messages if message for part in (" ", *parts_of(message))]
    return tuple(parts[1:])


def worded(message: Message, hint: Hint | None = None) -> str:
    """With no hint, these are the plain words that a reader gets."""

    def text(remedy: Remedy) -> str:
        how = hint(remedy) if hint else ""
        return f"{remedy.words} ({how})" if how else remedy.words

    return "".join(part if isinstance(part, str) else text(part) for part in parts_of(message))


def keyword(remedy: Remedy) -> str:
    """The hint for Python."""
    if remedy.value is None:
        return f"{remedy.option}="
    instead = f" in place of {remedy.instead!r}" if remedy.instead else ""
    return f"{remedy.option}={remedy.value!r}{instead}"
