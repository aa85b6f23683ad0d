"""Sharing the cores, and the interpreter, among threads."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_thread = threading.local()


def own_cores() -> int:
    """How many this thread may keep busy: all of them, or its share within a pool."""
    return getattr(_thread, "cores", CORES)


def limit_cores(count: int) -> None:
    _thread.cores = max(1, count)


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """Finding them is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _BlasLimit:
    """BLAS has one setting for the whole process, so the first scope to open lowers it and the last restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scopes = 0
        self._before: dict[str, tuple[Any, int]] = {}  # each library and its number of threads, by its file

    def __enter__(self) -> None:
        with self._lock:
            for library in _libraries(len(sys.modules)).select(user_api="blas").lib_controllers:
                if library.filepath not in self._before:
                    self._before[library.filepath] = library, library.num_threads
                    library.set_num_threads(1)
            self._scopes += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._scopes -= 1
            if not self._scopes:
                for library, threads in self._before.values():
                    library.set_num_threads(threads)
                self._before.clear()


_BLAS_LIMIT = _BlasLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread while the cores are busy with our own. Scopes may overlap, and end in any order."""
    with _BLAS_LIMIT:
        yield


def collect_garbage_rarely() -> None:
    """Labels come by the ten thousand and hold no cycles, and looking for some stalls every thread."""
    gc.set_threshold(200_000)


def thread_pool(jobs: int) -> ThreadPoolExecutor:
    """Whose threads divide this one's cores between them."""
    threads = max(1, min(jobs, own_cores()))
    return ThreadPoolExecutor(threads, initializer=limit_cores, initargs=(own_cores() // threads,))


def parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map over threads, in order."""
    items = list(items)
    if min(len(items), own_cores()) < 2:
        return [function(item) for item in items]
    pool = thread_pool(len(items))
    try:
        with one_blas_thread():
            return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
