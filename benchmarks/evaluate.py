"""How `assay.evaluate` and `assay eval` scale from one worker to two, on MobileNetV2.

python benchmarks/evaluate.py [SAMPLES]
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path

from harness import best_times, enter_environment, print_machine, print_table, suite

ROUNDS = 3
WORKERS = (1, 2)


@contextmanager
def dask_executor(workers: int) -> Iterator[Executor]:
    from distributed import Client

    any_port = "127.0.0.1:0"
    with Client(n_workers=workers, threads_per_worker=1, dashboard_address=any_port) as client:
        yield client.get_executor()


POOLS: dict[str, Callable[[int], AbstractContextManager[Executor]]] = {
    "ThreadPoolExecutor": ThreadPoolExecutor,
    "ProcessPoolExecutor": ProcessPoolExecutor,
    "Dask, a local cluster": dask_executor,
}


def row(name: str, count: int, one: Callable[[], object], two: Callable[[], object]) -> list[str]:
    seconds = best_times({"one": one, "two": two}, rounds=ROUNDS)
    rates = [f"{count / seconds[workers]:.0f}" for workers in ("one", "two")]
    return [name, *rates, f"{seconds['one'] / seconds['two']:.2f}"]


def rows(count: int) -> Iterator[list[str]]:
    import numpy as np

    import assay

    path = suite("models") / "coral" / "tf2_mobilenet_v2_1.0_224_ptq.tflite"
    model = assay.load(path)
    samples = np.random.default_rng(0).integers(0, 256, (count, 224, 224, 3), np.uint8)
    expected = assay.evaluate(model, samples, progress=False).outputs[0]

    def evaluate(executor: Executor) -> None:
        result = assay.evaluate(model, samples, executor=executor, progress=False)
        if not np.array_equal(result.outputs[0], expected):
            sys.exit(f"{executor} gave other outputs")

    for name, pool in POOLS.items():
        with ExitStack() as pools:
            executors = [pools.enter_context(pool(workers)) for workers in WORKERS]
            yield row(name, count, *(partial(evaluate, executor) for executor in executors))

    with tempfile.TemporaryDirectory() as folder:
        np.save(data := Path(folder) / "samples.npy", samples)
        command = [sys.executable, "-m", "assay", "eval", str(path), str(data), "--threads"]
        run = partial(subprocess.run, check=True, capture_output=True)
        yield row("`assay eval`", count, *(partial(run, [*command, str(n)]) for n in WORKERS))


def main() -> None:
    enter_environment("dask[distributed]")
    print_machine()
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print_table(["Workers are", "One, samples/s", "Two, samples/s", "Ratio"], rows(count))


if __name__ == "__main__":
    main()
