"""Seeded cases with their expected results."""

import operator as integers
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from . import _assay
from ._errors import InputError

Path = str | os.PathLike[str]
Names = str | Iterable[str] | None


@dataclass(frozen=True, eq=False)
class Case:
    """A model with its inputs, and the outputs that it must give.

    model: the bytes of a .tflite, .tosa or .mlir file.
    inputs, outputs: those of one run. With `steps`, each has a first axis that counts runs.
    operator, type: such as "CONV_2D" and "int8". A graph's operators are joined by "+".
    seed, index: where it is among the generated cases, or was before it was shrunk.
    broken_rule: the ERROR_IF that an invalid case breaks. Such a case has no outputs.
    """

    model: bytes = field(repr=False)
    inputs: list[NDArray[Any]] = field(repr=False)
    outputs: list[NDArray[Any]] = field(repr=False)
    format: str
    operator: str
    type: str
    seed: int
    index: int
    broken_rule: str = field(repr=False)
    _files: dict[str, bytes] = field(repr=False)

    def save(self, folder: Path) -> None:
        """Writes the folder that `assay generate` would, which `assay test` judges."""
        _assay.write_folder(os.fsencode(folder), self._files)


def whole_number(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, but is {value!r}")
    return integers.index(value)


def case_options(
    format: str | None,
    operators: Names,
    types: Names,
    layers: int,
    like: Path | bytes | None,
    seed: int,
    steps: int | None,
    max_case_bytes: int | None,
    invalid: bool,
    arithmetic: str,
) -> _assay.CaseOptions:
    def listed(names: Names) -> list[str]:
        return [names] if isinstance(names, str) else [str(name) for name in names or []]

    return _assay.CaseOptions(
        format,
        listed(operators),
        listed(types),
        whole_number("layers", layers),
        b"" if like is None or isinstance(like, bytes) else os.fsencode(like),
        like if isinstance(like, bytes) else None,
        whole_number("seed", seed, most=2**64 - 1),
        whole_number("steps", steps or 0),
        None if max_case_bytes is None else whole_number("max_case_bytes", max_case_bytes),
        bool(invalid),
        arithmetic,
    )


def generate(
    format: str | None = None,
    operators: Names = None,
    count: int = 100,
    seed: int = 0,
    *,
    types: Names = None,
    layers: int = 1,
    like: Path | bytes | None = None,
    steps: int | None = None,
    max_case_bytes: int | None = None,
    invalid: bool = False,
    arithmetic: str = "tflm",
) -> Iterator[Case]:
    """Cases that seek the corners of kernels. A seed and an index give the same one everywhere.

    format: "tflite", "tosa", "mlir" or "cmsis". By default that of `like`, or else "tflite".
    operators, types: names such as "CONV_2D" and "int8". By default, all.
    layers: above 1, each case is a connected graph.
    like: a model's path or bytes. The cases are then its own layers, with fresh inputs.
    steps: so many runs of each case, between which state carries over.
    max_case_bytes: of the inputs, constants and outputs of one run. By default, 256 KiB.
    invalid: whether each TOSA case breaks one ERROR_IF.
    arithmetic: as in `load`. Only layers on which that build has a result are generated.
    """
    generator = _assay.Generator(
        case_options(
            format, operators, types, layers, like, seed, steps, max_case_bytes, invalid, arithmetic
        )
    )
    return (Case(*generator.at(index)) for index in range(whole_number("count", count)))
