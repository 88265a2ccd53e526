"""One run of three int8 networks against Arm's TOSA reference model, on one thread each.

    python benchmarks/arm_model.py
"""

from harness import TOSA_TOOLS, best_times, enter_environment, print_machine, print_table, suite

NETWORKS = ["executorch_resnet18_int8", "executorch_mobilenet_v2_int8", "tflite_resnet8_int8"]


def compare(network: str) -> list[str]:
    import numpy as np
    from tosa_tools import tosa_reference_model

    import assay

    folder = suite("tosa-networks") / "int" / network
    graph = (folder / "model.tosa").read_bytes()
    inputs = [np.load(path) for path in sorted(folder.glob("input-*.npy"))]
    model = assay.load(graph, threads=1)
    theirs, _ = tosa_reference_model.run(graph, inputs)
    same = all(np.array_equal(a, b) for a, b in zip(model.run(*inputs), theirs, strict=True))
    times = best_times(
        {"arm": lambda: tosa_reference_model.run(graph, inputs), "assay": lambda: model.run(*inputs)},
        rounds=5,
        turn_seconds=0.2,
    )
    milliseconds = [f"{seconds * 1e3:.3f}" for seconds in times.values()]
    return [network, *milliseconds, f"{times['arm'] / times['assay']:.0f}x", "yes" if same else "NO"]


if __name__ == "__main__":
    enter_environment(TOSA_TOOLS)
    print_machine()
    header = ["Network", "Arm's model, ms", "Assay, ms", "Ratio", "Same bits"]
    print_table(header, map(compare, NETWORKS))
