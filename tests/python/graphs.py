"""Small TOSA graphs as JSON."""

import json
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NETWORK = EXAMPLES / "shapes.tosa"
IMAGE = EXAMPLES / "triangle.npy"


def tensor(name, dtype="INT32", shape=(2,)):
    return {"name": name, "type": dtype, "shape": list(shape)}


def operator(op, inputs, outputs, **attribute):
    return {"op": op, "attribute": attribute, "inputs": inputs, "outputs": outputs}


def graph(operators, tensors, inputs, outputs, release=(1, 0)):
    block = {"name": "main", "operators": operators, "tensors": tensors}
    block |= {"inputs": inputs, "outputs": outputs}
    version = {"_major": release[0], "_minor": release[1], "_patch": 0, "_draft": False}
    return json.dumps({"version": version, "regions": [{"blocks": [block]}]}, indent=1).encode()


def binary(op="SUB", dtype="INT32", shape=(2,), **attribute):
    """y = op(a, b)"""
    tensors = [tensor(name, dtype, shape) for name in "aby"]
    return graph([operator(op, ["a", "b"], ["y"], **attribute)], tensors, ["a", "b"], ["y"])
