"""What more input shapes cost a large model, in time and memory.

python benchmarks/plans.py
"""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from harness import LITERT, best_times, enter_environment, print_machine, print_table, status_bytes
from load_scaling import write_tflite

LAYERS, WIDTH = 76, 2048
LENGTHS = [1, 2, 3, 5, 8, 13, 21, 64]


def measure(path: str) -> list[list[float]]:
    """For each length: the seconds that only its first run takes, and the resident bytes."""
    import numpy as np

    import assay

    figures = []
    idle = status_bytes("VmRSS")
    start = time.perf_counter()
    model = assay.load(path)
    for length in LENGTHS:
        x = np.zeros((length, WIDTH), np.int8)
        model.run(x)
        first = time.perf_counter() - start
        again = best_times({"run": partial(model.run, x)}, rounds=5)["run"]
        figures.append([first - again, status_bytes("VmRSS") - idle])
        start = time.perf_counter()
    return figures


def report(path: Path) -> None:
    done = subprocess.run([sys.executable, __file__, path], check=True, capture_output=True)
    figures: list[Any] = json.loads(done.stdout)
    load, one_plan = figures[0]
    print(f"A file of {path.stat().st_size / 1e6:.0f} MB.\n")
    rows = (
        [length, f"{s * 1e3:.0f} ({s / load:.2f})", f"{size / 1e6:.0f} ({size / one_plan:.2f})"]
        for length, (s, size) in zip(LENGTHS, figures, strict=True)
    )
    print_table(["Length", "Preparing, ms (of the first)", "Memory, MB (of the first)"], rows)


def main() -> None:
    enter_environment(LITERT)
    print_machine()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as pool:
        path = Path(folder) / "model.tflite"
        pool.submit(write_tflite, path, LAYERS, WIDTH).result()
        report(path)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1])))
    else:
        main()
