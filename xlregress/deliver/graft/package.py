"""The parts of a workbook's zip package, their types and the relationships between them."""

import posixpath
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from io import BytesIO
from itertools import count
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from xlregress.deliver.graft.archive import Member, copied, deflated, zipped
from xlregress.errors import DataError
from xlregress.sources.workbook import deflate
from xlregress.sources.workbook.archive import chunks_of
from xlregress.sources.workbook.parts import (
    ROOT,
    Element,
    Link,
    links_in,
    parse,
    relationships_part,
)

CONTENT_TYPES = "[Content_Types].xml"
RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"


class EditablePackage:
    """Part names match regardless of case. A part that is not edited is copied as it is."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._archive = ZipFile(BytesIO(content))
        self._originals = {
            _key(info.filename): copied(content, info) for info in self._archive.infolist()
        }
        self._edited: dict[str, tuple[str, Element]] = {}
        self._added: dict[str, Member] = {}
        self._deflated = cache(deflated)  # a stamp asks for the members twice, and few change
        self._ids: dict[str, Iterator[str]] = {}
        self._types = self.edit(CONTENT_TYPES)
        # Some programs declare a type for a part that they never wrote.
        self._declared = {_key(entry.get("PartName", "")): entry for entry in self._types}

    def __contains__(self, part: str) -> bool:
        key = _key(part)
        return key in self._originals or key in self._edited or key in self._added

    def read(self, part: str) -> Element:
        if edited := self._edited.get(_key(part)):
            return edited[1]
        return parse(self.raw(part))

    def raw(self, part: str) -> bytes:
        return b"".join(self.chunks(part))

    def chunks(self, part: str) -> Iterator[bytes]:
        return chunks_of(self._archive, self._content, self._originals[_key(part)].info)

    def edit(self, part: str) -> Element:
        """Changes to the tree are saved."""
        return self._edited.setdefault(_key(part), (part, self.read(part)))[1]

    def content_type(self, part: str) -> str:
        if (entry := self._declared.get(_key(part))) is not None:
            return entry.get("ContentType", "")
        extension = _key(part).rpartition(".")[2]
        defaults = (e for e in self._types if e.get("Extension", "").lower() == extension)
        return next((entry.get("ContentType", "") for entry in defaults), "")

    def free_part(self, pattern: str) -> str:
        names = (pattern.format(n) for n in count(1))
        return next(
            name
            for name in names
            if name not in self and _key(name) not in self._declared
            if relationships_part(name) not in self
        )

    def add(self, part: str, content_type: str, chunks: Iterable[bytes]) -> None:
        self._added[_key(part)] = deflated(part, chunks)
        self._declare(part, content_type)

    def add_tree(self, part: str, content_type: str, root: Element) -> Element:
        self._edited[_key(part)] = (part, root)
        if self.content_type(part) != content_type:
            self._declare(part, content_type)
        return root

    def _declare(self, part: str, content_type: str) -> None:
        entry = self._declared.get(_key(part))
        if entry is None:
            entry = self._declared[_key(part)] = child(self._types, "Override", PartName=f"/{part}")
        entry.set("ContentType", content_type)

    def relate(self, source: str, kind: str, target: str, external: bool = False) -> str:
        """Returns the relationship's id: the first free one of rId1, rId2 and so on."""
        part = relationships_part(source)
        if part not in self:
            root = etree.Element(f"{{{RELATIONSHIPS}}}Relationships", nsmap={None: RELATIONSHIPS})
            self.add_tree(part, "application/vnd.openxmlformats-package.relationships+xml", root)
        root = self.edit(part)
        if part not in self._ids:
            used = {link.get("Id") for link in root}
            self._ids[part] = (f"rId{n}" for n in count(1) if f"rId{n}" not in used)
        free = next(self._ids[part])
        if external:
            child(root, "Relationship", Id=free, Type=kind, Target=target, TargetMode="External")
        else:
            child(root, "Relationship", Id=free, Type=kind, Target=_relative(target, source))
        return free

    def related(self, source: str, kind: str) -> str | None:
        """The first part related to `source` by a type whose last word is `kind`."""
        return next(
            (link.part for link in self.links(source) if link.kind == kind and link.part), None
        )

    def unrelate(self, source: str, ids: set[str], kind: str) -> None:
        """Remove relationships with these ids or of this kind, and parts that only they reached."""
        before = self.reachable(ROOT)
        root = self.edit(relationships_part(source))
        for link in list(root):
            if link.get("Id") in ids or link.get("Type", "").endswith(f"/{kind}"):
                root.remove(link)
        for part in before - self.reachable(ROOT):
            for key in (part, _key(relationships_part(part))):
                self._originals.pop(key, None)
                if (entry := self._declared.pop(key, None)) is not None:
                    self._types.remove(entry)

    def kinds(self, source: str) -> list[str]:
        """The last word of the type of each of its relationships."""
        return [link.kind for link in self.links(source)]

    def links(self, source: str) -> list[Link]:
        part = relationships_part(source)
        return list(links_in(self.read(part), source)) if part in self else []

    def reachable(self, start: str, avoiding: Iterable[str] = ()) -> set[str]:
        avoided = set(map(_key, avoiding))
        found, waiting = set(avoided), [start]
        while waiting:
            for part in (link.part for link in self.links(waiting.pop())):
                if part is not None and _key(part) not in found:
                    found.add(_key(part))
                    waiting.append(part)
        return found - avoided

    def to_bytes(self) -> bytes:
        return b"".join(zipped(self.members()))

    def members(self) -> list[Member]:
        members = dict(self._originals)
        for key, (part, root) in self._edited.items():
            tree = root.getroottree()
            xml = etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)
            name = members[key].info.filename if key in members else part
            members[key] = self._deflated(name, (xml,))
        return list((members | self._added).values())


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, etree.XMLSyntaxError, zlib.error, deflate.error) as error:  # type: ignore[misc]
        raise DataError(
            f"The workbook is damaged, so results cannot be added to a copy of it: {error}. "
            "Open it in Excel, save it again, and run this on the saved file."
        ) from None


def child(parent: Element, name: str, /, **attributes: str) -> Element:
    """A new last child in its parent's namespace, whatever prefix the file gives that."""
    tag = str(parent.tag)
    return etree.SubElement(parent, tag[: tag.find("}") + 1] + name, attributes)


def section(parent: Element, name: str, after: Iterable[str]) -> Element:
    """The child of this name; where there is none, a new one that follows those named `after`."""
    found = parent.find(f"{{*}}{name}")
    if found is None:
        found = child(parent, name)
        earlier = [parent.index(e) for tag in after for e in parent.iterfind(f"{{*}}{tag}")]
        parent.insert(max(earlier, default=-1) + 1, found)
    return found


@lru_cache(maxsize=1024)
def _relative(target: str, source: str) -> str:
    return posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}")


@lru_cache(maxsize=1024)
def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()
