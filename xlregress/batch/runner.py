"""Runs a job from start to index."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xlregress.batch.index import write_index
from xlregress.batch.job import Job
from xlregress.batch.outcome import BatchResult, Entry, Outcome, Task
from xlregress.batch.owners import groups_named
from xlregress.batch.pool import run_on_executor, run_on_processes, usable_cores
from xlregress.batch.state import STATE_FILE, State, open_state
from xlregress.batch.tasks import Plan, content_digest, look_digest, plan_job, task_digest
from xlregress.batch.work import process
from xlregress.deliver.staging import Access, clear_abandoned
from xlregress.errors import UsageError
from xlregress.remedy import Remedy
from xlregress.render.html import check_branding

if TYPE_CHECKING:
    from xlregress.batch.post import Post

# Told of each entry as it is settled, and of how many workbooks there are.
Watcher = Callable[[Entry, int], None]

_TASKS_OUT_ON_EXECUTOR = 256


def run_batch(
    job: Job,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    send: bool = False,
    dry_run: bool = False,
    watch: Watcher | None = None,
) -> BatchResult:
    """Fit every workbook that has changed, write the index and, with `send`, send the drafts.

    Without an `executor` it starts `workers` processes, by default one for each core. With one,
    whose workers must see the files at the same paths, `workers` caps the tasks out at once.
    """
    plan = plan_job(job)
    access = Access.like(task.source for task in plan.tasks)
    _check(job, plan, send, dry_run)
    entries: list[Entry] = []

    def settle(entry: Entry) -> None:
        entries.append(entry)
        if watch:
            watch(entry, len(plan.tasks))

    with open_state(plan.folder, job.name, dry_run, access) as state:
        post = _post(job, plan, state, send, dry_run) if job.mail.recipients else None
        for task, outcome, unchanged in _outcomes(plan, state, executor, workers, dry_run):
            mailings = post.handle(outcome.letters, task.folder) if post else ()
            settle(Entry(task.name, task.folder, outcome, unchanged, mailings))
        for name, problem in (plan.problems | _groups_not_found(job, entries)).items():
            settle(Entry(name, plan.folder, Outcome(problem)))
        entries.sort(key=lambda entry: entry.name.casefold())
        if dry_run:
            return BatchResult(entries, plan.folder, {})
        index = write_index(entries, plan.folder, job.name, plan.branding, access)
        if post:
            post.mark_reported()
        state.mark_told()
        for folder in {plan.folder, *(task.folder for task in plan.tasks)}:
            clear_abandoned(folder)
    return BatchResult(entries, plan.folder, index)


def _check(job: Job, plan: Plan, send: bool, dry_run: bool) -> None:
    """Refuse at once what would otherwise fail on every workbook."""
    check_branding(plan.branding)
    for recipients in job.mail.recipients:
        from xlregress.render.email.addresses import check_addresses

        check_addresses(recipients)
    if job.mail.groups and job.models and not any(spec.by for spec in job.models):
        raise UsageError('[mail.groups] needs a model with "by", to say which column holds them.')
    if send and not job.mail.recipients:
        raise UsageError(
            "There is nobody to send to. ",
            Remedy("Name a recipient", "email"),
            ", or add [mail] to a job file.",
        )
    if send and not dry_run:
        from xlregress.deliver.mail import check_settings

        check_settings()
    if "pdf" in job.output.formats:
        from xlregress.deliver.pdf import find_browser

        find_browser()


def _post(job: Job, plan: Plan, state: State, send: bool, dry_run: bool) -> "Post":
    """A job with no mail need not wait for the mail modules to load."""
    from xlregress.batch.post import Post

    ledger = partial(_ledger, job, plan, state, send, dry_run)
    return Post(ledger, sending=send, dry_run=dry_run, hold=job.mail.hold_on_warning)


def _ledger(
    job: Job, plan: Plan, state: State, send: bool, dry_run: bool, folder: Path
) -> AbstractContextManager[State]:
    """With no output folder, the index moves as the inputs named change; the drafts do not."""
    if job.output.folder is not None or folder == plan.folder:
        return nullcontext(state)
    return open_state(folder, job.name, dry_run or not (send or (folder / STATE_FILE).exists()))


def _outcomes(
    plan: Plan, state: State, executor: Executor | None, workers: int | None, dry_run: bool
) -> Iterator[tuple[Task, Outcome, bool]]:
    """Each task with its outcome, and whether that comes from an earlier run."""
    look, names, due = look_digest(plan.branding), {task.name for task in plan.tasks}, []
    for task in plan.tasks:
        last, is_current = state.last(task, task_digest(task, look, content_digest(task.source)))
        if last and is_current:
            yield task, last, True
        elif last:
            due.append(replace(task, history=last.history))
        else:
            due.append(replace(task, old_work=state.old_work(task, names)))
    work = partial(process, dry_run=dry_run)
    if executor is None:
        finished = run_on_processes(work, due, workers or usable_cores())
    else:
        finished = run_on_executor(work, due, executor, workers or _TASKS_OUT_ON_EXECUTOR)
    for task, outcome in finished:
        if outcome.error is None:
            # The file may have changed since we looked, so it is the worker's digest that counts.
            state.record(task, task_digest(task, look, outcome.content), outcome)
        yield task, outcome, False


def _groups_not_found(job: Job, entries: list[Entry]) -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in entries:
        mailed = (letter.group for letter in entry.outcome.letters if letter.group is not None)
        found |= groups_named(job.mail.groups, mailed)
    return {
        f'Group "{group}"': "[mail.groups] names an owner for it, but no such group was fitted. "
        "Check its spelling and its capitals."
        for group, owners in job.mail.groups.items()
        if owners and group not in found
    }
