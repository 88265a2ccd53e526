"""Runs TOSA graphs and quantized .tflite models with the device's exact integers."""

from ._assay import Limits, Model, Session, TensorInfo, target
from ._assay import version as _version
from ._custom import register_custom_operator
from ._errors import (
    Error,
    FileError,
    GraphError,
    InputError,
    LimitError,
    UnpredictableError,
    UnsupportedError,
)
from ._load import load
from ._quantization import Quantization

__version__ = _version()

__all__ = [
    "Error",
    "FileError",
    "GraphError",
    "InputError",
    "LimitError",
    "Limits",
    "Model",
    "Quantization",
    "Session",
    "TensorInfo",
    "UnpredictableError",
    "UnsupportedError",
    "load",
    "register_custom_operator",
    "target",
]
