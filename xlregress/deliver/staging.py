"""Hidden files in which outputs wait until all are whole, and who may read them."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Self

from msgspec import Struct

from xlregress.deliver.stamp import Chunk

if sys.platform != "win32":
    import fcntl

# A run holds PREFIX<id>.tmp open while it writes PREFIX<id>.1.tmp, PREFIX<id>.2.tmp and so on.
_PREFIX, _SUFFIX = ".xlregress-", ".tmp"
_OWNER = 0o600


class Access(Struct, frozen=True):
    """The most that a file may allow. The user's umask can narrow it further."""

    mode: int = 0o666
    group: int | None = None  # the only one that may have more rights than everyone

    @classmethod
    def like(cls, inputs: Iterable[Path]) -> Self:
        """Nobody may read the file who may not read all of these."""
        mode, groups = 0o666, set()
        for path in inputs:
            with suppress(OSError):
                found = path.stat()
                # A read-only input does not make results that a colleague cannot replace.
                readers = found.st_mode & 0o044
                mode &= _OWNER | readers | readers >> 1
                groups.add(found.st_gid)
        if len(groups) > 1:
            return cls(_without_group(mode))
        return cls(mode, groups.pop() if groups and mode != _without_group(mode) else None)

    def restrict(self, path: Path) -> None:
        """Memory sticks and some shares have no modes, and Windows keeps rights in the folder."""
        if sys.platform == "win32":
            return
        with suppress(OSError):
            found = path.stat()
            mode = stat.S_IMODE(found.st_mode) & self.mode
            if self.group not in (None, found.st_gid):
                try:
                    os.chown(path, -1, self.group)
                except OSError:
                    mode = _without_group(mode)
            path.chmod(mode)


def _without_group(mode: int) -> int:
    return mode & (0o707 | (mode & 0o007) << 3)


class Stage:
    def __init__(self, claim: Path, access: Access) -> None:
        self._claim, self._access, self._numbers = claim, access, count(1)
        self.files: list[Path] = []

    def write(self, pieces: Iterable[Chunk]) -> Path:
        path = self._claim.with_suffix(f".{next(self._numbers)}{_SUFFIX}")
        self.files.append(path)
        with open(path, "xb", opener=partial(os.open, mode=self._access.mode)) as file:
            self._access.restrict(path)
            file.writelines(pieces)
        return path


@contextmanager
def staging(folder: Path, access: Access) -> Iterator[Stage]:
    """Whatever has not been moved away by the end is removed."""
    claim, handle = _claimed(folder)
    stage = Stage(claim, access)
    try:
        yield stage
    finally:
        _remove(stage.files)
        os.close(handle)
        _remove([claim])


def clear_abandoned(folder: Path) -> None:
    """Remove the hidden files of runs that were killed. Those of a run under way stay."""
    found = []
    with suppress(OSError):  # the write that follows explains a bad folder
        found = list(folder.glob(f"{_PREFIX}*{_SUFFIX}"))
    for path in found:
        run = path.name.removeprefix(_PREFIX).partition(".")[0]
        with suppress(OSError):
            _release(folder / f"{_PREFIX}{run}{_SUFFIX}")
            path.unlink()


def _claimed(folder: Path) -> tuple[Path, int]:
    """A file that the system holds for us until we close it or die."""
    while True:
        claim = folder / f"{_PREFIX}{os.urandom(8).hex()}{_SUFFIX}"
        handle = os.open(claim, os.O_CREAT | os.O_EXCL | os.O_WRONLY, _OWNER)
        if sys.platform != "win32":
            with suppress(OSError):  # where nothing can be locked, nothing is cleared either
                fcntl.flock(handle, fcntl.LOCK_EX)
        if claim.exists():  # another run may have cleared it before it was locked
            return claim, handle
        os.close(handle)


def _release(claim: Path) -> None:
    """Raises OSError while its run is alive. Windows deletes no file that is open."""
    with suppress(FileNotFoundError):
        if sys.platform == "win32":
            claim.unlink()
            return
        with claim.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            claim.unlink()


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
