from collections.abc import Sequence
from typing import NamedTuple


class Quantization(NamedTuple):
    """real = scale * (integer - zero_point).

    Both are tuples, and `axis` is a number, if the tensor is quantized per channel.
    """

    scale: float | tuple[float, ...]
    zero_point: int | tuple[int, ...]
    axis: int | None = None

    @classmethod
    def of(cls, scales: Sequence[float], zero_points: Sequence[int], axis: int) -> "Quantization":
        if len(scales) == 1:
            return cls(scales[0], zero_points[0] if zero_points else 0)
        return cls(tuple(scales), tuple(zero_points), axis)
