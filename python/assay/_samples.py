"""The forms that a data set and its samples take."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import is_torch_tensor
from ._assay import Model
from ._errors import Error, InputError

Outputs: TypeAlias = list[NDArray[Any]]
Preprocess: TypeAlias = Callable[[Any], Any]


@contextmanager
def naming(index: int) -> Iterator[None]:
    """Turns a failure into an Error that names the sample."""
    try:
        yield
    except Error as error:
        raise type(error)(f"sample {index}: {error}") from None
    except Exception as error:
        raise InputError(f"sample {index}: {type(error).__name__}: {error}") from error


def rows_of(samples: Any, input_count: int) -> tuple[Iterator[Any], int | None]:
    """The samples one by one, and their number if that is known."""
    if isinstance(samples, str | os.PathLike):
        raise InputError(f"the samples are a path; pass np.load({str(samples)!r}, mmap_mode='r')")
    if isinstance(samples, Mapping):
        names = list(samples)
        rows, count = _zip_columns([samples[name] for name in names])
        return (dict(zip(names, row, strict=True)) for row in rows), count
    if _is_one_array_for_each_input(samples, input_count):
        return _zip_columns(samples)
    try:
        return iter(samples), _length(samples)
    except TypeError as error:
        raise InputError(f"the samples must be an array or an iterable: {error}") from error


def _length(samples: Iterable[Any]) -> int | None:
    try:
        return len(samples) if isinstance(samples, Sized) else None
    except TypeError:  # A wrapper, such as a DataLoader, around something that has none.
        return None


def _is_one_array_for_each_input(samples: Any, input_count: int) -> bool:
    if input_count < 2 or not isinstance(samples, tuple | list) or len(samples) != input_count:
        return False
    return all(getattr(column, "ndim", 0) > 0 for column in samples)


def _zip_columns(columns: Iterable[Any]) -> tuple[Iterator[tuple[Any, ...]], int]:
    lengths = [_length(column) for column in columns]
    if len(set(lengths)) != 1 or lengths[0] is None:
        raise InputError(f"each input needs an array of the same length, but theirs are {lengths}")
    return zip(*columns, strict=True), lengths[0]


def map_parts(function: Callable[[Any], Any], sample: Any) -> Any:
    """`sample` with `function` applied to whatever its tuples, lists and dicts hold."""
    if type(sample) in (tuple, list):
        return type(sample)(map_parts(function, part) for part in sample)
    if type(sample) is dict:
        return {name: map_parts(function, part) for name, part in sample.items()}
    return function(sample)


def snapshot(sample: Any) -> tuple[Any, int]:
    """`sample` with copies of its arrays, which a generator may fill again; and their bytes."""
    size = 0

    def copy(part: Any) -> Any:
        nonlocal size
        size += getattr(part, "nbytes", 0)
        if is_torch_tensor(part):
            return part.detach().clone()
        return np.array(part) if isinstance(part, np.ndarray) else part

    return map_parts(copy, sample), size


def run_each(
    model: Model, samples: Iterable[Any], preprocess: Preprocess | None, first_index: int = 0
) -> Generator[Outputs, None, None]:
    """Each sample's outputs, from the model's first state."""
    session, input_count = model.session(), len(model.inputs)
    for index, sample in enumerate(samples, first_index):
        with naming(index):
            inputs = sample if preprocess is None else preprocess(sample)
            is_list = isinstance(inputs, tuple | list) and (input_count > 1 or len(inputs) == 1)
            session.reset()
            outputs = session.run(*inputs) if is_list else session.run(inputs)
        yield outputs
