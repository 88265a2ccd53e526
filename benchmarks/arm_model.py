"""Int8 networks against Arm's TOSA reference model, on one thread each.

python benchmarks/arm_model.py
"""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from harness import TOSA_TOOLS, best_times, enter_environment, print_machine, print_table, suite

NETWORKS = ["executorch_resnet18_int8", "executorch_mobilenet_v2_int8", "tflite_resnet8_int8"]


Graph = tuple[str, bytes, Sequence[Any]]


def suite_graph(network: str) -> Graph:
    """Its name, its file and its inputs."""
    import numpy as np

    folder = suite("tosa-networks") / "int" / network
    inputs = [np.load(path) for path in sorted(folder.glob("input-*.npy"))]
    return network, (folder / "model.tosa").read_bytes(), inputs


@contextmanager
def silenced() -> Iterator[None]:
    """Arm's model prints warnings on every run, which would bury the table."""
    sys.stdout.flush()
    with open(os.devnull, "w") as nowhere, open(os.dup(1), "w") as kept:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 1)


@silenced()
def compare(graph: bytes, inputs: Sequence[Any]) -> tuple[dict[str, float], bool]:
    """The times, and whether both give the same bits. Arm's model cannot run without loading."""
    import numpy as np
    from tosa_tools import tosa_reference_model

    import assay

    model = assay.load(graph, threads=1)
    theirs, _ = tosa_reference_model.run(graph, inputs)
    same = all(np.array_equal(a, b) for a, b in zip(model.run(*inputs), theirs, strict=True))
    contenders = {
        "arm": lambda: tosa_reference_model.run(graph, inputs),
        "run": lambda: model.run(*inputs),
        "load and run": lambda: assay.load(graph, threads=1).run(*inputs),
    }
    return best_times(contenders, rounds=4, turn_seconds=0.15), same


def print_comparison(graphs: Iterable[Graph]) -> list[Mapping[str, float]]:
    """Returns the times of each network."""
    results: list[Mapping[str, float]] = []

    def row(network: str, graph: bytes, inputs: Sequence[Any]) -> list[str]:
        times, same = compare(graph, inputs)
        results.append(times)
        ours = (
            f"{t * 1e3:.3f} ({times['arm'] / t:.0f}x)"
            for t in (times["run"], times["load and run"])
        )
        return [network, f"{times['arm'] * 1e3:,.2f}", *ours, "yes" if same else "NO"]

    header = ["Network", "Arm's model, ms", "Assay, ms", "With loading, ms", "Same bits"]
    print_table(header, (row(*graph) for graph in graphs))
    return results


if __name__ == "__main__":
    enter_environment(TOSA_TOOLS)
    print_machine()
    print_comparison(map(suite_graph, NETWORKS))
