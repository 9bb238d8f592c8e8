"""The zip file around an xlsx, xlsb or ods workbook."""

import io
import struct
import zipfile
from collections.abc import Iterable, Iterator

from xlregress.errors import DataError
from xlregress.limits import MOST_PACKING_RATIO, MOST_UNPACKED_BYTES
from xlregress.sources.bulk import check_texts
from xlregress.sources.workbook import deflate
from xlregress.sources.workbook.parts import links_in, parse, relationships_part

_LOCAL_HEADER = struct.Struct("<4s22xHH")  # signature, then the lengths of the name and extras
_HEAD_BYTES = 60_000
_PACKED_CHUNK = 400_000
_SMALL_PART = 50_000_000
_PARTS_WITH_TEXTS = ("sharedstrings.xml", "content.xml")  # of an xlsx, and of an ods


def packed_bytes_of(content: bytes, part: zipfile.ZipInfo) -> memoryview:
    """A member of the zip file `content` as it is stored, which ZipFile does not offer."""
    signature, *lengths = _LOCAL_HEADER.unpack_from(content, part.header_offset)
    if signature != b"PK\x03\x04":
        raise zipfile.BadZipFile(f"{part.filename} is damaged")
    start = part.header_offset + _LOCAL_HEADER.size + sum(lengths)
    return memoryview(content)[start : start + part.compress_size]


def chunks_of(archive: zipfile.ZipFile, content: bytes, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member of `archive`, which is `content` opened. ZipFile takes twice as long to unpack."""
    if part.compress_type != zipfile.ZIP_DEFLATED:
        yield archive.read(part)
        return
    packed = packed_bytes_of(content, part)
    unpacker, left, checksum = deflate.decompressobj(-15), part.file_size, 0

    def unpack(at: int) -> bytes:
        nonlocal left, checksum
        data = unpacker.decompress(packed[at : at + _PACKED_CHUNK], left + 1) if left >= 0 else b""
        left, checksum = left - len(data), deflate.crc32(data, checksum)
        return data

    yield from deflate.in_background(unpack, range(0, len(packed), _PACKED_CHUNK))
    if left or checksum != part.CRC:
        raise zipfile.BadZipFile(f"{part.filename} is damaged")


class Archive:
    """A zip file in memory. No part unpacks to more than the size that it declares."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._parts = {
            part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()
        }

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def check_size(self, file: str) -> None:
        """Refuse a zip bomb, also one that understates a part which calamine reads at once."""
        parts = self._zip.infolist()
        size = sum(part.file_size for part in parts)
        if size > MOST_UNPACKED_BYTES or any(
            part.file_size > max(_SMALL_PART, MOST_PACKING_RATIO * part.compress_size)
            for part in parts
        ):
            raise DataError(
                f'"{file}" unpacks to {size // 10**6:,} MB. The limit is '
                f"{MOST_UNPACKED_BYTES // 10**6:,} MB, and {MOST_PACKING_RATIO} times the size of "
                "the file. Save the sheet that you need in a file of its own."
            )
        for name in self._parts:
            is_top_level = name.count("/") < 2 and name.endswith((".xml", ".bin"))
            if is_top_level or name.endswith(".rels"):
                xml = self.read(name)
                if name.endswith(_PARTS_WITH_TEXTS):
                    check_texts(f'"{file}"', len(xml), different=xml.count(b"si>") // 2)

    def size(self, name: str) -> int:
        return self._parts[name.lower()].file_size

    def head(self, name: str) -> bytes:
        with self._zip.open(self._parts[name.lower()]) as part:
            return part.read(_HEAD_BYTES)

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    def chunks(self, name: str) -> Iterator[bytes]:
        return chunks_of(self._zip, self._content, self._parts[name.lower()])

    def with_only(self, names: Iterable[str]) -> bytes:
        """An uncompressed copy with those of these parts that exist."""
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in filter(self.__contains__, dict.fromkeys(map(str.lower, names))):
                archive.writestr(self._parts[name].filename, self.read(name))
        return copy.getvalue()

    def linked(self, part: str, kind: str) -> Iterator[str]:
        return (target for _, link_kind, target in self.links(part) if link_kind == kind)

    def links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The id, kind and target of each link from a part to another that exists."""
        name = relationships_part(part)
        for link in links_in(parse(self.read(name)), part) if name in self else ():
            if link.part and link.part in self:
                yield link.id, link.kind, link.part
