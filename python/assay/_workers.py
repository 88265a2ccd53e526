"""Spreads samples over an Executor, whose workers may be threads, processes or other machines."""

import hashlib
import itertools
import os
import pickle
import platform
import threading
import time
import uuid
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

from ._arrays import is_torch_tensor
from ._assay import Model
from ._samples import Outputs, Preprocess, map_parts, run_each, snapshot

# A task lasts long beside the cost of sending it, yet is small enough to spread and to cancel.
_TASK_SECONDS = 0.1
_MOST_SAMPLES = 64
_MOST_BYTES = 16 << 20

_MODELS_KEPT = 4
_prepared: dict[bytes, Model] = {}
_preparing = threading.Lock()


class Parcel:
    """A model on its way to a worker: itself in this process, else its key and maybe its pickle."""

    def __init__(self, key: bytes, pickled: bytes | None, model: Model | None = None) -> None:
        self._key, self._pickled, self._model = key, pickled, model

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self._key, self._pickled)

    def open(self) -> Model | None:
        """None if the parcel has only a key that this process does not know."""
        if self._model is not None:
            return self._model
        with _preparing:
            model = _prepared.pop(self._key, None)
            if model is None:
                if self._pickled is None:
                    return None
                model = pickle.loads(self._pickled)
            _prepared[self._key] = model
            if len(_prepared) > _MODELS_KEPT:
                del _prepared[next(iter(_prepared))]
            return model


class Report(NamedTuple):
    worker: tuple[str, int, int]
    seconds: float
    outputs: list[Outputs] | None  # None if the worker lacks the model.


class ByValue:
    """Unpickles as its PyTorch tensor. multiprocessing would hold a file open for each of those."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (pickle.dumps(self._tensor),)


class Task:
    """Consecutive samples. Dask would search a list or a dataclass for tasks of its own."""

    def __init__(
        self, parcel: Parcel, preprocess: Preprocess | None, first_index: int, samples: list[Any]
    ) -> None:
        self.parcel, self.preprocess = parcel, preprocess
        self.first_index, self.samples = first_index, samples
        self._token = uuid.uuid4().hex

    def __getstate__(self) -> dict[str, Any]:
        samples = map_parts(lambda x: ByValue(x) if is_torch_tensor(x) else x, self.samples)
        return vars(self) | {"samples": samples}

    def __dask_tokenize__(self) -> str:
        """Spares Dask hashing the data, and keeps it from reusing an earlier task's result."""
        return self._token


def run_task(task: Task) -> Report:
    worker = (platform.node(), os.getpid(), threading.get_ident())
    model = task.parcel.open()
    if model is None:
        return Report(worker, 0, None)
    start = time.perf_counter()
    outputs = list(run_each(model, task.samples, task.preprocess, task.first_index))
    return Report(worker, time.perf_counter() - start, outputs)


class Dispatcher:
    """Keeps a few tasks in flight for each worker that it has heard from."""

    def __init__(self, executor: Executor, model: Model, preprocess: Preprocess | None) -> None:
        self._executor, self._preprocess = executor, preprocess
        pickled = pickle.dumps(model)
        key = hashlib.sha256(pickled).digest()
        self._whole_model, self._only_key = Parcel(key, pickled, model), Parcel(key, None, model)
        self._in_flight: deque[tuple[Task, Future[Report]]] = deque()
        self._workers: set[tuple[str, int, int]] = set()
        self._tasks_to_carry_model = self._window()
        self._samples_per_task = 1

    def run(self, samples: Iterator[Any]) -> Generator[Outputs, None, None]:
        """Each sample's outputs, in order."""
        taken = 0
        try:
            while True:
                while len(self._in_flight) < self._window() and (batch := self._take(samples)):
                    self._in_flight.append(self._submit(taken, batch))
                    taken += len(batch)
                if not self._in_flight:
                    return
                yield from self._finish_oldest()
        finally:
            for _, future in self._in_flight:
                future.cancel()

    def _window(self) -> int:
        return 2 * len(self._workers) + 2

    def _take(self, samples: Iterator[Any]) -> list[Any]:
        batch, size = [], 0
        for sample in itertools.islice(samples, self._samples_per_task):
            copy, copied_bytes = snapshot(sample)
            batch.append(copy)
            size += copied_bytes
            if size >= _MOST_BYTES:
                break
        return batch

    def _submit(self, first_index: int, samples: list[Any]) -> tuple[Task, Future[Report]]:
        parcel = self._whole_model if self._tasks_to_carry_model > 0 else self._only_key
        self._tasks_to_carry_model -= 1
        task = Task(parcel, self._preprocess, first_index, samples)
        return task, self._executor.submit(run_task, task)

    def _finish_oldest(self) -> list[Outputs]:
        """No outputs if it had to be sent again, with the model."""
        task, future = self._in_flight[0]
        worker, seconds, outputs = future.result()
        if outputs is None or worker not in self._workers:
            # Nothing says which worker gets a task, and more new ones may be waiting.
            self._workers.add(worker)
            self._tasks_to_carry_model = self._window()
        if outputs is None:
            self._in_flight[0] = self._submit(task.first_index, task.samples)
            return []
        self._in_flight.popleft()
        fitting = int(_TASK_SECONDS * len(outputs) / max(seconds, 1e-9))
        self._samples_per_task = max(1, min(fitting, _MOST_SAMPLES))
        return outputs
