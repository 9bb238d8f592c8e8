"""A line inside each output that says which run made it, and shows whether it has changed since.

The stamp holds two digests and nothing in clear: one of where the result came from, and one of
every other byte in the file. A program that saves the file drops the stamp or breaks the digest.
"""

import hashlib
import re
from pathlib import Path

_LABEL = b"xlregress-output-1"
_STAMP = re.compile(_LABEL + rb":([0-9a-f]{16}):([0-9a-f]{32})")
_STAMP_LENGTH = len(_LABEL) + 1 + 16 + 1 + 32
# A stamp lies within this many bytes of the start or of the end.
_REACH = 128
_ZIP_END = b"PK\x05\x06"
_ZIP_COMMENT_LENGTH_AT = 20

Chunk = bytes | memoryview


def stamped(content: bytes, suffix: str, owner: str) -> list[Chunk]:
    """The pieces of the stamped file. `owner` is 16 hexadecimal digits."""
    before, after = _around_stamp(content, suffix)
    return [*before, b":".join((_LABEL, owner.encode(), _digest(*before, *after))), *after]


def read_untouched(path: Path) -> tuple[str, bytes] | None:
    """The owner and bytes of a file that is as we wrote it; None for any other file."""
    try:
        if not path.is_file() or not _has_stamp(path):
            return None
        content = path.read_bytes()
    except OSError:
        return None
    view = memoryview(content)
    for stamp in (_STAMP.search(content, 0, _REACH), _STAMP.search(content, len(view) - _REACH)):
        if stamp and stamp[2] == _digest(view[: stamp.start()], view[stamp.end() :]):
            return stamp[1].decode(), content
    return None


def _has_stamp(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_REACH)
        file.seek(max(0, path.stat().st_size - _REACH))
        return _LABEL in head + file.read()


def _around_stamp(content: bytes, suffix: str) -> tuple[list[Chunk], list[Chunk]]:
    """What goes before and after the stamp, so that the format's readers pass over it."""
    if suffix == ".html":
        return [content, b"\n<!-- "], [b" -->\n"]
    if suffix == ".pdf":
        # Some readers look for this keyword in the last three lines.
        body, keyword, ending = content.rpartition(b"startxref")
        return [body, b"% "], [b"\n", keyword, ending]
    if suffix == ".json":
        return [b'{"stamp": "'], [b'",', memoryview(content)[1:]]
    if suffix == ".eml":
        crlf = content[: content.find(b"\n")].endswith(b"\r")
        return [b"X-Xlregress: "], [b"\r\n" if crlf else b"\n", content]
    comment_at = content.rindex(_ZIP_END) + _ZIP_COMMENT_LENGTH_AT
    return [memoryview(content)[:comment_at], _STAMP_LENGTH.to_bytes(2, "little")], []


def _digest(*pieces: Chunk) -> bytes:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:32].encode()
