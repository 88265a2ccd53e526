"""The operators that only LiteRT has, with the ties and options that the suites lack."""

import numpy as np
import pytest
from tflite_models import LITERT, Layer, Tensor, assert_matches_oracles, constant

RNG = np.random.default_rng(0)


def reals(*shape):
    return Tensor("float32", shape)


def integers(*shape):
    return Tensor("int32", shape)


def volume(name, padding, strides, dilation, bias):
    window = {"padding": padding, "dilationDFactor": dilation, "dilationHFactor": 1}
    window |= dict(zip(("strideD", "strideH", "strideW"), strides, strict=True))
    window |= {"dilationWFactor": dilation, "fusedActivationFunction": 1}
    weights = constant(RNG.normal(size=(2, 3, 2, 3, 4)), "float32")
    size = (2, 5, 6, 7, 3)
    if name == "CONV_3D":
        inputs = [reals(*size), weights, constant(RNG.normal(size=4), "float32") if bias else None]
    else:
        reach = np.array([dilation, 2, dilation]) * padding
        given = -((reach - size[1:4]) // strides)
        inputs = [constant(size), weights, reals(2, *given, 4)]
        inputs += [constant(RNG.normal(size=3), "float32")] * bias
    return Layer(name, [each for each in inputs if each], [reals(*size)], ("Conv3D", window))


LAYERS = [
    *(
        volume(name, *choices)
        for name in ("CONV_3D", "CONV_3D_TRANSPOSE")
        for choices in ((0, (1, 2, 3), 1, True), (1, (2, 1, 2), 1, False), (0, (1, 1, 1), 2, True))
    ),
    Layer("RANGE", [constant(9), constant(-4), constant(-3)], [integers(5)]),
    Layer("RANGE", [constant(x, "float32") for x in (0.1, 2, 0.3)], [reals(7)]),
    *(
        Layer(
            "REDUCE_PROD",
            [reals(2, 3, 4), constant(axes)],
            [reals(1)],
            ("Reducer", {"keepDims": k}),
        )
        for axes, k in (([1], True), ([0, -1], False))
    ),
    Layer("SIGN", [reals(9)], [reals(9)]),
    Layer("SIGN", [integers(9)], [integers(9)]),
    Layer("ATAN2", [reals(9), reals(9)], [reals(9)]),
    *(
        Layer("BITWISE_XOR", [Tensor(t, (3, 4)), Tensor(t, (4,))], [Tensor(t, (3, 4))])
        for t in ("int8", "uint8", "int16", "uint32")
    ),
    *(
        Layer("RIGHT_SHIFT", [Tensor(t, (3, 4)), constant([0, 1, 7, 40], t)], [Tensor(t, (3, 4))])
        for t in ("int8", "uint8", "int16", "uint16", "int32", "uint32")
    ),
    Layer(
        "LOCAL_RESPONSE_NORMALIZATION",
        [reals(1, 2, 2, 7)],
        [reals(1, 2, 2, 7)],
        ("LocalResponseNormalization", {"radius": 2, "bias": 1.5, "alpha": 0.3, "beta": 0.75}),
    ),
    *(
        Layer(
            "ONE_HOT",
            [constant([[0, 3], [-1, 4]]), constant(4), reals(), reals()],
            [reals(2, 2, 4)],
            ("OneHot", {"axis": axis}),
        )
        for axis in (-1, 0, 1)
    ),
    *(
        Layer("TOPK_V2", [Tensor(t, (2, 900)), constant(k)], [Tensor(t, (2, k)), integers(2, k)])
        for t, k in (("int8", 40), ("uint8", 900), ("float32", 1))
    ),
    *(
        Layer(
            "SCATTER_ND",
            [constant([[0, 1], [2, 0], [0, 1]]), Tensor(t, (3, 4)), constant([3, 2, 4])],
            [Tensor(t, (3, 2, 4))],
        )
        for t in ("float32", "int8", "uint8", "int32")
    ),
    *(
        Layer(
            "REVERSE_SEQUENCE",
            [reals(4, 3, 4), constant([0, 4, 1, 3])],
            [reals(4, 3, 4)],
            ("ReverseSequence", {"seqDim": time, "batchDim": 2 - time}),
        )
        for time in (0, 2)
    ),
]


@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: f"{layer.op}-{layer.outputs[0].dtype}")
def test_gives_literts_result(layer):
    assert_matches_oracles(layer, layer.random_steps(np.random.default_rng(1)), LITERT)


def test_where_finds_as_many_as_each_run_has():
    layer = Layer("WHERE", [Tensor("bool", (3, 4))], [Tensor("int64", (1, 2))])
    steps = [[np.random.default_rng(1).random((3, 4)) < share] for share in (0.2, 0.9, 0.5)]
    assert_matches_oracles(layer, steps, LITERT)


@pytest.mark.parametrize("sigma", [None, 0, 0.5])
def test_suppression_breaks_ties_as_litert_does(sigma):
    limits = [constant(20), constant(0.3, "float32"), constant(0.1, "float32")]
    layer = Layer("NON_MAX_SUPPRESSION_V4", [reals(50, 4), reals(50), *limits], [integers(20)])
    if sigma is not None:
        layer.op = "NON_MAX_SUPPRESSION_V5"
        layer.inputs.append(constant(sigma, "float32"))
        layer.outputs.append(reals(20))
    layer.outputs.append(integers())
    rng = np.random.default_rng(1)
    steps = [
        [np.float32(rng.random((50, 4))), np.float32(rng.integers(0, 6, 50) / 5)] for _ in range(9)
    ]
    assert_matches_oracles(layer, steps, LITERT)
