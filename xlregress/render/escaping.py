"""Users' text as HTML or SVG, many pieces at a time."""

from collections.abc import Sequence

from markupsafe import escape

from xlregress.render.direction import in_order
from xlregress.render.printable import printable


def as_html(texts: Sequence[str]) -> Sequence[str]:
    """One look at all of them shows that most need no care."""
    whole = "".join(texts)
    return texts if _html(whole) == whole else list(map(_html, texts))


def _html(text: str) -> str:
    return str(escape(in_order(printable(text))))
