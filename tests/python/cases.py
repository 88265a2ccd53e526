"""Small TOSA cases, written as a user's tools would."""

import json

import numpy as np
from graphs import graph, operator, tensor

TYPES = {"float32": "FP32", "int32": "INT32", "int8": "INT8"}


def one_operator(op, inputs, shape=None, release=(1, 0), **attribute):
    """A graph from the arrays x0, x1, ... to y, which by default is like the first."""
    names = [f"x{i}" for i in range(len(inputs))]
    tensors = [tensor(f"x{i}", TYPES[x.dtype.name], x.shape) for i, x in enumerate(inputs)]
    tensors.append(tensor("y", tensors[0]["type"], shape or inputs[0].shape))
    return graph([operator(op, names, ["y"], **attribute)], tensors, names, ["y"], release)


def write_case(folder, text, inputs, expected=None, **entries):
    """`entries` go into desc.json, whose path is returned."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "test.json").write_bytes(text)
    names = [f"x{i}" for i in range(len(inputs))]
    for name, array in zip(names, inputs, strict=True):
        np.save(folder / f"{name}.npy", array)
    description = {"tosa_file": "test.json", "ofm_name": ["y"], "ofm_file": ["y.npy"]}
    description |= {"ifm_name": names, "ifm_file": [f"{name}.npy" for name in names]}
    if expected is not None:
        np.save(folder / "expected.npy", expected)
        description["expected_result_file"] = ["expected.npy"]
    (folder / "desc.json").write_text(json.dumps(description | entries))
    return folder / "desc.json"
