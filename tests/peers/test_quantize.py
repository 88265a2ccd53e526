"""`quantize` and `dequantize` against the operators of TFLite Micro and LiteRT."""

import numpy as np
import pytest
from tflite_models import BOTH, Layer, Tensor, run_oracle

import assay


@pytest.mark.parametrize("oracle", BOTH)
@pytest.mark.parametrize(
    ("dtype", "scale", "zero_point"),
    [("int8", 1 / 255, -128), ("int8", 0.25, 3), ("int16", 0.0123, 0)],
)
def test_both_ways_give_the_operators_bits(oracle, dtype, scale, zero_point):
    halves = (np.arange(-700, 700) / 2 * scale).astype(np.float32)
    reals = np.concatenate([halves, np.nextafter(halves, 9), np.nextafter(halves, -9), halves * 99])
    real, integer = Tensor("float32", reals.shape), Tensor(dtype, reals.shape, scale, zero_point)
    quantize = Layer("QUANTIZE", [real], [integer])
    port = assay.load(quantize.file()).outputs[0]
    [[integers]] = run_oracle(oracle, quantize, [[reals]])
    np.testing.assert_array_equal(port.quantize(reals), integers, strict=True)
    [[restored]] = run_oracle(oracle, Layer("DEQUANTIZE", [integer], [real]), [[integers]])
    np.testing.assert_array_equal(port.dequantize(integers), restored, strict=True)
