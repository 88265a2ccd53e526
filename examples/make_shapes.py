"""Makes shapes.tosa, an int8 network that tells four shapes apart, and its input, triangle.npy.

The convolutions are random, and only the last layer is fitted, to drawings made here. It needs
NumPy and the `assay` package:

    python examples/make_shapes.py
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from drawings import CLASSES, SIZE, draw, rng
from numpy.typing import ArrayLike, NDArray

import assay


class Network:
    """Writes TOSA 1.0 as JSON, and sets each scale by running what is there so far."""

    def __init__(self, samples: list[NDArray[np.int8]]) -> None:
        self.samples = samples
        self.operators: list[dict[str, Any]] = []
        self.tensors: list[dict[str, Any]] = [
            {"name": "image", "type": "INT8", "shape": [1, SIZE, SIZE, 1]}
        ]

    def add(self, op: str, inputs: list[str], dtype: str, **attribute: Any) -> str:
        name = f"{op.lower()}{len(self.tensors)}"
        self.tensors.append({"name": name, "type": dtype, "is_unranked": True})
        self.operators.append(
            {"op": op, "attribute": attribute, "inputs": inputs, "outputs": [name]}
        )
        return name

    def constant(self, values: ArrayLike, dtype: str) -> str:
        array = np.asarray(values, dtype.lower())
        name = self.add("CONST", [], dtype)
        self.tensors[-1].update(shape=array.shape, data=list(array.tobytes()), is_unranked=False)
        return name

    def text(self, output: str) -> bytes:
        block = {
            "name": "main",
            "operators": self.operators,
            "tensors": self.tensors,
            "inputs": ["image"],
            "outputs": [output],
        }
        version = {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False}
        regions = [{"name": "main", "blocks": [block]}]
        return json.dumps({"version": version, "regions": regions}).encode()

    def values(self, tensor: str, count: int) -> NDArray[np.float64]:
        model = assay.load(self.text(tensor))
        return np.array([model.run(x)[0].ravel() for x in self.samples[:count]], np.float64)

    def rescale(self, tensor: str, scale: float, dtype: str, zero_points: tuple[int, int]) -> str:
        fraction, exponent = math.frexp(scale)
        input_type = next(entry["type"] for entry in self.tensors if entry["name"] == tensor)
        operands = [
            self.constant([int(fraction * 2**31)], "INT32"),
            self.constant([31 - exponent], "INT8"),
            self.constant(zero_points[:1], input_type),
            self.constant(zero_points[1:], dtype),
        ]
        inputs = [tensor, *operands]
        return self.add("RESCALE", inputs, dtype, scale32=True, rounding_mode="SINGLE_ROUND")

    def relu(self, sums: str) -> str:
        """With the zero point at -128, saturation is the ReLU."""
        return self.rescale(sums, 255 / self.values(sums, 16).max(), "INT8", (0, -128))

    def convolve(
        self, op: str, x: str, weights: ArrayLike, bias: ArrayLike, pad: list[int], stride: int
    ) -> str:
        zero_points = [
            self.constant([0 if x == "image" else -128], "INT8"),
            self.constant([0], "INT8"),
        ]
        inputs = [x, self.constant(weights, "INT8"), self.constant(bias, "INT32"), *zero_points]
        window = {"pad": pad, "stride": [stride] * 2, "dilation": [1, 1]}
        return self.add(op, inputs, "INT32", acc_type="INT32", **window)

    def random_layer(self, op: str, x: str, shape: tuple[int, ...], stride: int = 1) -> str:
        pad = [0] * 4 if shape[1] == 1 else [2 - stride, 1] * 2
        return self.relu(self.convolve(op, x, rng.integers(-127, 128, shape), [0], pad, stride))


def build(samples: list[NDArray[np.int8]], labels: NDArray[np.int64]) -> bytes:
    net = Network(samples)
    x = net.random_layer("CONV2D", "image", (16, 3, 3, 1))
    x = net.random_layer("CONV2D", x, (32, 3, 3, 16), stride=2)
    branch = net.random_layer("DEPTHWISE_CONV2D", x, (3, 3, 32, 1))
    branch = net.random_layer("CONV2D", branch, (32, 1, 1, 32))
    terms = [net.rescale(term, 1024, "INT32", (-128, 0)) for term in (x, branch)]
    x = net.relu(net.add("ADD", terms, "INT32"))
    x = net.random_layer("CONV2D", x, (64, 3, 3, 32), stride=2)
    zero_points = [net.constant([-128], "INT8") for _ in range(2)]
    window = {"kernel": [4, 4], "stride": [4, 4], "pad": [0] * 4}
    x = net.add("AVG_POOL2D", [x, *zero_points], "INT8", acc_type="INT32", **window)

    # Ridge regression from the pooled features to scores of -80 and 80.
    features = net.values(x, len(samples)) + 128
    targets = np.eye(len(CLASSES))[labels] * 160 - 80
    centred = features - features.mean(0)
    fit = np.linalg.solve(centred.T @ centred + 1e4 * np.eye(256), centred.T @ targets)
    step = abs(fit).max() / 127
    weights = np.round(fit / step)
    bias = np.round(targets.mean(0) / step - features.mean(0) @ weights)
    sums = net.convolve("CONV2D", x, weights.T.reshape(-1, 2, 2, 64), bias, [0] * 4, 1)
    scores = net.rescale(sums, step, "INT8", (0, 0))
    return net.text(scores).replace(f'"{scores}"'.encode(), b'"scores"')


def main() -> None:
    folder = Path(__file__).parent
    labels = np.arange(1000) % len(CLASSES)
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch) / "shapes.json"
        text.write_bytes(build([draw(label) for label in labels], labels))
        convert = [sys.executable, "-m", "assay", "convert", str(text), str(folder / "shapes.tosa")]
        subprocess.run(convert, check=True)
    np.save(folder / "triangle.npy", draw(CLASSES.index("triangle")))
    model = assay.load(folder / "shapes.tosa")
    right = sum(model.run(draw(label))[0].argmax() == label for label in labels[:200])
    print(f"It classifies {right} of 200 new drawings correctly")


if __name__ == "__main__":
    main()
