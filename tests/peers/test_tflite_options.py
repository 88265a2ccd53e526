"""Options and oracle faults that the public suites leave out."""

import numpy as np
import pytest
from flatbuffers import flexbuffers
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

RELU, RELU6, TANH = 1, 3, 4


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def weights(rng, dtype, shape, scale=None, axis=0):
    values = random_values(rng, dtype, shape)
    if dtype == "float32":
        return constant(values / 4, dtype)
    return constant(np.maximum(values, -127) if dtype == "int8" else values, dtype, scale, 0, axis)


def lstm(rng, kind, features, **options):
    """`kind` is the type of the activations, or "hybrid"."""
    is_integer, cells = kind.startswith("int"), 12
    size = 7 if "projection" in features else cells
    dtype = kind if is_integer else "float32"
    fine = 256 if kind == "int16" else 1

    def matrix(*shape):
        return weights(
            rng, "float32" if kind == "float32" else "int8", shape, rng.uniform(2e-3, 6e-3)
        )

    def vector(integer_type, scale, length=cells):
        return weights(rng, integer_type if is_integer else "float32", (length,), scale)

    def activation(shape, scale, zero_point, **more):
        encoding = (scale / fine, zero_point * (fine == 1)) if is_integer else ()
        return Tensor(dtype, shape, *encoding, **more)

    def gates(make, count=4):
        return [None if gate == 0 and "coupled" in features else make() for gate in range(count)]

    def optional(feature, tensors):
        return tensors if feature in features else [None] * len(tensors)

    outer = (5, 2) if options.get("timeMajor") else (2, 5)
    peephole = (lambda: matrix(cells)) if kind == "hybrid" else (lambda: vector("int16", 2e-5))
    cell = (
        ("int16", (2, cells), 2.0 ** options.pop("power", -11))
        if is_integer
        else (dtype, (2, cells))
    )
    inputs = [
        activation((*outer, 9), 0.021, 5),
        *gates(lambda: matrix(cells, 9)),
        *gates(lambda: matrix(cells, size)),
        *optional("peephole", gates(peephole, 3)),
        *gates(lambda: vector("int64" if kind == "int16" else "int32", 1e-5)),
        *optional("projection", [matrix(size, cells), vector("int32", 1e-5, size)]),
        activation((2, size), 0.0083, -3, is_variable=True),
        Tensor(*cell, is_variable=True),
        *optional("norm", gates(lambda: vector("int16", 4e-5))),
    ]
    hidden = (0.0071, 4) if "projection" in features else (0.0083, -3)
    between = [Tensor("int16", (0,), 3e-4)] * 4 + [Tensor("int8", (0,), *hidden)]
    return Layer(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        inputs,
        [activation((*outer, size), 0.0083, -3)],
        ("UnidirectionalSequenceLSTM", {"fusedActivationFunction": TANH, **options}),
        between if is_integer else (),
    )


@pytest.mark.parametrize("kind", ["float32", "int8", "hybrid"])
@pytest.mark.parametrize(
    "features",
    ["peephole", "projection", "norm", "coupled", "coupled norm projection", "coupled peephole"],
)
def test_lstm_variants(rng, kind, features):
    layer = lstm(rng, kind, features, cellClip=1.5, projClip=0.8)
    assert_matches_oracles(layer, layer.random_steps(rng), LITERT)


@pytest.mark.parametrize(("kind", "oracles"), [("int8", BOTH), ("int16", TFLM)])
@pytest.mark.parametrize("power", range(-15, -8))
def test_lstm_cell_scales(rng, kind, oracles, power):
    layer = lstm(rng, kind, "", power=power, timeMajor=power % 2 == 0, cellClip=power % 3)
    assert_matches_oracles(layer, layer.random_steps(rng, 20), oracles)


@pytest.mark.parametrize("asymmetric", [False, True])
@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("dtype", ["int8", "int4"])
def test_hybrid_fully_connected(rng, dtype, per_channel, asymmetric):
    matrix = weights(rng, dtype, (6, 20), rng.uniform(0.01, 0.02, 6 if per_channel else 1))
    layer = Layer(
        "FULLY_CONNECTED",
        [Tensor("float32", (3, 20)), matrix, weights(rng, "float32", (6,))],
        [Tensor("float32", (3, 6))],
        (
            "FullyConnected",
            {"asymmetricQuantizeInputs": asymmetric, "fusedActivationFunction": RELU},
        ),
    )
    assert_matches_oracles(layer, layer.random_steps(rng), LITERT)


@pytest.mark.parametrize("asymmetric", [False, True])
def test_hybrid_matmul_and_svdf(rng, asymmetric):
    option = {"asymmetricQuantizeInputs": asymmetric}
    matmul = Layer(
        "BATCH_MATMUL",
        [Tensor("float32", (2, 3, 20)), weights(rng, "int8", (2, 20, 6), 0.01)],
        [Tensor("float32", (2, 3, 6))],
        ("BatchMatMul", option),
    )
    filters = [weights(rng, "int8", shape, 0.01) for shape in [(8, 20), (8, 3)]]
    state = Tensor("float32", (2, 24), is_variable=True)
    svdf = Layer(
        "SVDF",
        [Tensor("float32", (2, 20)), *filters, weights(rng, "float32", (4,)), state],
        [Tensor("float32", (2, 4))],
        ("SVDF", {"rank": 2, **option}),
    )
    for layer in (matmul, svdf):
        assert_matches_oracles(layer, layer.random_steps(rng, 4), LITERT)


def convolution(op, x, filters, bias, y):
    table = {"CONV_2D": "Conv2D", "DEPTHWISE_CONV_2D": "DepthwiseConv2D"}.get(op, "TransposeConv")
    options = {"strideH": 2, "strideW": 2}
    if op == "DEPTHWISE_CONV_2D":
        options["depthMultiplier"] = y.shape[3] // x.shape[3]
    inputs = [constant(y.shape), filters, x, bias] if op == "TRANSPOSE_CONV" else [x, filters, bias]
    return Layer(op, inputs, [y], (table, options))


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize(
    ("op", "shape", "size"),
    [
        ("CONV_2D", (8, 3, 3, 4), 3),
        ("CONV_2D", (8, 1, 1, 4), 3),
        ("DEPTHWISE_CONV_2D", (1, 3, 3, 8), 3),
        ("TRANSPOSE_CONV", (8, 3, 3, 4), 12),
    ],
)
def test_hybrid_convolutions(rng, op, shape, size, per_channel):
    scales = rng.uniform(0.01, 0.02, 8) if per_channel else np.full(8, 0.01)
    filters = weights(rng, "int8", shape, scales, axis=3 if shape[0] == 1 else 0)
    x, y = Tensor("float32", (2, 6, 6, 4)), Tensor("float32", (2, size, size, 8))
    layer = convolution(op, x, filters, weights(rng, "float32", (8,)), y)
    assert_matches_oracles(layer, layer.random_steps(rng), LITERT)


@pytest.mark.parametrize(
    ("op", "shape", "size", "dtype", "bias", "oracles"),
    [
        ("CONV_2D", (8, 3, 3, 2), 3, "int8", "int32", BOTH),
        ("CONV_2D", (8, 3, 3, 2), 3, "int16", "int64", BOTH),
        ("TRANSPOSE_CONV", (8, 3, 3, 4), 12, "int16", "int32", LITERT),
        ("TRANSPOSE_CONV", (8, 4, 4, 4), 11, "int8", "int32", BOTH),
    ],
)
def test_grouped_and_transposed_convolutions(rng, op, shape, size, dtype, bias, oracles):
    scales = rng.uniform(0.002, 0.004, 8)
    x, y = Tensor(dtype, (2, 6, 6, 4), 0.02), Tensor(dtype, (2, size, size, 8), 0.04)
    layer = convolution(
        op, x, weights(rng, "int8", shape, scales), weights(rng, bias, (8,), scales * 0.02), y
    )
    assert_matches_oracles(layer, layer.random_steps(rng), oracles)


@pytest.mark.parametrize(
    ("dtype", "regular", "classes_each", "oracles"),
    [
        ("float32", False, 1, BOTH),
        ("float32", True, 1, BOTH),
        ("uint8", False, 1, LITERT),
        ("uint8", True, 1, LITERT),
        ("uint8", False, 3, LITERT),
    ],
)
@pytest.mark.parametrize("threshold", [0.1, 0.7])
def test_detections_with_tied_scores(rng, dtype, regular, classes_each, oracles, threshold):
    count, most = 60, 40
    options = {
        **dict.fromkeys(["y_scale", "x_scale", "h_scale", "w_scale"], 8.0),
        "max_detections": most,
        "max_classes_per_detection": classes_each,
        "detections_per_class": 5,
        "num_classes": 6,
        "use_regular_nms": regular,
        "nms_score_threshold": threshold,
        "nms_iou_threshold": 0.3,
    }
    scale = 1 / 64 if dtype == "uint8" else None
    stored = (lambda real: real * 64) if scale else (lambda real: real)
    anchors = constant(stored(rng.uniform(0.1, 1, (count, 4))), dtype, scale)
    rows = most * classes_each
    layer = Layer(
        "TFLite_Detection_PostProcess",
        [Tensor(dtype, (1, count, 4), scale), Tensor(dtype, (1, count, 7), scale), anchors],
        [Tensor("float32", shape) for shape in [(1, rows, 4), (1, rows), (1, rows), (1,)]],
        bytes(flexbuffers.Dumps(options)),
    )
    scores = stored(rng.integers(0, 4, (1, count, 7)) / 4).astype(dtype)
    steps = [[random_values(rng, dtype, (1, count, 4)), scores]]
    for oracle in oracles:
        [outputs] = run_oracle(oracle, layer, steps)
        # The oracles leave the rows without a detection as they find them.
        for output in outputs[:3]:
            output[:, int(outputs[3][0]) * classes_each :] = 0
        assert_gives([outputs], layer, steps, oracle)


def int8(shape, scale=0.05, zero_point=0):
    return Tensor("int8", shape, scale, zero_point)


def booleans(shape):
    return Tensor("bool", shape)


def faults_and_corners():
    rng = np.random.default_rng(2)
    row, long, image = (4, 64), (2, 400), (1, 5, 6, 2)
    integers, reals = Tensor("int32", row), Tensor("float32", row)
    yield Layer("ADD_N", [int8(row, 0.05, 9)] * 3, [int8(row, 0.1, -4)]), TFLM
    yield (
        Layer("CUMSUM", [int8(long, 0.05, -60), constant(1)], [int8(long, 2)], ("Cumsum", {})),
        TFLM,
    )
    blocks = [int8(image, 0.05, 7), constant([2, 2]), constant([[1, 0], [2, 2]])]
    yield Layer("SPACE_TO_BATCH_ND", blocks, [int8((4, 3, 5, 2), 0.05, 7)]), LITERT
    yield Layer("EQUAL", [int8((64, 64), 0.001)] * 2, [booleans((64, 64))]), BOTH
    yield (
        Layer("GREATER", [Tensor("int16", row, 1e-6), Tensor("int16", row, 3e-6)], [booleans(row)]),
        LITERT,
    )
    for op in ("ADD", "SUB", "MUL"):
        options = (op.capitalize(), {"fusedActivationFunction": RELU6})
        yield Layer(op, [integers, integers], [integers], options), BOTH
    state = Tensor("int8", (2, 24), 0.04, 11, is_variable=True)
    filters = [weights(rng, "int8", shape, 0.004) for shape in [(8, 20), (8, 3)]]
    inputs = [int8((2, 20)), *filters, weights(rng, "int32", (4,), 0.04 * 0.004), state]
    yield (
        Layer(
            "SVDF", inputs, [int8((2, 4))], ("SVDF", {"rank": 2, "fusedActivationFunction": RELU})
        ),
        TFLM,
    )
    window = {"padding": 1, "strideH": 1, "strideW": 1, "filterHeight": 133, "filterWidth": 133}
    plane, pooled = Tensor("int16", (1, 135, 134, 2), 0.1), Tensor("int16", (1, 3, 2, 2), 0.1)
    yield Layer("AVERAGE_POOL_2D", [plane], [pooled], ("Pool2D", window)), BOTH
    yield (
        Layer("FLOOR_DIV", [constant(np.arange(256).reshape(row), "float32"), reals], [reals]),
        BOTH,
    )
    yield (
        Layer(
            "FLOOR_DIV",
            [constant([1, -1, 3], "float32"), constant([0.1, 0.1, -0.3], "float32")],
            [Tensor("float32", (3,))],
        ),
        BOTH,
    )
    yield Layer("CAST", [Tensor("int64", row)], [reals]), LITERT
    yield Layer("CAST", [reals], [Tensor("int64", row)]), LITERT
    flags = constant([[0, 0, 1, 0], [0, 0, 0, 0], [1, 0, 1, 1]], "bool")
    grid = Tensor("float32", flags.shape)
    yield Layer("SELECT", [flags, grid, grid], [grid]), LITERT
    yield (
        Layer("REDUCE_ANY", [flags, constant([1])], [Tensor("bool", (3,))], ("Reducer", {})),
        LITERT,
    )
    yield Layer("TILE", [int8(row), constant([2, 3])], [int8((8, 192))]), LITERT
    yield Layer("GELU", [reals], [reals], ("Gelu", {"approximate": True})), LITERT
    yield Layer("GELU", [reals], [reals], ("Gelu", {})), LITERT
    yield Layer("POW", [reals, constant(2, "float32")], [reals]), LITERT
    yield Layer("MEAN", [integers, constant([1])], [Tensor("int32", (4,))], ("Reducer", {})), LITERT
    yield (
        Layer(
            "ARG_MIN",
            [integers, constant(1)],
            [Tensor("int64", (4,))],
            ("ArgMin", {"outputType": 4}),
        ),
        LITERT,
    )
    picks = constant(rng.integers(0, 6, (1, 5, 3)))
    yield (
        Layer(
            "GATHER",
            [int8(image), picks],
            [int8((1, 5, 3, 2))],
            ("Gather", {"axis": 2, "batchDims": 2}),
        ),
        BOTH,
    )


@pytest.mark.parametrize(
    ("layer", "oracles"), [pytest.param(*case, id=case[0].op) for case in faults_and_corners()]
)
def test_faults_and_corners(rng, layer, oracles):
    assert_matches_oracles(layer, layer.random_steps(rng, 4), oracles)


def test_slice_that_starts_where_an_input_says(rng):
    layer = Layer("SLICE", [int8((6, 5)), Tensor("int32", (2,)), constant([2, 3])], [int8((2, 3))])
    steps = [[random_values(rng, "int8", (6, 5)), np.int32(start)] for start in ([0, 0], [4, 1])]
    assert_matches_oracles(layer, steps)
