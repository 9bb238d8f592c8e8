"""Small pieces of English that messages share."""

from collections.abc import Iterable

from xlregress.patterns import lazy_pattern

_CONTROLS = lazy_pattern("[\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069]+")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(names: Iterable[str], most: int = 6, last: str = "and") -> str:
    return listed((f'"{name}"' for name in names), most, last)


def in_sentence(name: str) -> str:
    """A name of several words, such as a survey's question, would run into the words around it."""
    return f'"{name}"' if len(name.split()) > 2 else name


def share_text(share: float) -> str:
    """Never rounded to all or nothing."""
    if share > 0.995:
        return "over 99%"
    if share < 0.0005:
        return "under 0.1%"
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


def marked_as_points(label: str, in_points: bool) -> str:
    """A difference of two percents is shown with a % sign, which alone would read as a ratio."""
    return f"{label} (% points)" if in_points else label


def one_line(text: str) -> str:
    """For a terminal, where users' text must neither move the cursor nor forge a line."""
    return _CONTROLS.sub(" ", text)
