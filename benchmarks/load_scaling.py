"""Whether the time and memory to load a model and run it once grow linearly with its size."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import harness

PROGRAM = os.environ.get("ASSAY_PROGRAM", "assay")
MOST_GROWTH = 15  # For ten times the size. Caches serve the smaller model better.


def write_tosa(path: Path, count: int, reach: int) -> None:
    """Each operator takes the result before it, and every other one also that `reach` back."""
    operators = [
        {"op": "BITWISE_OR", "inputs": [f"t{i}", f"t{max(i - reach, 0)}"], "outputs": [f"t{i + 1}"]}
        if i % 2 or reach > 1
        else {"op": "BITWISE_NOT", "inputs": [f"t{i}"], "outputs": [f"t{i + 1}"]}
        for i in range(count)
    ]
    tensors = [{"name": f"t{i}", "type": "INT32", "shape": [4, 4]} for i in range(count + 1)]
    block = {"name": "main", "operators": operators, "tensors": tensors}
    block |= {"inputs": ["t0"], "outputs": [f"t{count}"]}
    version = {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False}
    path.write_text(json.dumps({"version": version, "regions": [{"blocks": [block]}]}))


def write_tflite(path: Path, count: int, width: int) -> None:
    """A chain of int8 FULLY_CONNECTED layers, each with `width` squared weights of its own.

    The number of rows is open.
    """
    import flatbuffers
    import numpy as np
    from ai_edge_litert import schema_py_generated as schema

    model, graph, code = schema.ModelT(), schema.SubGraphT(), schema.OperatorCodeT()
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.FULLY_CONNECTED
    model.version, model.subgraphs, model.operatorCodes = 3, [graph], [code]
    model.buffers, graph.tensors, graph.operators = [schema.BufferT()], [], []

    def add_tensor(rows: int, data: Any = None) -> int:
        tensor = schema.TensorT()
        tensor.type, tensor.shape = schema.TensorType.INT8, [rows, width]
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale, tensor.quantization.zeroPoint = [0.002], [0]
        if data is None:
            tensor.shapeSignature = [-1, width]
        else:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = data
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    weights = np.random.default_rng(0).integers(-127, 128, width**2, np.int8).view(np.uint8)
    graph.inputs = graph.outputs = [add_tensor(1)]
    for _ in range(count):
        layer = schema.OperatorT()
        layer.inputs = [*graph.outputs, add_tensor(width, weights), -1]
        layer.outputs = graph.outputs = [add_tensor(1)]
        graph.operators.append(layer)
    builder = flatbuffers.Builder(count * (width**2 + 400))
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())


def measure(path: Path) -> tuple[float, float]:
    """The processor seconds and the peak megabytes of `assay run`."""
    process = subprocess.Popen([PROGRAM, "run", path, "--random-inputs"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"assay run failed on {path.name}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def rows(
    label: str, write: Callable[..., None], sizes: list[tuple[int, int]], formats: list[str]
) -> Iterator[list[str]]:
    """`write` makes the first of `formats`, and the other is converted from it."""
    figures: dict[str, list[tuple[float, float]]] = {name: [] for name in formats}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder) / f"model{name}" for name in formats]
            # A child's peak memory starts from its parent's, so the parent must stay small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write, paths[0], *size).result()
            for path in paths[1:]:
                command = [PROGRAM, "convert", str(paths[0]), str(path)]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            for name, path in zip(formats, paths, strict=True):
                figures[name].append(measure(path))
    for name, (small, large) in figures.items():
        growth = [after / before for before, after in zip(small, large, strict=True)]
        yield [
            label,
            f"`{name}`",
            f"{small[0]:.2f}, {large[0]:.2f}",
            f"{small[1]:.0f}, {large[1]:.0f}",
            f"{growth[0]:.1f}, {growth[1]:.1f}" + (" (missed)" * (max(growth) > MOST_GROWTH)),
        ]


def all_rows() -> Iterator[list[str]]:
    operators, tosa = "10,000 and 100,000 operators", [".json", ".tosa"]
    yield from rows(f"{operators} in a chain", write_tosa, [(10_000, 1), (100_000, 1)], tosa)
    yield from rows(
        f"{operators}, half of the results alive at once",
        write_tosa,
        [(10_000, 5_000), (100_000, 50_000)],
        tosa,
    )
    yield from rows(
        f"{operators} with weights", write_tflite, [(10_000, 4), (100_000, 4)], [".tflite"]
    )
    yield from rows(
        "100 MB and 1 GB of weights", write_tflite, [(25, 2000), (250, 2000)], [".tflite", ".tosa"]
    )


if __name__ == "__main__":
    harness.enter_environment(harness.LITERT)
    harness.print_table(["Models", "File", "Seconds", "Peak MB", "Growth of each"], all_rows())
