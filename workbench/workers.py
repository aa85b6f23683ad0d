"""Doing the same work for many items: in threads, in processes on this computer, or on a Dask cluster."""

import logging
import math
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from workbench import __version__
from workbench.cores import CORES, limit_cores, one_blas_thread, own_cores, thread_pool
from workbench.errors import ContentError, FileError, UsageError, WorkbenchError
from workbench.progress import Cancelled, Progress

Work = Callable[[Any, Progress], Any]

# In seconds of audio. A process takes a few seconds to start, but then never waits for another's interpreter.
SECONDS_A_PROCESS, _SECONDS_A_CHUNK = 600, 60
_BYTES_A_PROCESS = 1_000_000_000


class Outcome(NamedTuple):
    result: Any = None
    failure: FileError | ContentError | None = None
    problems: Sequence[FileError] = ()
    notes: Sequence[str] = ()


class _Pool(NamedTuple):
    submit: Callable[[list[int]], Future[list[Outcome]]]
    width: int  # chunks under way at a time
    death: tuple[type[Exception], ...] = ()  # what a chunk raises if its worker has died


def outcomes(
    work: Work, items: Sequence[Any], seconds: float, progress: Progress, message: str, scheduler: str | None = None
) -> Iterator[tuple[int, Outcome]]:
    """Each item's number and outcome, as they come. In all it is as much work as aligning `seconds` of audio.

    `work` may run elsewhere, and more than once, so it should change nothing.
    """
    done, started = 0, dict[int, float]()
    processes = _process_count(len(items), seconds)
    opened: AbstractContextManager[_Pool]
    if scheduler:
        opened = _cluster(work, items, scheduler, progress)
    else:
        opened = _processes(work, items, processes) if processes > 1 else _threads(work, items, progress, started)
    size = math.ceil(len(items) * _SECONDS_A_CHUNK / max(seconds, 1)) if scheduler or processes > 1 else 1
    size = max(1, min(size, len(items) // (4 * CORES)))
    chunks = [list(range(first, min(first + size, len(items)))) for first in range(0, len(items), size)]

    def report() -> None:
        progress.report((done + sum(started.copy().values())) / max(1, len(items)), message)

    with opened as pool:
        suspects: list[list[int]] = []
        # What was under way when a worker died is tried again alone, so that only the culprit is lost.
        for queue, width in ((chunks, pool.width), (suspects, 1)):
            for chunk, future in _completed(pool, queue, width, report):
                try:
                    found = future.result()
                except pool.death:
                    if queue is chunks:
                        suspects += [[number] for number in chunk]
                        continue
                    found = [Outcome(failure=ContentError("stopped the process that was working on it"))]
                done += len(chunk)
                for number, outcome in zip(chunk, found, strict=True):
                    started.pop(number, None)
                    yield number, outcome
        report()


def _completed(
    pool: _Pool, chunks: list[list[int]], width: int, report: Callable[[], None]
) -> Iterator[tuple[list[int], Future[list[Outcome]]]]:
    waiting, running = iter(chunks), dict[Future[list[Outcome]], list[int]]()
    while running := running | {pool.submit(chunk): chunk for chunk in islice(waiting, width - len(running))}:
        report()
        for future in wait(running, 0.1, FIRST_COMPLETED).done:
            yield running.pop(future), future


def _attempt(work: Work, item: Any, progress: Progress) -> Outcome:
    try:
        return Outcome(work(item, progress), None, progress.problems, progress.notes)
    except FileError as error:
        return Outcome(failure=error)
    except ContentError as error:
        return Outcome(failure=ContentError(str(error)))  # a subclass might not survive the way back
    except (WorkbenchError, Cancelled):
        raise
    except Exception as error:  # one odd file must not cost the rest
        logging.getLogger(__name__).info("Unexpected error", exc_info=True)
        return Outcome(failure=ContentError(f"met an unexpected error ({type(error).__name__}: {error})"))


@contextmanager
def _threads(work: Work, items: Sequence[Any], progress: Progress, started: dict[int, float]) -> Iterator[_Pool]:
    def run(number: int) -> list[Outcome]:
        def listen(fraction: float, message: str) -> None:
            if is_over:
                raise Cancelled
            started[number] = fraction

        return [_attempt(work, items[number], progress.apart(listen))]

    pool, is_over = thread_pool(len(items)), False
    with one_blas_thread():
        try:
            yield _Pool(lambda chunk: pool.submit(run, *chunk), 2 * CORES)
        finally:
            is_over = True
            pool.shutdown(cancel_futures=True)


# Elsewhere


def _process_count(items: int, seconds: float) -> int:
    if (wanted := min(own_cores(), items, int(seconds // SECONDS_A_PROCESS))) < 2:
        return 1
    import psutil

    return min(wanted, psutil.virtual_memory().available // _BYTES_A_PROCESS)


def _packed(work: Work) -> bytes:
    import cloudpickle

    return cloudpickle.dumps(work)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Work:
    """Once for each worker, which so keeps what the work loads."""
    return pickle.loads(packed)


def _run_chunk(packed: bytes, items: list[Any], cores: int) -> list[Outcome]:
    work = _unpacked(packed)
    limit_cores(cores)
    with one_blas_thread():
        return [_attempt(work, item, Progress()) for item in items]


def _serve_only(parent: int) -> None:
    """Leave Ctrl+C to the main process, and end when it does, even if it is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _processes(work: Work, items: Sequence[Any], count: int) -> Iterator[_Pool]:
    from loky import ProcessPoolExecutor  # unlike the standard library's, it does not run the user's script again

    def start() -> Any:
        return ProcessPoolExecutor(count, initializer=_serve_only, initargs=(os.getpid(),))

    packed, pool = _packed(work), start()

    def submit(chunk: list[int]) -> Future[list[Outcome]]:
        nonlocal pool
        job = _run_chunk, packed, [items[number] for number in chunk], own_cores() // count
        try:
            return pool.submit(*job)
        except BrokenExecutor:
            pool = start()
            return pool.submit(*job)

    try:
        yield _Pool(submit, 2 * count, (BrokenExecutor,))
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(work: Work, items: Sequence[Any], address: str, progress: Progress) -> Iterator[_Pool]:
    from importlib import metadata

    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
    except ImportError as error:
        raise UsageError("A scheduler needs Dask: install the workbench with its “dask” extra.") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address} ({error}).") from error
    with client:
        while not (threads := sum(client.nthreads().values())):
            progress.report(0, "Waiting for Dask workers")
            progress.cancelled.wait(0.5)
        for worker, release in client.run(metadata.version, "speech-workbench", on_error="return").items():
            if release != __version__:
                raise WorkbenchError(f"The Dask worker at {worker} needs release {__version__} of the workbench.")
        packed, executor = _packed(work), client.get_executor(pure=False)
        try:
            yield _Pool(
                lambda chunk: executor.submit(_run_chunk, packed, [items[number] for number in chunk], 1),
                4 * threads + 16,  # with some to spare for workers that join later
                (KilledWorker,),
            )
        except (CancelledError, ClosedClientError) as error:
            raise WorkbenchError(f"The Dask scheduler at {address} has gone. The same command will resume.") from error
