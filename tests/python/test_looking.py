"""What `inspect --layers`, `model.layers` and `bench` show of a graph."""

import json

import pytest
from graphs import EXAMPLES
from mlir_texts import chain

import assay


def test_layers_of_a_tflite_model_are_the_files(cli, suites):
    path = suites / "models/mlperf-tiny/kws_ref_model.tflite"
    first, *_ = layers = assay.load(path).layers
    assert (len(layers), first.op, first.location) == (13, "CONV_2D", None)
    assert {
        "padding": "SAME",
        "stride_h": 2,
        "fused_activation_function": "RELU",
    }.items() <= first.attributes.items()
    assert [(each.index, each.shape) for each in first.inputs] == [
        (0, (-1, 49, 10, 1)),
        (17, (64, 10, 4, 1)),
        (3, (64,)),
    ]
    described = json.loads(cli("inspect", path, "--layers", "--json").stdout)["layers"][0]
    assert described["attributes"] == first.attributes
    assert [each["constant"] for each in described["inputs"]] == [False, True, True]
    assert len(described["inputs"][1]["quantization"]["scales"]) == 64
    assert "stride_h=2" in cli("inspect", path, "--layers").stdout
    assert "stride_h=2" not in cli("inspect", path).stdout


def test_layers_of_a_tosa_graph():
    (layer,) = assay.load(chain(("clamp", (-3, 5)), tensor="tensor<2xi8>").encode()).layers
    assert layer.attributes == {"min_val": -3, "max_val": 5, "nan_mode": "PROPAGATE"}
    assert (layer.index, layer.subgraph, layer.location) == (0, 0, 'loc("step0")')
    assert (layer.inputs[0].name, layer.outputs[0].shape) == ("input_0", (2,))


def test_totals_add_up(cli):
    report = json.loads(cli("bench", EXAMPLES / "shapes.tflite", "--seconds=0", "--json").stdout)
    for totals, key in [("operators", "op"), ("kernels", "kernel")]:
        assert {each["name"] for each in report[totals]} == {step[key] for step in report["layers"]}
        for total in report[totals]:
            times = [step["ms"] for step in report["layers"] if step[key] == total["name"]]
            assert (total["steps"], total["ms"]) == (len(times), pytest.approx(sum(times)))


def test_a_long_model_shows_its_slowest_steps(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(chain(*[("add", 1)] * 50))
    command = ["bench", tmp_path / "m.mlir", "--seconds=0", "--engine=reference"]
    assert cli(*command).stdout.count("loc(") == 20
    assert cli(*command, "--layers").stdout.count("loc(") == 50
