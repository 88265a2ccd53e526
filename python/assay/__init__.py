"""Runs TOSA graphs and quantized .tflite models with the device's exact integers."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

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
from ._layer import Layer
from ._load import load
from ._quantization import Quantization

if TYPE_CHECKING:
    from ._audit import Audit, audit
    from ._evaluate import Evaluation, evaluate
    from ._generate import Case, generate
    from ._hunt import Finding, hunt
    from ._images import ImageFolder, image_folder
else:
    _LAZY = {
        "Audit": "_audit",
        "audit": "_audit",
        "Evaluation": "_evaluate",
        "evaluate": "_evaluate",
        "Case": "_generate",
        "generate": "_generate",
        "Finding": "_hunt",
        "hunt": "_hunt",
        "ImageFolder": "_images",
        "image_folder": "_images",
    }

    def __getattr__(name):
        """These need NumPy and tqdm, which take longer to import than most commands to run."""
        if name not in _LAZY:
            raise AttributeError(f"module 'assay' has no attribute {name!r}")
        return getattr(_import_module(f".{_LAZY[name]}", __name__), name)

    def __dir__():
        return __all__


__version__ = _version()

__all__ = [
    "Audit",
    "Case",
    "Error",
    "Evaluation",
    "FileError",
    "Finding",
    "GraphError",
    "ImageFolder",
    "InputError",
    "Layer",
    "LimitError",
    "Limits",
    "Model",
    "Quantization",
    "Session",
    "TensorInfo",
    "UnpredictableError",
    "UnsupportedError",
    "audit",
    "evaluate",
    "generate",
    "hunt",
    "image_folder",
    "load",
    "register_custom_operator",
    "target",
]
