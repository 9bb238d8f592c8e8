"""A message's remedies as things to click."""

from dataclasses import dataclass

from xlregress.addin.panel.choices import Choices
from xlregress.addin.panel.fixes import Fix, fix_for
from xlregress.options import OPTIONS
from xlregress.remedy import Message, parts_of
from xlregress.terms import Headers


@dataclass(frozen=True)
class Phrase:
    """With a `fix` it changes the choices; with only an `option` it points at that control."""

    text: str
    fix: Fix | None = None
    option: str = ""


@dataclass(frozen=True)
class Adviser:
    choices: Choices
    headers: Headers

    def phrases(self, message: Message) -> list[Phrase]:
        return [
            Phrase(part)
            if isinstance(part, str)
            else Phrase(
                part.words,
                fix_for(part, self.choices, self.headers),
                part.option if part.option in OPTIONS else "",
            )
            for part in parts_of(message)
        ]
