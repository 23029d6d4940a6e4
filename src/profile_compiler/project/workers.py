"""Work on many things at once: on every core, when there is enough of it to pay for starting them."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from profile_compiler.diagnostics import OutsideError

S = TypeVar("S")
T = TypeVar("T")
_FILES_WORTH_A_POOL = 1000
# In a worker, the work to do. It arrives by fork, so nothing is read twice or pickled.
_inherited: list[Callable[[int], Any]] = []


@contextmanager
def collector_paused() -> Iterator[None]:
    """Compiling makes many objects and almost no cycles."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def core_count(file_count: int) -> int:
    is_worth_it = sys.platform == "linux" and file_count >= _FILES_WORTH_A_POOL
    return len(os.sched_getaffinity(0)) if is_worth_it else 1


def map_agents(work: Callable[[S], T], items: Sequence[S], file_count: int) -> Iterator[T]:
    """The results, in the order of `items`."""
    workers = min(core_count(file_count), len(items))
    if workers < 2:
        yield from map(work, items)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(
        workers, get_context("fork"), _start_worker, (lambda index: work(items[index]),)
    )
    try:
        yield from pool.map(_work, range(len(items)))
    except BrokenProcessPool:
        raise OutsideError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any]) -> None:
    from threading import Thread

    _inherited.append(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would otherwise wait for ever on a parent that was killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(index: int) -> Any:
    return _inherited[0](index)
