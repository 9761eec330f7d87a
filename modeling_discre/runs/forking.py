"""Shares work between copies of this process. They start at once, and share the model's memory.

Half of a small network's time is Python's, which threads can't share out.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import pyarrow as pa
import torch

from ..models.shared.batching import MOST_WORKERS, awaited, thread_pool

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # set in each copy


def copy_count() -> int:
    """Only Linux can safely copy a process, and a pool's worker may have no children."""
    possible = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return min(torch.get_num_threads(), MOST_WORKERS) if possible else 1


def _end_with(parent: Any) -> None:
    parent.join()
    os._exit(1)


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process of the terminal
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115 - a thread that wasn't copied may hold their locks
    torch.set_num_threads(1)  # nor were OpenMP's threads copied
    pa.set_cpu_count(1)
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _run(item: Any) -> Any:
    return _work(item)


def in_copies(work: Callable[[Item], Result], items: Iterable[Item], count: int) -> Iterator[Result]:
    """`map`, by `count` workers. One is a thread of this process, which spares a copy's memory."""
    pool = ProcessPoolExecutor(count - 1, multiprocessing.get_context("fork"), _begin, (work,))
    pa.system_memory_pool().release_unused()  # or the copies would each rewrite the memory that lies free
    gc.freeze()  # a search for cycles, here or there, would touch and so copy every page

    def shared_out(thread: Executor) -> Iterator[Future[Result]]:
        """Each item goes to the side with less left to do. The first makes the copies, before the thread runs."""
        there: list[Future[Result]] = []
        here: list[Future[Result]] = []
        for item in items:
            there, here = ([future for future in side if not future.done()] for side in (there, here))
            if len(here) * (count - 1) < len(there):
                here.append(future := thread.submit(work, item))
            else:
                there.append(future := pool.submit(_run, item))
            yield future

    try:
        with thread_pool(1, 1) as thread:
            yield from map(Future.result, awaited(shared_out(thread), lambda: 2 * count))
    except BrokenProcessPool as error:
        raise ChildProcessError("A worker was killed, perhaps for want of memory. Lower --batch-size.") from error
    finally:
        gc.unfreeze()
        pool.shutdown(cancel_futures=True)
