"""Arm's model gives TFLite Micro's bits on what `assay convert` makes of a .tflite file."""

import numpy as np
import pytest
from tosa_tools import tosa_reference_model


@pytest.mark.parametrize(
    "network",
    [
        "ad01_int8",
        "kws_ref_model",
        "pretrainedResnet_quant",
        "pretrainedResnet_large_int8",
        "str_ww_ref_model",
        "vww_96_int8",
        "tf2_mobilenet_v2_1.0_224_ptq",
    ],
)
def test_int8_networks(cli, suites, tmp_path, network):
    folder, graph = suites / "tflite-goldens" / network, tmp_path / "model.tosa"
    done = cli("convert", folder / "model.tflite", graph)
    assert done.returncode == 0, done.stderr
    oracle = "tflm" if (folder / "tflm").exists() else "litert"
    inputs, outputs = np.load(folder / "input_0.npy"), np.load(folder / oracle / "output_0.npy")
    for x, expected in zip(inputs, outputs, strict=True):
        # TOSA holds uint8 as the int8 with the same bits.
        [result], _ = tosa_reference_model.run(graph.read_bytes(), [x.view(np.int8)])
        np.testing.assert_array_equal(result.astype(expected.dtype), expected)


def test_the_layers_in_the_way_are_named(cli, suites, tmp_path):
    model = suites / "tflite-goldens" / "kws_ref_model_float32" / "model.tflite"
    done = cli("convert", model, tmp_path / "model.tosa")
    assert done.returncode == 3
    assert "layer 0 (CONV_2D" in done.stderr
    assert "layer 2 (CONV_2D" in done.stderr
    assert not list(tmp_path.iterdir())
