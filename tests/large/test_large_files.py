"""Files over 2 GB, which take minutes and 10 GB of disk. They need Arm's tosa-tools."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tosa_tools

SIZE = 8192
TOOLS = Path(next(iter(tosa_tools.__path__))) / "bin"
KINDS = {"INT8": (np.int8, "INT32", 36), "FP32": (np.float32, "FP32", 9)}


def peak_bytes(*command):
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_maxrss << 10


def flatbuffer(folder, document):
    (folder / "head.json").write_text(json.dumps(document))
    subprocess.run(
        [TOOLS / "flatc", "-b", "-o", folder, TOOLS / "tosa.fbs", folder / "head.json"], check=True
    )
    return (folder / "head.tosa").read_bytes()


def write_products(folder, kind):
    """A product of x with each of many matrices, which lie after a FlatBuffer that flatc makes."""
    dtype, sums, count = KINDS[kind]
    start, each = 1 << 16, SIZE * SIZE * np.dtype(dtype).itemsize
    tensors = [{"name": "x", "type": kind, "shape": [1, 1, SIZE]}]
    tensors.append({"name": "zero", "type": kind, "shape": [1], "data": [0] * 4})
    operators = [{"op": "CONST", "outputs": ["zero"]}]
    for i in range(count):
        where = {"offset": start + i * each, "size": each}
        tensors.append({"name": f"w{i}", "type": kind, "shape": [1, SIZE, SIZE]} | where)
        tensors.append({"name": f"y{i}", "type": sums, "shape": [1, 1, SIZE]})
        operators.append({"op": "CONST", "outputs": [f"w{i}"]})
        operators.append(
            {"op": "MATMUL", "inputs": ["x", f"w{i}", "zero", "zero"], "outputs": [f"y{i}"]}
        )
    block = {"name": "main", "operators": operators, "tensors": tensors, "inputs": ["x"]}
    block["outputs"] = [f"y{i}" for i in range(count)]
    version = {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False}
    head = flatbuffer(
        folder, {"version": version, "regions": [{"name": "main", "blocks": [block]}]}
    )

    # Small whole numbers keep every float sum exact.
    random, expected = np.random.default_rng(0), []
    x = random.integers(-3, 4, SIZE).astype(np.float32)
    np.save(folder / "x.npy", x.astype(dtype).reshape(1, 1, SIZE))
    with open(folder / "model.tosa", "wb") as file:
        file.write(head.ljust(start, b"\0"))
        for _ in range(count):
            weights = random.integers(-128, 128, (SIZE, SIZE), np.int8)
            weights.astype(dtype).tofile(file)
            expected.append(x @ weights.astype(np.float32))
    return expected


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_run_and_written_within_the_memory(program, tmp_path, kind):
    expected = write_products(tmp_path, kind)
    source, copy = tmp_path / "model.tosa", tmp_path / "copy.tosa"
    size = source.stat().st_size
    assert size > 2 << 30
    assert peak_bytes(program, "convert", source, copy) < 1.1 * size
    for path in (source, copy):
        assert (
            peak_bytes(program, "run", path, "-i", tmp_path / "x.npy", "-o", tmp_path / "out")
            < 2.1 * size
        )
        for i, sums in enumerate(expected):
            np.testing.assert_array_equal(np.load(tmp_path / f"out/y{i}.npy").ravel(), sums)
            (tmp_path / f"out/y{i}.npy").unlink()
        path.unlink()
