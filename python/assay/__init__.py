"""Runs TOSA graphs and quantized .tflite models with the device's exact integers."""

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
from ._load import load
from ._quantization import Quantization

if TYPE_CHECKING:
    from ._evaluate import Evaluation, evaluate
else:

    def __getattr__(name):
        """These need NumPy and tqdm, which take longer to import than most commands to run."""
        if name not in ("Evaluation", "evaluate"):
            raise AttributeError(f"module 'assay' has no attribute {name!r}")
        from . import _evaluate

        return getattr(_evaluate, name)

    def __dir__():
        return __all__


__version__ = _version()

__all__ = [
    "Error",
    "Evaluation",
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
    "evaluate",
    "load",
    "register_custom_operator",
    "target",
]
