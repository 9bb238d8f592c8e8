"""Zip members kept in their compressed form, so that copying one costs no more than its bytes."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from msgspec import Struct

from xlregress.sources.workbook import deflate
from xlregress.sources.workbook.archive import packed_bytes_of

_SIZES_FOLLOW_DATA = 0x08
_BATCH_BYTES = 1 << 21


class Member(Struct, frozen=True):
    info: ZipInfo
    compressed: Sequence[bytes | memoryview]


def copied(content: bytes, original: ZipInfo) -> Member:
    info = copy.copy(original)
    info.flag_bits &= ~_SIZES_FOLLOW_DATA
    info.extra = b""
    return Member(info, [packed_bytes_of(content, original)])


def deflated(name: str, chunks: Iterable[bytes]) -> Member:
    info = ZipInfo(name)
    info.compress_type, info.CRC = ZIP_DEFLATED, 0
    compressor = deflate.compressobj(1, wbits=-15)

    def compress(batch: bytes) -> bytes:
        info.CRC = deflate.crc32(batch, info.CRC)
        info.file_size += len(batch)
        return compressor.compress(batch)

    made = deflate.in_background(compress, _batches(chunks))
    # Copied on this thread, they fill the memory that the fit has freed.
    pieces = [memoryview(piece).tobytes() for piece in made]
    pieces.append(compressor.flush())
    info.compress_size = sum(map(len, pieces))
    return Member(info, pieces)


def _batches(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held, size = [], 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size >= _BATCH_BYTES:
            yield b"".join(held)
            held, size = [], 0
    yield b"".join(held)


def zipped(members: Iterable[Member]) -> list[bytes | memoryview]:
    """The file in pieces. ZipFile cannot be given compressed data, so it writes the directory."""
    file = _Pieces()
    with ZipFile(file, "w") as archive:
        for member in members:
            member.info.header_offset = file.tell()
            for piece in (member.info.FileHeader(), *member.compressed):
                file.write(piece)
            archive.filelist.append(member.info)
        archive.start_dir = file.tell()
    return file.pieces


class _Pieces:
    """A file that keeps what it is given, and copies none of it."""

    def __init__(self) -> None:
        self.pieces: list[bytes | memoryview] = []
        self._size = 0

    def write(self, piece: bytes | memoryview) -> int:
        self.pieces.append(piece)
        self._size += len(piece)
        return len(piece)

    def tell(self) -> int:
        return self._size

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass
