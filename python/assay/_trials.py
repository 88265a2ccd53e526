"""Calls the user's function in child processes, so that a crash or a hang ends only one case.

The children are forked. So the function may be a lambda or come from a notebook, and they can be
started from a worker of Dask, which multiprocessing refuses.
"""

import faulthandler
import math
import os
import signal
import sys
import threading
import time
import traceback
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_array

Arrays = list[NDArray[Any]]
Implementation = Callable[[bytes, Arrays], Any]
Job = tuple[bytes, Arrays]

_TASKS_IN_A_BATCH = 32
_LEAST_JOBS_IN_A_TASK = 8
_POLL_SECONDS = 0.1

# A child of another thread must not inherit the end of a pipe that only this one's child writes to.
_forking = threading.Lock()


class Outcome(NamedTuple):
    kind: str
    symptom: str = ""
    detail: str = ""
    message: str = ""
    outputs: Sequence[NDArray[Any]] = ()
    seconds: float = 0


def _call(run: Implementation, model: bytes, inputs: Arrays) -> Outcome:
    copies = [array.copy() for array in inputs]
    try:
        result = run(model, list(copies))
        results = result if isinstance(result, list | tuple) else [result]
        outputs = [as_array(output) for output in results]
    except Exception as error:
        return Outcome(
            "refused", f"raises {type(error).__name__}", traceback.format_exc(), str(error)
        )
    if any(output.dtype.hasobject for output in outputs):
        return Outcome(
            "wrong", "an output that is no array of numbers", f"it returns {result!r:.200}"
        )
    is_intact = all(a.tobytes() == b.tobytes() for a, b in zip(inputs, copies, strict=True))
    outputs = [np.array(output) for output in outputs]
    return Outcome(
        "none" if is_intact else "overrun",
        "" if is_intact else "changes the input",
        outputs=outputs,
    )


def _serve(run: Implementation, connection: Connection) -> NoReturn:
    status = 0
    try:
        os.setpgid(0, 0)  # Ctrl-C is for the parent, and a kill reaches what the function starts.
        faulthandler.disable()
        while True:
            job = connection.recv()
            start = time.perf_counter()
            outcome = _call(run, *job)
            sys.stdout.flush()
            connection.send(outcome._replace(seconds=time.perf_counter() - start))
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else 1
    finally:
        os._exit(status)


class _Child:
    def __init__(self, run: Implementation) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        with _forking, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
            self.connection, theirs = Pipe()
            self._id = os.fork()
            if self._id == 0:
                self.connection.close()
                _serve(run, theirs)
            theirs.close()
        self.job = 0
        self.deadline = math.inf

    def has_ended(self) -> bool:
        return os.waitid(os.P_PID, self._id, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def end(self) -> str:
        """Kills it, unless it has ended, and says how it did."""
        os.kill(self._id, signal.SIGKILL)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._id, signal.SIGKILL)
        self.connection.close()
        code = os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1])
        if code >= 0:
            return f"ends with status {code}"
        return f"ends with signal {-code} ({signal.strsignal(-code)})"


class Children:
    """So many at a time. They live from batch to batch."""

    def __init__(self, run: Implementation, count: int) -> None:
        self._run, self._count = run, count
        self._idle: list[_Child] = []
        self._busy: list[_Child] = []

    def close(self) -> None:
        while self._idle or self._busy:
            (self._idle or self._busy).pop().end()

    def __call__(self, jobs: list[Job], seconds: float) -> list[Outcome]:
        waiting = deque(range(len(jobs)))
        outcomes: dict[int, Outcome] = {}
        while waiting or self._busy:
            while waiting and len(self._busy) < self._count:
                self._start(waiting[0], jobs[waiting.popleft()], seconds)
            ready = wait([child.connection for child in self._busy], _POLL_SECONDS)
            for child in list(self._busy):
                if outcome := self._collect(child, child.connection in ready):
                    outcomes[child.job] = outcome
        return [outcomes[index] for index in range(len(jobs))]

    def _start(self, index: int, job: Job, seconds: float) -> None:
        child = self._idle.pop() if self._idle else _Child(self._run)
        self._busy.append(child)
        child.job, child.deadline = index, time.monotonic() + seconds
        with suppress(OSError):  # If it has ended, `_collect` says so.
            child.connection.send(job)

    def _collect(self, child: _Child, is_ready: bool) -> Outcome | None:
        has_ended = not is_ready and child.has_ended()
        if not is_ready and not has_ended and time.monotonic() < child.deadline:
            return None
        try:
            if is_ready:
                outcome: Outcome = child.connection.recv()
                self._busy.remove(child)
                self._idle.append(child)
                return outcome
        except (EOFError, OSError):
            has_ended = True
        self._busy.remove(child)
        ending = child.end()
        return Outcome("crash", ending) if has_ended else Outcome("timeout", "does not end")


class _Task:
    """Dask would search a list or a tuple for tasks of its own."""

    def __init__(self, run: Implementation, jobs: list[Job], seconds: float) -> None:
        self.run, self.jobs, self.seconds = run, jobs, seconds
        self._token = uuid.uuid4().hex

    def __dask_tokenize__(self) -> str:
        return self._token


def _run_task(task: _Task) -> list[Outcome]:
    children = Children(task.run, 1)
    try:
        return children(task.jobs, task.seconds)
    finally:
        children.close()


class Remote:
    """The same on an executor, each of whose tasks has a child of its own."""

    def __init__(self, run: Implementation, executor: Executor) -> None:
        self._run, self._executor = run, executor

    def close(self) -> None:
        pass

    def __call__(self, jobs: list[Job], seconds: float) -> list[Outcome]:
        size = max(_LEAST_JOBS_IN_A_TASK, math.ceil(len(jobs) / _TASKS_IN_A_BATCH))
        tasks = [
            _Task(self._run, jobs[at : at + size], seconds) for at in range(0, len(jobs), size)
        ]
        futures = [self._executor.submit(_run_task, task) for task in tasks]
        try:
            return [outcome for future in futures for outcome in future.result()]
        finally:
            for future in futures:
                future.cancel()
