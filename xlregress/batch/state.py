"""What a batch remembers between runs: the work that is done and the mail that has gone.

It is one SQLite file in the output folder, held under an exclusive lock for the whole run. Every
later release must still read version 1, or mail would go out twice.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from xlregress.batch.outcome import Outcome, Task
from xlregress.errors import DeliveryError

STATE_FILE = ".xlregress-batch.db"
VERSION = 1

# `sending` is written before the server is called. It becomes `unknown` once a run has told the
# user that no answer was ever recorded.
Fate = Literal["sending", "sent", "unknown"]

_SCHEMA = f"""
BEGIN;
CREATE TABLE work (
    job TEXT, input TEXT, digest TEXT, files TEXT, outcome TEXT, PRIMARY KEY (job, input)
);
CREATE TABLE mail (letter TEXT, recipient TEXT, fate TEXT, PRIMARY KEY (letter, recipient));
PRAGMA user_version = {VERSION};
COMMIT;
"""


class State:
    def __init__(self, database: sqlite3.Connection, job: str) -> None:
        self._database, self._job = database, job

    def finished(self, task: Task, digest: str) -> Outcome | None:
        """The earlier outcome, if the input, the settings and the files written are unchanged."""
        found = self._database.execute(
            "SELECT files, outcome FROM work WHERE job = ? AND input = ? AND digest = ?",
            (self._job, task.name, digest),
        ).fetchone()
        if not found:
            return None
        try:
            outcome = msgspec.json.decode(found[1], type=Outcome)
        except msgspec.DecodeError:  # from another build; the work can simply be done again
            return None
        return outcome if found[0] == _sizes_and_times(task, outcome) else None

    def record(self, task: Task, digest: str, outcome: Outcome) -> None:
        text = msgspec.json.encode(outcome).decode()
        with self._database:
            self._database.execute(
                "REPLACE INTO work VALUES (?, ?, ?, ?, ?)",
                (self._job, task.name, digest, _sizes_and_times(task, outcome), text),
            )

    def fate(self, letter: str, recipient: str) -> Fate | None:
        found = self._database.execute(
            "SELECT fate FROM mail WHERE letter = ? AND recipient = ?", (letter, recipient.lower())
        ).fetchone()
        return found[0] if found else None

    def set_fate(self, letter: str, recipients: Iterable[str], fate: Fate | None) -> None:
        """None means that the letter has certainly not gone. It is on the disk on return."""
        self._database.execute("PRAGMA synchronous = FULL")
        with self._database:
            self._database.executemany(
                "REPLACE INTO mail VALUES (?, ?, ?)",
                [(letter, recipient.lower(), fate) for recipient in recipients],
            )
        self._database.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def open_state(folder: Path, job: str, only_read: bool) -> Iterator[State]:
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
            _prepare(database, path)
            if not only_read:
                yield State(database, job)
                return
            with closing(sqlite3.connect(":memory:")) as copy:
                database.backup(copy)
                yield State(copy, job)
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from None


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    # With an exclusive lock the log needs no shared memory, so it also works on a network share.
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise DeliveryError(
            f'"{path}" was written by a newer xlregress (format {version}). Upgrade xlregress.'
        )
    if version == 0:
        database.executescript(_SCHEMA)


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
