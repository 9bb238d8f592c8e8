"""The XML of a workbook's parts, and the relationships that lead from one part to another."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree
from msgspec import Struct

Element = etree._Element

ROOT = ""  # the package itself, as the source of relationships


class Link(Struct, frozen=True):
    id: str
    kind: str  # the last word of its type, such as "worksheet"
    part: str | None  # None for something outside the package


def parse(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


@lru_cache(maxsize=1024)
def relationships_part(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def links_in(relationships: Element, source: str) -> Iterator[Link]:
    """`relationships` is the root of the source's relationships part."""
    for link in relationships.iterfind("{*}Relationship"):
        is_external = link.get("TargetMode") == "External"
        part = None if is_external else _resolved(source, link.get("Target", ""))
        yield Link(link.get("Id", ""), link.get("Type", "").rpartition("/")[2], part)


@lru_cache(maxsize=1024)
def _resolved(source: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target)).lstrip("/")
