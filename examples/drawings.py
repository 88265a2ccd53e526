"""Noisy drawings of four shapes, from which the example networks learn."""

import numpy as np
from numpy.typing import NDArray

SIZE = 32
CLASSES = ["disc", "square", "cross", "triangle"]
rng = np.random.default_rng(0)


def draw(label: int) -> NDArray[np.int8]:
    y, x = np.mgrid[:SIZE, :SIZE] - SIZE / 2 + rng.uniform(-3, 3, (2, 1, 1))
    radius = rng.uniform(7, 12)
    box = np.maximum(abs(x), abs(y)) < radius
    shapes = [
        np.hypot(x, y) < radius,
        box,
        box & (np.minimum(abs(x), abs(y)) < radius / 3),
        box & (2 * abs(x) < y + radius),
    ]
    pixels = np.where(shapes[label], 100, -100) + rng.normal(0, 6, (SIZE, SIZE))
    return np.asarray(pixels.clip(-128, 127).reshape(1, SIZE, SIZE, 1), np.int8)
