"""Sorts texts into batches of like length, and shares the work between threads."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from math import ceil
from typing import Any, TypeVar

import numpy as np
import torch

from .documents import Document, Text

BATCH_TOKENS = 16384  # padded tokens in a batch
GROUP_CHARACTERS = 32768  # segmented at a time
_LEAST_CHARACTERS = 4096  # below this, a thread costs more than it saves
_LONG_TEXT = 20_000  # characters
MOST_WORKERS = 4  # the Python part of the work runs on one core, however many threads there are

Item = TypeVar("Item")
Result = TypeVar("Result")
Pending = TypeVar("Pending")


def text_size(text: Text) -> int:
    return 1 + (len(text) if isinstance(text, str) else sum(map(len, text)))


def worker_count(texts: Sequence[Text]) -> int:
    """A long text takes much memory, so those are worked on one at a time."""
    return 1 if max(map(text_size, texts)) > _LONG_TEXT else min(torch.get_num_threads(), MOST_WORKERS)


def like_texts(texts: Sequence[Text]) -> list[list[int]]:
    """Indices of texts of like length, in groups of about equal size that share out evenly between workers.

    The groups are the same for any number of threads, and so is the rounding in the results.
    """
    if len(texts) == 1:
        return [[0]]
    sizes = np.array([text_size(text) for text in texts])
    order, total = np.argsort(-sizes, kind="stable"), int(sizes.sum())
    if (count := ceil(total / _LEAST_CHARACTERS)) > 2:
        count = MOST_WORKERS * ceil(total / (MOST_WORKERS * GROUP_CHARACTERS))
    numbers = (np.cumsum(sizes[order]) - sizes[order]) * count // total
    return [group.tolist() for group in np.split(order, np.flatnonzero(np.diff(numbers)) + 1)]


def batches(documents: Sequence[Document], most_texts: int | None) -> Iterator[list[int]]:
    """Indices of documents of like length."""
    batch: list[int] = []
    for index in sorted(range(len(documents)), key=lambda i: documents[i].length):
        if batch and (len(batch) == most_texts or (len(batch) + 1) * documents[index].length > BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records hold no cycles, but their number sets off Python's search for those, which stops every thread."""
    if not gc.isenabled():  # by the user, or by another call, which will start it again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def awaited(futures: Iterable[Pending], most: Callable[[], int]) -> Iterator[Pending]:
    """Each future in turn, once it is done or more than `most` are waiting, which bounds the memory.

    What `futures` raises comes after those before it, so that no result is lost.
    """
    waiting: deque[Any] = deque()
    try:
        for future in futures:
            waiting.append(future)
            while waiting and (waiting[0].done() or len(waiting) > most()):
                yield waiting.popleft()
    except Exception:
        yield from waiting
        raise
    yield from waiting


def _take_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call into PyTorch resets its count, so that comes first
    torch.set_num_threads(count)


@contextmanager
def thread_pool(workers: int, threads_each: int) -> Iterator[ThreadPoolExecutor]:
    """Each of its workers gives PyTorch that many threads."""
    threads, pool = torch.get_num_threads(), ThreadPoolExecutor(workers, "discre", _take_threads, (threads_each,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # the last count that was set is also the default of later threads


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    """`map`, with PyTorch's threads split between the workers. A small LSTM gains little from threads of its own."""
    if (workers := min(workers, len(items))) < 2:
        yield from map(work, items)
        return
    with thread_pool(workers, torch.get_num_threads() // workers) as pool:
        yield from map(Future.result, awaited((pool.submit(work, item) for item in items), lambda: 2 * workers))
