"""What the page can ask for, and the table that is kept between its requests."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Annotated

from msgspec import Meta, Struct, field, structs

from xlregress.addin.host import Host
from xlregress.addin.panel.advice import Adviser
from xlregress.addin.panel.choices import Choices, fitted_to, target_among, without_model
from xlregress.addin.panel.place import Places, is_one_cell, places_in, settled, to_find
from xlregress.addin.panel.preview import Preview, failed_preview, preview_of
from xlregress.addin.panel.sketch import Sketch, profiles_of, sketch_of
from xlregress.addin.panel.specs import model_spec, terms_of, written
from xlregress.api import Result, run_on
from xlregress.batch.jobfile import job_text
from xlregress.data.tables.finder import find_table
from xlregress.data.tables.table import DataTable
from xlregress.deliver.outputs import safe_name
from xlregress.errors import DataError, XlregressError
from xlregress.following import following
from xlregress.remedy import Message, worded
from xlregress.spec import Spec
from xlregress.terms import Headers


class Request(Struct):
    choices: Choices = field(default_factory=Choices)
    width: Annotated[int, Meta(ge=240, le=600)] = 560  # of the chart


class Answer(Struct, omit_defaults=True):
    """The page keeps whatever an answer leaves out."""

    places: Places | None = None
    choices: Choices | None = None
    sketch: Sketch | None = None
    preview: Preview | None = None
    unread: bool = False  # the range gave no table
    done: str = ""
    failure: str = ""  # of a button; a model that cannot be fitted says so in its preview
    model: str = ""
    job: tuple[str, str] | None = None  # a file's name and text


class Session:
    """Each step adds to an Answer, so that a failure keeps what the steps before it found."""

    def __init__(self, host: Host, start: Spec) -> None:
        self._host = host
        self._choices = Choices(sheet=start.sheet, range=start.range, target=start.y)
        self._width = 0
        self._table: DataTable | None = None
        self._table_place: tuple[object, ...] = ()
        self._lock = threading.Lock()

    def answer(self, action: str, request: Request) -> Answer:
        answer = Answer()
        with self._lock:
            self._width = request.width
            if action != "open":  # a page that was reloaded goes on from where it was
                self._choices = request.choices
            try:
                for step in ACTIONS[action]:
                    step(self, answer)
            except Exception as error:
                message = _message(error)
                if self._table is None or self._table_place != self._place():
                    answer.preview = failed_preview(message, self._adviser())
                    answer.choices, answer.unread = self._choices, True
                else:
                    answer.failure = "Nothing was written. " * (action == "write")
                    answer.failure += worded(message)
        return answer

    def _adviser(self) -> Adviser:
        return Adviser(self._choices, self._table.headers if self._table else Headers((), ""))

    def _select(self, answer: Answer) -> None:
        selection = self._host.selection()
        self._choices = structs.replace(self._choices, sheet=selection.sheet, range=selection.range)

    def _open(self, answer: Answer) -> None:
        """A cell that is in no table, as on a sheet of results, says nothing of what is wanted."""
        start = self._choices
        if self._table is None and is_one_cell(start.range):
            for sheet, cells in ((start.sheet, start.range), (start.sheet, None), (None, None)):
                self._choices = structs.replace(start, sheet=sheet, range=cells)
                with suppress(DataError):
                    self._read(answer)
                    return
            self._choices = start
        self._read(answer)

    def _read(self, answer: Answer) -> DataTable:
        source = self._host.source()
        answer.places = places_in(source, self._host)
        self._table = table = find_table(source, to_find(self._choices, source))
        self._choices = settled(self._choices, table)
        self._table_place = self._place()
        return table

    def _place(self) -> tuple[object, ...]:
        return self._choices.sheet, self._choices.range, self._choices.header

    def _kept_table(self, answer: Answer) -> DataTable:
        """A second tab may have moved to another range since this one read its own."""
        if self._table is None or self._table_place != self._place():
            return self._read(answer)
        return self._table

    def _preselect(self, answer: Answer) -> None:
        table, choices = self._kept_table(answer), self._choices
        if choices.picks and not any(pick.name in table.headings for pick in choices.picks):
            choices = without_model(choices)
        wanted = table.headers.find(choices.target) or ""
        target = target_among(profiles_of(table, structs.replace(choices, target="")), wanted)
        logged = choices.log_target and bool(wanted)
        choices = structs.replace(choices, target=target, log_target=logged)
        answer.choices = self._choices = fitted_to(choices, profiles_of(table, choices))

    def _insist(self, answer: Answer) -> None:
        """What is written is the model that was previewed, or nothing."""
        table, choices = self._kept_table(answer), self._choices
        used = (choices.target, *choices.predictors, choices.by, choices.weights, choices.cluster)
        gone = [name for name in used if name and name not in table.headings]
        known = {pick.name for pick in choices.picks}
        self._preselect(answer)
        for pick in self._choices.picks:
            pick.ticked &= pick.name in known
        self._sketch(answer)
        self._preview(answer)
        changed = [
            name
            for name, pick in choices.predictors.items()
            if self._choices.predictors.get(name) != pick
        ]
        if gone or changed:
            raise DataError(
                f'The column "{[*gone, *changed][0]}" has changed since the preview. '
                "Check the model as it is now, then write again."
            )

    def _sketch(self, answer: Answer) -> None:
        table = self._kept_table(answer)
        answer.sketch = sketch_of(table, profiles_of(table, self._choices))

    def _fit(self, answer: Answer) -> Result:
        table = self._kept_table(answer)
        return run_on(table, model_spec(self._choices, table))

    def _preview(self, answer: Answer) -> None:
        self._kept_table(answer)
        try:
            answer.preview = preview_of(self._fit(answer), self._adviser(), self._width)
        except Exception as error:
            answer.preview = failed_preview(_message(error), self._adviser())

    def _write(self, answer: Answer) -> None:
        answer.done = self._host.write(self._fit(answer))

    def _name_model(self, answer: Answer) -> None:
        headers = self._kept_table(answer).headers
        answer.model = written(terms_of(self._choices, headers), headers)

    def _export(self, answer: Answer) -> None:
        result = self._fit(answer)
        path, name = result.table.source.path, self._host.name
        spec = following(result.spec, result.table, result.dataset)
        file = f"{safe_name(PurePath(name).stem)}.toml"
        answer.job = file, job_text([spec], [path.absolute() if path else name])
        where = "" if path else f' Save "{name}", and put the job file in the same folder.'
        answer.done = f'The job file is in your downloads.{where} To run it: xlregress run "{file}"'


def _message(error: Exception) -> Message:
    if isinstance(error, XlregressError):
        return error.message
    return (
        f"xlregress stopped unexpectedly ({type(error).__name__}: {error}). Your cells are as "
        "they were. Undo the last change, or open the panel again."
    )


_SHOW = (Session._preselect, Session._sketch, Session._preview)
ACTIONS: dict[str, tuple[Callable[[Session, Answer], object], ...]] = {
    "open": (Session._open, *_SHOW),
    "read": (Session._read, *_SHOW),
    "selection": (Session._select, Session._read, *_SHOW),
    "sketch": _SHOW,
    "preview": (Session._preview,),
    "write": (Session._read, Session._insist, Session._write),
    "model": (Session._name_model,),
    "job": (Session._export,),
}
