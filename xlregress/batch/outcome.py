"""What a worker is asked to do with one workbook, what it reports back, and how a run ends."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from xlregress.deliver.kinds import FileKind, file_kinds
from xlregress.deliver.outputs import fate_of_earlier
from xlregress.remedy import Message, worded
from xlregress.saved import Run
from xlregress.spec import Branding, Spec

Status = Literal["draft", "held", "would send", "sent", "sent before", "unknown", "failed"]


class History(Struct, frozen=True):
    """What the batch keeps of one model, to say next time what changed."""

    data: str | None  # a digest of its cells
    run: Run
    earlier: Run | None  # the last run on other data


class OldWork(Struct, frozen=True):
    """A record that the first release left in the state in `folder`."""

    folder: Path
    job: str
    input: str
    digest: str
    outcome: str


class Task(Struct, frozen=True):
    name: str  # the input's path below the folder that all inputs share, with forward slashes
    source: Path
    folder: Path
    stem: str
    models: tuple[Spec, ...] = ()  # none for the workbook's saved ones
    formats: tuple[FileKind, ...] = file_kinds()
    brief: bool = False
    branding: Branding = field(default_factory=Branding)
    to: tuple[str, ...] = ()
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    with_rows: bool = False
    job: str = ""  # the name of the job file, if there is one
    history: dict[str, History] = {}
    old_work: tuple[OldWork, ...] = ()


class Estimate(Struct, frozen=True):
    name: str
    estimate: float | None
    lower: float | None
    upper: float | None
    p: float | None
    standardized: float | None = None


class ForecastTotal(Struct, frozen=True):
    first: str  # the names of its periods
    last: str
    predicted: float
    lower: float
    upper: float
    change: float | None  # on a year before
    is_average: bool = False  # where periods do not add up
    is_percent: bool = False


class Fitted(Struct, frozen=True):
    """One model, or one group's share of it."""

    model: int  # its place among the workbook's models, from 1
    target: str
    family: str
    group: str | None
    n: int
    fit: dict[str, float | None]
    terms: list[Estimate]
    baselines: dict[str, str]
    warnings: list[str]
    report: str  # the name of the file to open
    forecast: ForecastTotal | None = None


class Letter(Struct, frozen=True):
    """An email draft. It is a repeat if a message with any of its `keys` has gone."""

    draft: str
    keys: tuple[str, ...]
    to: tuple[str, ...]
    group: str | None
    warned: bool


class Outcome(Struct, frozen=True):
    """Files are given by name alone; they lie in the task's folder."""

    error: Message | None = None
    content: str = ""  # a digest of the bytes that were fitted
    files: list[str] = []
    replaced: list[str] = []
    removed: list[str] = []
    models: list[Fitted] = []
    letters: list[Letter] = []
    message: str = ""  # why the results are not in a copy of the workbook, if they are not
    changed: bool | None = None  # since the batch's last run; None if there was none
    changes: list[str] = []
    history: dict[str, History] = {}

    @property
    def notes(self) -> list[str]:
        removed = fate_of_earlier((), self.removed)
        return [note for note in (self.message, *self.changes, *removed) if note]

    def repeated(self) -> "Outcome":
        """For a run that found nothing to do, and so has no news."""
        return replace(self, replaced=[], removed=[], changed=False, changes=[])


class Mailing(Struct, frozen=True):
    """What became of one draft, for some or all of its recipients."""

    draft: Path
    to: tuple[str, ...]
    status: Status
    detail: str = ""
    is_problem: bool = False


class Entry(Struct, frozen=True):
    """One workbook's part in a run, or one thing that the job named and that was not there."""

    name: str
    folder: Path
    outcome: Outcome
    unchanged: bool = False
    mailings: tuple[Mailing, ...] = ()

    @property
    def problems(self) -> list[str]:
        errors = [worded(self.outcome.error)] if self.outcome.error else []
        return errors + [mailing.detail for mailing in self.mailings if mailing.is_problem]


class BatchResult(Struct, frozen=True):
    entries: list[Entry]
    folder: Path  # of the index
    index: dict[str, Path]  # by suffix; empty after a dry run

    @property
    def ok(self) -> bool:
        return not any(entry.problems for entry in self.entries)
