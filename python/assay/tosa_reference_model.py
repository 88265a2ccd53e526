"""Stands in for the Python module of Arm's TOSA reference model."""

import enum
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _assay
from ._errors import FileError, GraphError, InputError, UnpredictableError

__all__ = ["GraphStatus", "ThreadingPolicy", "run"]

_LEVELS = {"NONE": "none", "EIGHTK": "8k"}

graphs_run = 0
"""How many calls of `run` have ended with a status."""


class GraphStatus(enum.IntEnum):
    TOSA_VALID = 0
    TOSA_UNPREDICTABLE = 1
    TOSA_ERROR = 2


class ThreadingPolicy(enum.IntEnum):
    AUTOMATIC = 0
    INHERIT = 1


def run(
    tosa_binary: bytes | bytearray | memoryview | str,
    inputs: Sequence[ArrayLike],
    *,
    inst_id: int = 0,
    debug_filename: str | None = None,
    is_unbuffered: bool = False,
    debug_mode: str | None = None,
    verbosity: str = "NONE",
    dump_intermediates: int = 0,
    initialize_variable_tensor_from_numpy: int = 0,
    fp_format: str = "0.5",
    precise_mode: int = 0,
    bounds_mode: bool = False,
    tosa_level: str = "NONE",
    threading_policy: ThreadingPolicy = ThreadingPolicy.AUTOMATIC,
    engine: str = "fast",
    strict: bool = True,
) -> tuple[list[NDArray[Any]], GraphStatus]:
    """Runs a TOSA graph once, and returns its outputs and its status.

    Inputs go by position and are taken as raw bytes. Float types that NumPy lacks come back as
    opaque elements, V2 or V1. Unless the status is valid there are no outputs, and the broken rule
    is written to stderr or to `debug_filename`. Bad arguments raise ValueError.

    Variables start from the values in the graph. The arguments for Arm's logging and threads have
    no effect. `engine` and `strict` are Assay's own, as in `assay.load`.
    """
    global graphs_run
    if dump_intermediates:
        raise InputError("dump_intermediates cannot be honoured: use assay.load and its `tensors`")
    if tosa_level.upper() not in _LEVELS:
        raise InputError(f"tosa_level must be NONE or EIGHTK, but is {tosa_level!r}")
    options = _assay.Options(engine, 1, "tflm", _LEVELS[tosa_level.upper()], strict=strict)
    if precise_mode:
        options.floats = _assay.Floats.BOUNDS if bounds_mode else _assay.Floats.PRECISE

    outputs, status = [], GraphStatus.TOSA_VALID
    try:
        model = _load(tosa_binary, options)
        outputs = [_as_opaque(array) for array in model.run(*_typed_inputs(model, inputs))]
    except (GraphError, UnpredictableError) as error:
        is_error = isinstance(error, GraphError)
        status = GraphStatus.TOSA_ERROR if is_error else GraphStatus.TOSA_UNPREDICTABLE
        _log(f"assay: {status.name}: {error}\n", debug_filename)
    graphs_run += 1
    return outputs, status


def _load(graph: bytes | bytearray | memoryview | str, options: _assay.Options) -> _assay.Model:
    try:
        return _assay.load_bytes(
            graph.encode() if isinstance(graph, str) else bytes(graph), options
        )
    except FileError as error:
        raise InputError(str(error)) from error


def _typed_inputs(model: _assay.Model, inputs: Sequence[ArrayLike]) -> list[NDArray[Any]]:
    ports = model.inputs
    if len(inputs) != len(ports):
        raise InputError(f"the graph takes {len(ports)} inputs, but got {len(inputs)}")
    return [_typed(port, np.asarray(x)) for port, x in zip(ports, inputs, strict=True)]


def _typed(port: _assay.TensorInfo, array: NDArray[Any]) -> NDArray[Any]:
    declared = port.shape
    if array.dtype is port.dtype and array.shape == declared:
        return array
    shape = array.shape if declared is None or -1 in declared else declared
    size = math.prod(shape) * port.dtype.itemsize
    if array.dtype.hasobject or array.nbytes != size:
        raise InputError(
            f"input {port.name!r} must have the {size} bytes of {port.dtype} {list(shape)}, "
            f"but has the {array.nbytes} of {array.dtype} {list(array.shape)}"
        )
    return np.ravel(array).view(port.dtype).reshape(shape)


def _as_opaque(array: NDArray[Any]) -> NDArray[Any]:
    is_numpys = array.dtype.type.__module__ == "numpy"
    return array if is_numpys else array.view(f"V{array.itemsize}")


def _log(message: str, path: str | None) -> None:
    if path is None:
        sys.stderr.write(message)
        return
    with open(path, "a", encoding="utf-8") as file:
        file.write(message)
