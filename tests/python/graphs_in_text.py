"""Small TOSA cases, written as a user's tools would."""

import json

import numpy as np

TYPES = {"float32": "FP32", "float16": "FP16", "int32": "INT32", "int8": "INT8"}


def graph_text(operators, tensors, inputs, outputs, version=(1, 0)):
    """Each operator is (name, inputs, outputs, attributes); each tensor (name, type, shape)."""
    block = {
        "name": "main",
        "operators": [
            {"op": op, "inputs": reads, "outputs": writes}
            | ({"attribute_type": table[0], "attribute": table[1]} if table else {})
            for op, reads, writes, table in operators
        ],
        "tensors": [dict(zip(("name", "type", "shape", "variable"), t)) for t in tensors],  # noqa: B905
        "inputs": inputs,
        "outputs": outputs,
    }
    numbers = {"_major": version[0], "_minor": version[1], "_patch": 0, "_draft": False}
    return json.dumps({"version": numbers, "regions": [{"name": "main", "blocks": [block]}]})


def one_operator(op, inputs, shape=None, attributes=None, version=(1, 0)):
    """A graph from the arrays x0, x1, ... to y, which by default is like the first."""
    names = [f"x{i}" for i in range(len(inputs))]
    tensors = [(f"x{i}", TYPES[x.dtype.name], x.shape) for i, x in enumerate(inputs)]
    tensors.append(("y", tensors[0][1], inputs[0].shape if shape is None else shape))
    return graph_text([(op, names, ["y"], attributes)], tensors, names, ["y"], version)


def write_case(folder, graph, inputs, expected=None, **entries):
    """`entries` go into desc.json, whose path is returned."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "test.json").write_text(graph)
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
