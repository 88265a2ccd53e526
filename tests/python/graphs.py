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
    return with_blocks([block], release)


def with_blocks(blocks, release=(1, 0)):
    version = {"_major": release[0], "_minor": release[1], "_patch": 0, "_draft": False}
    return json.dumps({"version": version, "regions": [{"blocks": blocks}]}, indent=1).encode()


def binary(op="SUB", dtype="INT32", shape=(2,), **attribute):
    """y = op(a, b)"""
    tensors = [tensor(name, dtype, shape) for name in "aby"]
    return graph([operator(op, ["a", "b"], ["y"], **attribute)], tensors, ["a", "b"], ["y"])


def identity(dtype="INT8", shape=(1, 8)):
    """y = x"""
    tensors = [tensor(name, dtype, shape) for name in "xy"]
    return graph([operator("IDENTITY", ["x"], ["y"])], tensors, ["x"], ["y"])


def running_total():
    """y = total += x, from 0"""
    total = tensor("total") | {"variable": True, "data": [0] * 8}
    operators = [
        operator("VARIABLE_READ", ["total"], ["before"]),
        operator("ADD", ["before", "x"], ["y"]),
        operator("VARIABLE_WRITE", ["y"], ["total"]),
    ]
    return graph(operators, [total, *map(tensor, ["x", "before", "y"])], ["x"], ["y"])


def loop_while_true():
    """y = x, unless x is true: then it never ends."""
    loop = operator("WHILE_LOOP", ["x"], ["y"], cond_graph="test", body_graph="body")
    document = json.loads(graph([loop], [tensor(name, "BOOL", [1]) for name in "xy"], ["x"], ["y"]))
    for name in ("test", "body"):
        (block,) = json.loads(identity("BOOL", [1]))["regions"][0]["blocks"]
        document["regions"].append({"name": name, "blocks": [block | {"name": name}]})
    return json.dumps(document).encode()


def large_product(size):
    """y = a @ b, for float32 matrices of [1, size, size]"""
    tensors = [tensor(name, "FP32", (1, size, size)) for name in "aby"]
    tensors.append(tensor("zero", "FP32", [1]) | {"data": [0] * 4})
    operators = [
        operator("CONST", [], ["zero"]),
        operator("MATMUL", [*"ab", "zero", "zero"], ["y"]),
    ]
    return graph(operators, tensors, ["a", "b"], ["y"])
