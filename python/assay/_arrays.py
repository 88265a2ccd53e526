"""The rarer conversions of the extension module, which imports this when it needs one."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

_HELD_AS = {"int4": "int8", "int48": "int64", "shape": "int64", "mxint8": "uint8"}
_NARROW_FLOATS = {
    "bfloat16",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e8m0fnu",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float4_e2m1fn",
}


def numpy_dtype(name: str) -> np.dtype[Any]:
    """How arrays hold one of Assay's element types."""
    if name in _NARROW_FLOATS:
        import ml_dtypes  # It takes 2 MB, and most models have no use for it.

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype(_HELD_AS.get(name, name))


def is_torch_tensor(value: Any) -> bool:
    return hasattr(value, "detach")


def as_array(value: Any) -> NDArray[Any]:
    """NumPy's view of `value`, or a copy if there can be none."""
    try:
        if is_torch_tensor(value):
            value = value.detach()  # NumPy gets no view of one that records gradients.
            if str(getattr(value, "dtype", "")).removeprefix("torch.") in _NARROW_FLOATS:
                value = value.float()
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise InputError(f"an input must be an array of numbers: {error}") from error


def dense(value: ArrayLike) -> tuple[NDArray[Any], str]:
    """`value` in C order and native byte order, with the name of its element type.

    The types that NumPy lacks come as their bits.
    """
    array = as_array(value)
    dtype = array.dtype
    if dtype.name == "int4":
        array = array.astype(np.int8)
    elif dtype.name in _NARROW_FLOATS or dtype.name in ("void8", "void16"):
        array = array.view(f"u{dtype.itemsize}")
    elif dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise InputError(f"an input must be an array of numbers, but its type is {dtype}")
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"]), dtype.name
