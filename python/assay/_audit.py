"""What to know of a model before it is flashed."""

import io
import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _assay
from ._generate import Path

Source = Path | bytes | _assay.Model


class Record(dict[str, Any]):
    """An object of `assay audit --json`, whose keys are attributes too."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


class Audit(Record):
    """What `assay audit --json` prints. `str` gives the command's text, and `html` its page.

    A finding of an overflow also has `inputs`, the arrays for its layer that show it.
    """

    findings: list[Record]
    layers: list[Record]
    macs: int
    weight_bytes: int
    activation_bytes: int
    html: str
    _text: str

    def __str__(self) -> str:
        return self._text


def _model_file(model: Source) -> tuple[bytes, bytes | None]:
    if isinstance(model, _assay.Model):
        name, contents, _ = model.__reduce__()[1]
        return name, contents
    if isinstance(model, bytes | bytearray | memoryview):
        return b"the model", bytes(model)
    return os.fsencode(model), None


def _data_file(samples: Path | ArrayLike) -> tuple[bytes, bytes | None]:
    if isinstance(samples, str | os.PathLike):
        return os.fsencode(samples), None
    file = io.BytesIO()
    np.save(file, np.asarray(samples), allow_pickle=False)
    return b"the data", file.getvalue()


def audit(
    model: Source,
    data: Path | ArrayLike | Sequence[Path | ArrayLike] | None = None,
    float_model: Source | None = None,
    *,
    arithmetic: str | None = None,
    quantize: bool = False,
    output: Path | None = None,
) -> Audit:
    """Known device faults, overflow and cost; with data, also where accuracy is lost.

    model, float_model: a path, a file's bytes, or a `Model`. The second is the float original.
    data: an array or a .npy file whose first axis counts samples. For a model with several inputs,
        a tuple of those.
    arithmetic: as in `load`. By default that of a `Model`, or else "tflm".
    quantize: whether data of another type than its input's holds real numbers. It always does if
        there is a float model.
    output: a folder that gets the inputs that show an overflow.
    """
    if arithmetic is None and isinstance(model, _assay.Model):
        options = model.__reduce__()[1][2]
    else:
        options = _assay.Options("fast", 1, arithmetic or "tflm", "8k")
    columns: Any = () if data is None else data if isinstance(data, tuple) else (data,)
    if isinstance(data, list) and all(isinstance(each, str | os.PathLike) for each in data):
        columns = data
    report, text, page, inputs = _assay.audit(
        _model_file(model),
        options,
        [_data_file(column) for column in columns],
        bool(quantize),
        None if float_model is None else _model_file(float_model),
        os.fsencode(output or ""),
    )
    result = Audit(json.loads(report, object_hook=Record))
    result._text, result.html = text, page
    for finding, arrays in zip(result.findings, inputs, strict=True):
        if arrays:
            finding["inputs"] = arrays
    return result
