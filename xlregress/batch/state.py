"""What a batch remembers between runs: the work that is done and the mail that has gone.

It is one SQLite file in the output folder, held under an exclusive lock for the whole run. Every
later release must still read versions 1 and 2, or mail would go out twice.
"""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from xlregress.batch.outcome import OldWork, Outcome, Task
from xlregress.deliver.staging import Access
from xlregress.errors import DeliveryError

STATE_FILE = ".xlregress-batch.db"
VERSION = 2

# `sending` is written before the server is called. It becomes `unknown` once a run has told the
# user that no answer was ever recorded.
Fate = Literal["sending", "sent", "unknown"]

_WORK = """CREATE TABLE work (
    job TEXT, input TEXT, digest TEXT, files TEXT, outcome TEXT, PRIMARY KEY (job, input)
);"""
_MAIL = (
    "CREATE TABLE mail (letter TEXT, recipient TEXT, fate TEXT, PRIMARY KEY (letter, recipient));"
)
# Each leads from its own version to the next. Version 1's work stays, as `work_1`, because it
# shows which inputs its messages were about.
_STEPS = (
    _WORK + _MAIL,
    f"ALTER TABLE work RENAME TO work_1; {_WORK} ALTER TABLE work ADD COLUMN is_told INTEGER;",
)
_STRONGEST_FIRST: tuple[Fate, ...] = ("sent", "sending", "unknown")


class State:
    def __init__(self, database: sqlite3.Connection, folder: Path, job: str) -> None:
        self._database, self._folder, self._job = database, folder, job

    def last(self, task: Task, digest: str) -> tuple[Outcome | None, bool]:
        """The last outcome, and whether the input, settings and files written are as they were."""
        found = self._database.execute(
            "SELECT digest, files, outcome, is_told FROM work WHERE job = ? AND input = ?",
            (self._job, task.name),
        ).fetchone()
        if not found:
            return None, False
        try:
            outcome = msgspec.json.decode(found[2], type=Outcome)
        except msgspec.DecodeError:  # from another build; the work can simply be done again
            return None, False
        is_current = found[:2] == (digest, _sizes_and_times(task, outcome))
        return outcome.repeated() if found[3] else outcome, is_current

    def mark_told(self) -> None:
        """Until an index has shown it, what an interrupted run found is still news."""
        with self._database:
            self._database.execute(
                "UPDATE work SET is_told = 1 WHERE job = ? AND NOT is_told", (self._job,)
            )

    def old_work(self, task: Task, present: Collection[str]) -> tuple[OldWork, ...]:
        """Version 1's record of this input, or of namesakes that are no longer `present`."""
        found = self._old_work.get(task.source.name, [])
        own = [old for old in found if (old.job, old.input) == (self._job, task.name)]
        return tuple(own or (o for o in found if o.input == task.name or o.input not in present))

    @cached_property
    def _old_work(self) -> dict[str, list[OldWork]]:
        by_name: dict[str, list[OldWork]] = {}
        for row in self._database.execute("SELECT job, input, digest, outcome FROM work_1"):
            old = OldWork(self._folder, *row)
            by_name.setdefault(old.input.rpartition("/")[2], []).append(old)
        return by_name

    def record(self, task: Task, digest: str, outcome: Outcome) -> None:
        text = msgspec.json.encode(outcome).decode()
        with self._database:
            self._database.execute(
                "REPLACE INTO work VALUES (?, ?, ?, ?, ?, 0)",
                (self._job, task.name, digest, _sizes_and_times(task, outcome), text),
            )

    def fate(self, keys: Sequence[str], recipient: str) -> Fate | None:
        """What is known under one of a letter's keys is recorded under them all."""
        query = "SELECT fate FROM mail WHERE letter = ? AND recipient = ?"
        rows = [self._database.execute(query, (key, recipient.lower())).fetchone() for key in keys]
        fate = next((each for each in _STRONGEST_FIRST if (each,) in rows), None)
        if fate and set(rows) != {(fate,)}:
            self.set_fate(keys, [recipient], fate)
        return fate

    def set_fate(self, keys: Sequence[str], recipients: Iterable[str], fate: Fate | None) -> None:
        """None means that the letter has certainly not gone. It is on the disk on return."""
        self._database.execute("PRAGMA synchronous = FULL")
        with self._database:
            self._database.executemany(
                "REPLACE INTO mail VALUES (?, ?, ?)",
                [(key, recipient.lower(), fate) for recipient in recipients for key in keys],
            )
        self._database.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def open_state(
    folder: Path, job: str, only_read: bool, access: Access | None = None
) -> Iterator[State]:
    """`only_read` gives a copy in memory, and so leaves the folder as it was."""
    path = folder / STATE_FILE
    try:
        if not only_read:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error.strerror) from None
    try:
        place = ":memory:" if only_read and not path.exists() else path
        with closing(sqlite3.connect(place, timeout=0)) as database:
            if access and not only_read:
                access.restrict(path)
            version = _locked(database, path)
            if not only_read:
                yield State(_migrated(database, version), folder, job)
                return
            with closing(sqlite3.connect(":memory:")) as copy:
                database.backup(copy)
                yield State(_migrated(copy, version), folder, job)
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from None


def _locked(database: sqlite3.Connection, path: Path) -> int:
    """Returns its version."""
    # With an exclusive lock the log needs no shared memory, so it also works on a network share.
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise DeliveryError(
            f'"{path}" was written by a newer xlregress (format {version}). Upgrade xlregress.'
        )
    return int(version)


def _migrated(database: sqlite3.Connection, version: int) -> sqlite3.Connection:
    if steps := "".join(_STEPS[version:]):
        database.executescript(f"BEGIN; {steps} PRAGMA user_version = {VERSION}; COMMIT;")
    return database


def _explained(error: sqlite3.DatabaseError, path: Path) -> DeliveryError:
    if error.sqlite_errorname.startswith("SQLITE_BUSY"):
        return DeliveryError(f'Another batch is writing to "{path.parent}". Wait for it to finish.')
    if error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return DeliveryError(
            f'"{path}" is damaged. It records which mail has gone: restore it from a backup, or '
            "delete it to start afresh, after which every message will be sent again."
        )
    return _unwritable(path.parent, str(error))


def _unwritable(folder: Path, cause: str | None) -> DeliveryError:
    return DeliveryError(
        f'The results cannot be written to the folder "{folder}": {cause}. Choose another folder.'
    )


def _sizes_and_times(task: Task, outcome: Outcome) -> str:
    try:
        stats = [os.lstat(task.folder / name) for name in outcome.files]
    except OSError:
        return os.urandom(8).hex()  # equal to no record
    return " ".join(f"{stat.st_size}@{stat.st_mtime_ns}" for stat in stats)
