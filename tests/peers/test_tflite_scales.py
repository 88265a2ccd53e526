"""Integer operators at random scales, on enough values to show a multiplier's last bit."""

import numpy as np
import pytest
from tflite_models import (
    BOTH,
    LITERT,
    TFLM,
    Layer,
    Tensor,
    assert_gives,
    assert_matches_oracles,
    constant,
    random_values,
    run_oracle,
)

SEEDS = range(4)


def quantized(rng, dtype, shape, lowest=2.0, highest=12.0):
    """Its values span between `lowest` and `highest`."""
    limits = np.iinfo(dtype)
    scale = np.float32(rng.uniform(lowest, highest) / (limits.max - limits.min))
    zero_point = 0 if dtype == "int16" else rng.integers(limits.min + 64, limits.max - 64)
    return Tensor(dtype, shape, scale, zero_point)


def oracles_of(dtype):
    return LITERT if dtype == "uint8" else BOTH


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("op", ["ADD", "SUB", "MUL", "PRELU"])
def test_two_inputs(op, dtype, seed):
    rng = np.random.default_rng(seed)
    a, b, output = (quantized(rng, dtype, (1, 64, 64, 32)) for _ in range(3))
    if op == "PRELU":
        alpha = quantized(rng, "int8" if dtype == "int16" else dtype, (1, 1, 32), 1, 2)
        b = constant(random_values(rng, alpha.dtype, alpha.shape), alpha.dtype, alpha.scale)
    layer = Layer(op, [a, b], [output])
    assert_matches_oracles(layer, layer.random_steps(rng), oracles_of(dtype))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("dtype", "oracles"), [("int8", BOTH), ("int16", TFLM)])
def test_squared_difference(dtype, oracles, seed):
    rng = np.random.default_rng(seed)
    a, b = (quantized(rng, dtype, (256, 256)) for _ in range(2))
    layer = Layer("SQUARED_DIFFERENCE", [a, b], [quantized(rng, dtype, a.shape, 20, 60)])
    assert_matches_oracles(layer, layer.random_steps(rng), oracles)


@pytest.mark.parametrize("seed", SEEDS)
def test_division(seed):
    rng = np.random.default_rng(seed)
    a, b, output = (quantized(rng, "int16", (100_000,)) for _ in range(3))
    steps = [[rng.integers(8000, 32767, a.shape).astype("int16") for _ in range(2)]]
    assert_matches_oracles(Layer("DIV", [a, b], [output], ("Div", {})), steps, LITERT)


@pytest.mark.parametrize("seed", SEEDS)
def test_svdf(seed):
    rng = np.random.default_rng(seed)
    x, y, features = (
        quantized(rng, "int8", shape, 4, 6) for shape in [(9000, 4), (9000, 8), (8, 4)]
    )
    state, time = (quantized(rng, "int16", shape, 2, 16) for shape in [(9000, 16), (8, 2)])
    state.is_variable = True
    weights = [
        constant(random_values(rng, t.dtype, t.shape), t.dtype, t.scale) for t in (features, time)
    ]
    bias = constant(np.zeros(8), "int32", state.scale * time.scale)
    options = ("SVDF", {"rank": 1, "fusedActivationFunction": 1})
    layer = Layer("SVDF", [x, *weights, bias, state], [y], options)
    assert_matches_oracles(layer, layer.random_steps(rng, 10))


def every_value(tensor, lowest=None):
    limits = np.iinfo(tensor.dtype)
    values = np.arange(limits.min, limits.max + 1).clip(lowest, limits.max)
    return [[values.astype(tensor.dtype).reshape(tensor.shape)]]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("op", "dtype", "oracles"),
    [
        *[(op, "int8", BOTH) for op in ("RELU", "LEAKY_RELU", "ABS", "RSQRT", "ELU", "HARD_SWISH")],
        *[(op, "int16", BOTH) for op in ("RELU", "RELU6", "ABS", "RSQRT", "QUANTIZE")],
        *[
            (op, dtype, LITERT)
            for op in ("EXP", "LOG", "SQRT", "GELU")
            for dtype in ("int8", "int16")
        ],
        ("RELU6", "int8", BOTH),
        ("RELU_N1_TO_1", "int8", LITERT),
        ("RELU_0_TO_1", "int8", LITERT),
        ("NEG", "int8", LITERT),
    ],
)
def test_one_input(op, dtype, oracles, seed):
    rng = np.random.default_rng(seed)
    shape = (1, 1 << np.iinfo(dtype).bits)
    x, y = quantized(rng, dtype, shape), quantized(rng, dtype, shape)
    options = {
        "LEAKY_RELU": ("LeakyRelu", {"alpha": rng.uniform(-0.5, 1.5)}),
        "GELU": ("Gelu", {"approximate": seed % 2 == 1}),
    }
    steps = every_value(x, x.zero_point if "SQRT" in op else None)
    assert_matches_oracles(Layer(op, [x], [y], options.get(op)), steps, oracles)


@pytest.mark.parametrize("seed", SEEDS)
def test_leaky_relu_of_int16(seed):
    """Only `litert`: TFLite Micro's package misses its own goldens, which `tflm` is held to."""
    rng = np.random.default_rng(seed)
    x, y = (quantized(rng, "int16", (1, 65536)) for _ in range(2))
    layer = Layer("LEAKY_RELU", [x], [y], ("LeakyRelu", {"alpha": rng.uniform(-0.5, 1.5)}))
    steps = every_value(x)
    assert_gives(run_oracle("litert", layer, steps), layer, steps, "litert")


@pytest.mark.parametrize("scale", [2.0**-13, 2.0**-12, 2.0**-11, 3.1e-5, 7.7e-4])
@pytest.mark.parametrize("op", ["LOGISTIC", "TANH"])
def test_sigmoids_of_int16(op, scale):
    x = Tensor("int16", (1, 65536), scale)
    assert_matches_oracles(Layer(op, [x], [Tensor("int16", x.shape, 2.0**-15)]), every_value(x))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("op", "dtype", "scale", "zero_point"),
    [
        ("SOFTMAX", "int8", 1 / 256, -128),
        ("SOFTMAX", "uint8", 1 / 256, 0),
        ("SOFTMAX", "int16", 1 / 32768, 0),
        ("LOG_SOFTMAX", "int8", 1 / 16, 127),
        ("LOG_SOFTMAX", "uint8", 1 / 16, 255),
        ("L2_NORMALIZATION", "int8", 1 / 128, 0),
        ("L2_NORMALIZATION", "uint8", 1 / 128, 128),
    ],
)
def test_rows(op, dtype, scale, zero_point, seed):
    rng = np.random.default_rng(seed)
    x = quantized(rng, dtype, (4000, 2 + 5 * seed), 1, 60)
    options = {
        "SOFTMAX": ("Softmax", {"beta": rng.uniform(0.3, 2)}),
        "L2_NORMALIZATION": ("L2Norm", {}),
    }
    layer = Layer(op, [x], [Tensor(dtype, x.shape, scale, zero_point)], options.get(op))
    assert_matches_oracles(layer, layer.random_steps(rng), oracles_of(dtype))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("op", "dtype", "bias"),
    [
        *[("FULLY_CONNECTED", "int16", bias) for bias in ("int32", "int64")],
        ("FULLY_CONNECTED", "int8", "int32"),
        ("FULLY_CONNECTED", "uint8", "int32"),
        ("BATCH_MATMUL", "int8", None),
        ("BATCH_MATMUL", "int16", None),
    ],
)
def test_products_with_weights_that_arrive_at_run_time(op, dtype, bias, seed):
    rng = np.random.default_rng(seed)
    x, y = quantized(rng, dtype, (4000, 8)), quantized(rng, dtype, (4000, 32), 20, 40)
    weights = quantized(rng, "int8" if bias and dtype == "int16" else dtype, (32, 8), 2, 4)
    if bias is None:
        layer = Layer(op, [x, weights], [y], ("BatchMatMul", {"adjY": True}))
    else:
        weights.zero_point = weights.zero_point if dtype == "uint8" else 0
        offsets = constant(rng.integers(-999, 999, 32), bias, x.scale * weights.scale)
        layer = Layer(op, [x, weights, offsets], [y], ("FullyConnected", {}))
    assert_matches_oracles(layer, layer.random_steps(rng), oracles_of(dtype))


@pytest.mark.parametrize("sizes", [(7, 19), (33, 129), (8, 16), (40, 2), (1, 5), (9, 1), (5, 5)])
@pytest.mark.parametrize("mode", [{}, {"alignCorners": True}, {"halfPixelCenters": True}])
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "float32"])
@pytest.mark.parametrize("table", ["ResizeBilinear", "ResizeNearestNeighbor"])
def test_resize(table, dtype, mode, sizes):
    rng = np.random.default_rng(sizes)
    scale = None if dtype == "float32" else 0.1
    x, y = (Tensor(dtype, (2, size, size, 3), scale) for size in sizes)
    op = "RESIZE_BILINEAR" if table == "ResizeBilinear" else "RESIZE_NEAREST_NEIGHBOR"
    layer = Layer(op, [x, constant(y.shape[1:3])], [y], (table, mode))
    assert_matches_oracles(layer, layer.random_steps(rng, 1), LITERT)
