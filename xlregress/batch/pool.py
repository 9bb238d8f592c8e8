"""Feeds tasks to an executor a few at a time, and outlives a worker that dies."""

import gc
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from pkgutil import resolve_name

from xlregress.batch.outcome import Outcome, Task
from xlregress.errors import UsageError
from xlregress.remedy import Remedy
from xlregress.version import __version__

Work = Callable[[Task], Outcome]
Finished = Iterator[tuple[Task, Outcome]]

_MOST_WINDOWS_WORKERS = 61
_TASKS_BEGUN = itertools.count()  # in this process
_DIED = "The worker died on this file, perhaps for lack of memory. Try it alone with xlregress fit."


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_on_executor(work: Work, tasks: Iterable[Task], executor: Executor, ahead: int) -> Finished:
    """Only `ahead` tasks are out at once, so memory does not grow with their number."""
    for task, future in _completed(work, iter(tasks), executor, ahead):
        yield task, _outcome(future)


def run_on_processes(work: Work, tasks: Iterable[Task], workers: int) -> Finished:
    """When a worker dies the pool fails every task that is out, so each is tried again alone."""
    waiting, work = deque(tasks), partial(_after_collecting, work)
    while waiting:
        suspects: list[Task] = []
        with _processes(min(workers, len(waiting))) as pool:
            feed = _until(suspects, waiting)
            for task, future in _completed(work, feed, pool, 2 * workers):
                if isinstance(future.exception(), BrokenExecutor):
                    suspects.append(task)
                else:
                    yield task, _outcome(future)
        for task in suspects:
            with _processes(1) as pool:
                yield from run_on_executor(work, [task], pool, 1)


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            Remedy("A cluster", "scheduler"), ' needs Dask. Reinstall with the "dask" extra.'
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f'No Dask scheduler answers at "{address}" ({error}). Give it as tcp://HOST:8786.'
        ) from None
    with client:
        _check_workers(client.run)
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        # A task's result depends on the file as it now is, so Dask must not reuse an earlier one.
        yield client.get_executor(pure=False)


def _check_workers(on_each: Callable[..., dict[str, object]]) -> None:
    """A Dask worker shuts down when it is sent a task that it cannot import."""
    versions = on_each(resolve_name, "xlregress.version:__version__", on_error="return")
    modules = on_each(resolve_name, "xlregress.batch.work:__name__", on_error="return")
    for worker, version in versions.items():
        if version != __version__ or isinstance(modules.get(worker), Exception):
            found = modules.get(worker) if version == __version__ else version
            raise UsageError(
                f"The Dask worker at {worker} cannot run xlregress {__version__} (it gave: "
                f"{found}). Install this version on the scheduler and on every worker."
            )


def _until(suspects: list[Task], waiting: deque[Task]) -> Iterator[Task]:
    while waiting and not suspects:
        yield waiting.popleft()


def _completed(
    work: Work, tasks: Iterator[Task], executor: Executor, ahead: int
) -> Iterator[tuple[Task, Future[Outcome]]]:
    out: dict[Future[Outcome], Task] = {}
    try:
        while True:
            out |= {
                _submit(executor, work, task): task
                for task in itertools.islice(tasks, ahead - len(out))
            }
            if not out:
                return
            for future in wait(out, return_when=FIRST_COMPLETED).done:
                yield out.pop(future), future
    finally:
        for future in out:
            future.cancel()


def _submit(executor: Executor, work: Work, task: Task) -> Future[Outcome]:
    try:
        return executor.submit(work, task)
    except Exception as error:  # a broken pool, or a cluster that has gone
        failed: Future[Outcome] = Future()
        failed.set_exception(error)
        return failed


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except BrokenExecutor:
        return Outcome(_DIED)
    except Exception as error:  # each kind of executor has its own errors
        return Outcome(f"The worker failed on this file: {type(error).__name__}: {error}")


def _processes(count: int) -> ProcessPoolExecutor:
    # A fork shares the imports already made, but is safe only on Linux and with no other thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    most = _MOST_WINDOWS_WORKERS if sys.platform == "win32" else count
    return ProcessPoolExecutor(min(count, most), context, initializer=_start_worker)


def _start_worker() -> None:
    # Ctrl+C reaches the whole group; the parent alone answers it, and files in hand are finished.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    gc.disable()
    gc.freeze()


def _after_collecting(work: Work, task: Task) -> Outcome:
    """One search for cycles between workbooks costs far less than many while they are fitted."""
    gc.collect()
    if next(_TASKS_BEGUN) == 1:
        gc.freeze()  # what the first one loaded stays, and need not be searched again
    return work(task)


def _leave_with_parent() -> None:
    """Left to itself, a worker whose parent was killed would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
