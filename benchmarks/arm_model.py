"""Int8 networks against Arm's TOSA reference model, on one thread each.

python benchmarks/arm_model.py
"""

from collections.abc import Mapping, Sequence

from harness import TOSA_TOOLS, best_times, enter_environment, print_machine, print_table, suite

NETWORKS = ["executorch_resnet18_int8", "executorch_mobilenet_v2_int8", "tflite_resnet8_int8"]


def compare(network: str) -> tuple[dict[str, float], bool]:
    """The times, and whether both give the same bits. Arm's model cannot run without loading."""
    import numpy as np
    from tosa_tools import tosa_reference_model

    import assay

    folder = suite("tosa-networks") / "int" / network
    graph = (folder / "model.tosa").read_bytes()
    inputs = [np.load(path) for path in sorted(folder.glob("input-*.npy"))]
    model = assay.load(graph, threads=1)
    theirs, _ = tosa_reference_model.run(graph, inputs)
    same = all(np.array_equal(a, b) for a, b in zip(model.run(*inputs), theirs, strict=True))
    contenders = {
        "arm": lambda: tosa_reference_model.run(graph, inputs),
        "run": lambda: model.run(*inputs),
        "load and run": lambda: assay.load(graph, threads=1).run(*inputs),
    }
    return best_times(contenders, rounds=4, turn_seconds=0.15), same


def print_comparison(networks: Sequence[str]) -> list[Mapping[str, float]]:
    """Returns the times of each network."""
    results: list[Mapping[str, float]] = []

    def row(network: str) -> list[str]:
        times, same = compare(network)
        results.append(times)
        ours = (
            f"{t * 1e3:.3f} ({times['arm'] / t:.0f}x)"
            for t in (times["run"], times["load and run"])
        )
        return [network, f"{times['arm'] * 1e3:,.2f}", *ours, "yes" if same else "NO"]

    header = ["Network", "Arm's model, ms", "Assay, ms", "With loading, ms", "Same bits"]
    print_table(header, map(row, networks))
    return results


if __name__ == "__main__":
    enter_environment(TOSA_TOOLS)
    print_machine()
    print_comparison(NETWORKS)
