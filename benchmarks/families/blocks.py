"""Layers as TensorFlow operations on seeded random weights. Images are NHWC."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

Tensor = Any
Activation = Callable[[Tensor], Tensor]


def linear(x: Tensor) -> Tensor:
    return x


def swish(x: Tensor) -> Tensor:
    return x * tf.sigmoid(x)


def hard_sigmoid(x: Tensor) -> Tensor:
    return tf.nn.relu6(x + 3) * (1 / 6)


def hard_swish(x: Tensor) -> Tensor:
    return x * tf.nn.relu6(x + 3) * (1 / 6)


def upsample(x: Tensor, size: Sequence[int]) -> Tensor:
    return tf.image.resize(x, size, method="nearest")


class Layers:
    """Each call draws new weights, which keep the variance of its input.

    With `explicit_padding`, a window is preceded by a PAD, as in models that come from PyTorch.
    """

    def __init__(self, explicit_padding: bool = False) -> None:
        self.random = np.random.default_rng(0)
        self.explicit_padding = explicit_padding

    def weights(self, shape: Sequence[int], deviation: float) -> Tensor:
        return self.random.normal(0, deviation, shape).astype(np.float32)

    def biased(self, x: Tensor) -> Tensor:
        return x + self.weights(x.shape[-1:], 0.1)

    def padded(self, x: Tensor, size: int) -> tuple[Tensor, str]:
        if size == 1 or not self.explicit_padding:
            return x, "SAME"
        return tf.pad(x, [[0, 0], [size // 2] * 2, [size // 2] * 2, [0, 0]]), "VALID"

    def conv(self, x: Tensor, channels: int, size: int = 1, stride: int = 1) -> Tensor:
        shape = [size, size, x.shape[-1], channels]
        x, padding = self.padded(x, size)
        weights = self.weights(shape, (2 / math.prod(shape[:3])) ** 0.5)
        return self.biased(tf.nn.conv2d(x, weights, stride, padding))

    def depthwise(self, x: Tensor, size: int = 3, stride: int = 1) -> Tensor:
        x, padding = self.padded(x, size)
        weights = self.weights([size, size, x.shape[-1], 1], 1 / size)
        return self.biased(tf.nn.depthwise_conv2d(x, weights, [1, stride, stride, 1], padding))

    def separable(self, x: Tensor, channels: int, stride: int = 1) -> Tensor:
        return self.conv(tf.nn.relu6(self.depthwise(x, 3, stride)), channels)

    def dense(self, x: Tensor, channels: int) -> Tensor:
        return self.biased(x @ self.weights([x.shape[-1], channels], x.shape[-1] ** -0.5))

    def classifier(self, x: Tensor) -> Tensor:
        """Some classes stand out, as after training. LiteRT aborts on a thousand alike."""
        return tf.nn.softmax(self.dense(x, 1000) + self.weights([1000], 2))

    def squeeze_and_excite(self, x: Tensor, channels: int, gate: Activation) -> Tensor:
        squeezed = tf.nn.relu(self.conv(tf.reduce_mean(x, [1, 2], keepdims=True), channels))
        return x * gate(self.conv(squeezed, x.shape[-1]))

    def bottleneck(
        self,
        x: Tensor,
        shape: tuple[int, int, int, int],
        activation: Activation = tf.nn.relu6,
        excite: Activation = linear,
    ) -> Tensor:
        """An inverted residual. `shape` is the window, inner and outer channels, and stride."""
        size, inner, channels, stride = shape
        y = x if inner == x.shape[-1] else activation(self.conv(x, inner))
        y = self.conv(excite(activation(self.depthwise(y, size, stride))), channels)
        return x + y if x.shape == y.shape else y

    def layer_norm(self, x: Tensor) -> Tensor:
        mean = tf.reduce_mean(x, -1, keepdims=True)
        variance = tf.reduce_mean(tf.math.squared_difference(x, mean), -1, keepdims=True)
        factor = tf.math.rsqrt(variance + 1e-5) * (1 + self.weights(x.shape[-1:], 0.1))
        return x * factor + (self.weights(x.shape[-1:], 0.1) - mean * factor)

    def torch_layer_norm(self, x: Tensor) -> Tensor:
        centred = x - tf.reduce_mean(x, -1, keepdims=True)
        variance = tf.reduce_mean(centred * centred, -1, keepdims=True)
        normal = centred * tf.math.rsqrt(variance + 1e-5)
        return self.biased(normal * (1 + self.weights(x.shape[-1:], 0.1)))

    def attention(self, x: Tensor, heads: int) -> Tensor:
        _, length, width = x.shape
        query, key, value = (
            tf.transpose(tf.reshape(self.dense(x, width), [1, length, heads, -1]), [0, 2, 1, 3])
            for _ in range(3)
        )
        scores = tf.matmul(query, key, transpose_b=True) * (width // heads) ** -0.5
        mixed = tf.transpose(tf.nn.softmax(scores) @ value, [0, 2, 1, 3])
        return self.dense(tf.reshape(mixed, x.shape), width)

    def feed_forward(self, x: Tensor) -> Tensor:
        return self.dense(tf.nn.gelu(self.dense(x, 4 * x.shape[-1])), x.shape[-1])
