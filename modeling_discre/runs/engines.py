"""Where batches are worked on: on this machine's cores, or on a Dask cluster. Both give pieces in input order."""

import functools
import logging
import os
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

import modeling_discre

from ..formats.posts import Posts
from ..models.shared.batching import awaited
from ..models.shared.pipeline import DiscourseRelationsPipeline
from .forking import copy_count, in_copies
from .job import Job, ModelFacts, Piece, describe_model, work
from .options import is_slow

_CONNECT_SECONDS = 15
# Ctrl-C reaches every process of the terminal. The command stops its workers itself, without their tracebacks.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
_NO_BARS = {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
_WORKER_LOCK = threading.Lock()  # a worker's threads share one model


class LocalEngine:
    def __init__(self, job: Job, model: Any, device: str | None, dtype: str = "auto", live: bool = False) -> None:
        """A `live` input may fall silent, so each of its batches is finished before the next is asked for."""
        loaded = hasattr(model, "embed_relations")
        self.job, self.parser = job, model if loaded else modeling_discre.load_parser(model, device, dtype)
        self.facts = describe_model(self.parser, job, None if loaded else model)
        ours = isinstance(self.parser, DiscourseRelationsPipeline) and self.parser.device.type == "cpu"
        self.copies = copy_count() if ours and not live and not is_slow(self.parser) else 1

    def map(self, batches: Iterable[Posts]) -> Iterator[Piece]:
        """The first batch is worked on here: it may be the only one, and it makes ready what copies will share."""
        batches, one = iter(batches), functools.partial(work, self.parser, self.job, self.facts)
        yield from map(one, islice(batches, 1))
        yield from in_copies(one, batches, self.copies) if self.copies > 1 else map(one, batches)


@functools.lru_cache(maxsize=1)
def _worker_engine(run: str, job: Job, model: str | None, device: str | None, dtype: str) -> LocalEngine:
    """`run` is in the key because a cluster may outlive a checkpoint's files."""
    return LocalEngine(job, model, device, dtype)


def _describe_on_worker(setup: tuple) -> ModelFacts:
    with _WORKER_LOCK:
        return _worker_engine(*setup).facts


def _work_on_worker(setup: tuple, facts: ModelFacts, posts: Posts) -> Piece:
    with _WORKER_LOCK:
        engine = _worker_engine(*setup)
        if engine.facts != facts:
            raise ValueError("The workers have different checkpoints. Install the same version and model on each.")
        return work(engine.parser, engine.job, facts, posts)


class DaskEngine:
    """Sends batches to the workers and takes their bytes back, so the workers need no access to input or output."""

    def __init__(
        self,
        job: Job,
        model: Any,
        device: str | None,
        workers: int | None,
        scheduler: str | None,
        stack: ExitStack,
        dtype: str = "auto",
    ) -> None:
        try:
            import distributed
        except ImportError:
            raise ValueError(
                '--workers and --scheduler need Dask. In the project\'s folder, run: pip install ".[dask]"'
            ) from None
        if model is not None and not isinstance(model, str | os.PathLike):
            raise ValueError("Workers load the model themselves: give its folder or Hub id, not a loaded parser.")
        if model is not None and Path(model, "config.json").expanduser().is_file():
            model = str(Path(model).expanduser().resolve())  # a bundled model's name is left for each worker to find
        if scheduler is None:
            if model not in (None, "fast", "discre"):
                modeling_discre.load_parser(model)  # so that any download happens here, once, under a progress bar
            cluster = distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health routes would take port 8787
                silence_logs=logging.CRITICAL,
                preload=[_IGNORE_CTRL_C],
                env=_NO_BARS,
            )
            target = {"address": stack.enter_context(cluster)}
        else:
            target = {"scheduler_file" if scheduler.endswith(".json") else "address": scheduler}
            if "scheduler_file" in target and not os.path.isfile(scheduler):
                raise FileNotFoundError(f"There is no scheduler file {scheduler}. Start `dask scheduler` first.")
        try:
            client = distributed.Client(**target, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ConnectionError(
                f"Cannot reach a Dask scheduler at {scheduler} ({error}). Check that it is running there."
            ) from error
        self.client = stack.enter_context(client)
        self.setup = (uuid.uuid4().hex, job, model and os.fspath(model), device, dtype)
        self.facts: ModelFacts = self._result(self.client.submit(_describe_on_worker, self.setup, pure=False))

    def _result(self, future: Any) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker as error:
            raise ChildProcessError(
                "One batch killed every worker that took it. Give the workers more memory, or lower --batch-size."
            ) from error
        except CancelledError as error:
            raise ConnectionError("The Dask scheduler went away. Start it again.") from error
        except ModuleNotFoundError as error:
            raise ValueError(f"A worker lacks a package ({error}). Install this project on every worker.") from error

    def map(self, batches: Iterable[Posts]) -> Iterator[Piece]:
        futures = (self.client.submit(_work_on_worker, self.setup, self.facts, posts, pure=False) for posts in batches)
        # Two batches a worker keep each one busy. Workers may come and go.
        return map(self._result, awaited(futures, lambda: 2 * max(len(self.client.nthreads()), 1)))
