"""One decode step of a language model with the sizes of SmolLM2-135M, and seeded weights."""

import math
from typing import Any

from mlir_writer import Value, Writer, array

LAYERS, WIDTH, HIDDEN, VOCABULARY = 30, 576, 1536, 49152
HEADS, CACHED_HEADS, HEAD_WIDTH = 9, 3, 64


class Decoder(Writer):
    """From a token and its position to the scores of the next one.

    In int8, the products and the caches are integers, and what lies between them is float32.
    """

    def __init__(self, element: str, cache_length: int) -> None:
        import numpy as np

        super().__init__()
        self.element, self.cache_length = element, cache_length
        self.random = np.random.default_rng(0)
        self.weight_bytes = self.cache_bytes = 0
        self.token, self.position = self.input([1, 1], "i32"), self.input([1, 1], "i32")

    def number(self, value: float, like: Value) -> Value:
        import numpy as np

        return self.constant(np.full([1] * len(like.shape), value), like.element)

    def times(self, a: Value, b: Value | float) -> Value:
        other = b if isinstance(b, Value) else self.number(b, a)
        shape = [max(pair) for pair in zip(a.shape, other.shape, strict=True)]
        return self.apply("mul", [a, other, self.constant(0, "i8")], shape)

    def reduce(self, op: str, x: Value) -> Value:
        return self.apply(op, [x], [*x.shape[:-1], 1], axis=f"{len(x.shape) - 1} : i32")

    def narrow(self, x: Value, scale: float = 1 / 32) -> Value:
        """To the type of the products' operands."""
        if self.element == "f32":
            return x
        return self.apply("cast", [self.times(x, 1 / scale)], element="i8")

    def widen(self, x: Value, scale: float) -> Value:
        if self.element == "f32":
            return x
        return self.times(self.apply("cast", [x], element="f32"), scale)

    def weights(self, outputs: int, inputs: int) -> Value:
        values: Any = self.random.integers(-127, 128, [outputs, 1, 1, inputs], "int8")
        if self.element == "f32":
            values = values.astype("float32") * weight_scale(inputs)
        self.weight_bytes += values.nbytes
        return self.constant(values, self.element)

    def linear(self, x: Value, weights: Value) -> Value:
        outputs, inputs = weights.shape[0], weights.shape[3]
        sums = "f32" if self.element == "f32" else "i32"
        zero, ones = self.constant(0, self.element), array("i64", [1, 1])
        window = {"pad": array("i64", [0] * 4), "stride": ones, "dilation": ones}
        operands = [self.reshape(x, 1, 1, 1, inputs), weights, self.constant(0, sums), zero, zero]
        y = self.apply("conv2d", operands, [1, 1, 1, outputs], sums, acc_type=sums, **window)
        return self.widen(self.reshape(y, 1, 1, outputs), weight_scale(inputs) / 32)

    def project(self, x: Value, outputs: int) -> Value:
        return self.linear(x, self.weights(outputs, math.prod(x.shape)))

    def matmul(self, a: Value, b: Value, scale: float) -> Value:
        zero, sums = self.constant(0, self.element), "f32" if self.element == "f32" else "i32"
        y = self.apply("matmul", [a, b, zero, zero], [*a.shape[:2], b.shape[2]], sums)
        return self.widen(y, scale)

    def normalize(self, x: Value) -> Value:
        mean = self.times(self.reduce("reduce_sum", self.times(x, x)), 1 / WIDTH)
        factor = self.apply("rsqrt", [self.apply("add", [mean, self.number(1e-5, mean)])])
        gains = self.constant(self.random.uniform(0.5, 1.5, x.shape), "f32")
        return self.narrow(self.times(self.times(x, factor), gains))

    def rotate(self, x: Value, heads: int, cos: Value, sin: Value) -> Value:
        x = self.reshape(x, heads, 1, HEAD_WIDTH)
        half = [heads, 1, HEAD_WIDTH // 2]
        first, second = (
            self.apply("slice", [x, self.sizes([0, 0, start]), self.sizes(half)], half)
            for start in (0, HEAD_WIDTH // 2)
        )
        turned = self.apply("concat", [self.times(second, -1), first], x.shape, axis="2 : i32")
        return self.apply("add", [self.times(x, cos), self.times(turned, sin)])

    def cached(self, row: Value) -> Value:
        """Adds a row to a new cache, and returns all rows for each head."""
        length, sharers = self.cache_length, HEADS // CACHED_HEADS
        name, cache = self.read_variable([1, length, CACHED_HEADS * HEAD_WIDTH], self.element)
        self.cache_bytes += math.prod(cache.shape) * (4 if self.element == "f32" else 1)
        row = self.reshape(self.narrow(row), 1, 1, cache.shape[2])
        cache = self.apply("scatter", [cache, self.position, row])
        self.write_variable(name, cache)
        x = self.transpose(self.reshape(cache, length, CACHED_HEADS, 1, HEAD_WIDTH), 1, 2, 0, 3)
        shape = [CACHED_HEADS, sharers, length, HEAD_WIDTH]
        x = self.apply("tile", [x, self.sizes([1, sharers, 1, 1])], shape)
        return self.reshape(x, HEADS, length, HEAD_WIDTH)

    def attend(self, x: Value, cos: Value, sin: Value, mask: Value) -> Value:
        query = self.rotate(self.project(x, WIDTH), HEADS, cos, sin)
        key = self.rotate(self.project(x, CACHED_HEADS * HEAD_WIDTH), CACHED_HEADS, cos, sin)
        keys, values = self.cached(key), self.cached(self.project(x, CACHED_HEADS * HEAD_WIDTH))
        scores = self.matmul(self.narrow(query), self.transpose(keys, 0, 2, 1), 1 / 32 / 32)
        scores = self.apply("add", [self.times(scores, HEAD_WIDTH**-0.5), mask])
        powers = self.apply("exp", [self.apply("sub", [scores, self.reduce("reduce_max", scores)])])
        shares = self.times(powers, self.apply("reciprocal", [self.reduce("reduce_sum", powers)]))
        mixed = self.matmul(self.narrow(shares, 1 / 127), values, 1 / 127 / 32)
        return self.project(self.narrow(mixed), WIDTH)

    def feed_forward(self, x: Value) -> Value:
        gate, up = self.project(x, HIDDEN), self.project(x, HIDDEN)
        gated = self.times(self.times(gate, self.apply("sigmoid", [gate])), up)
        return self.project(self.narrow(gated), WIDTH)

    def write(self) -> bytes:
        import numpy as np

        place = self.reshape(self.apply("cast", [self.position], element="f32"), 1, 1, 1)
        rates = np.tile(1e5 ** (-np.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH), [1, 1, 2])
        angles = self.times(self.constant(rates, "f32"), place)
        cos, sin = self.apply("cos", [angles]), self.apply("sin", [angles])
        places = self.constant(np.arange(self.cache_length)[None, None], "f32")
        ahead = self.apply("maximum", [self.apply("sub", [places, place]), self.number(0, places)])
        mask = self.times(ahead, -1e9)

        embedding = self.weights(VOCABULARY, WIDTH)  # The last product shares it.
        table = self.reshape(embedding, 1, VOCABULARY, WIDTH)
        x = self.widen(
            self.apply("gather", [table, self.token], [1, 1, WIDTH]), weight_scale(WIDTH)
        )
        for _ in range(LAYERS):
            x = self.apply("add", [x, self.attend(self.normalize(x), cos, sin, mask)])
            x = self.apply("add", [x, self.feed_forward(self.normalize(x))])
        return self.module(self.linear(self.normalize(x), embedding))


def weight_scale(inputs: int) -> float:
    """It keeps a layer's outputs about as large as its inputs."""
    return 1 / (73 * math.sqrt(inputs))
