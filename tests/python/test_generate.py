"""`assay generate` and `assay.generate`."""

import json

import numpy as np
import pytest
from graphs import NETWORK

import assay

TFLITE = NETWORK.with_suffix(".tflite")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize(
    "flags",
    [
        "--format tflite",
        "--format tflite --arithmetic litert",
        "--format tflite --arithmetic single-rounding --steps 3",
        "--format tflite --layers 9",
        "--format tosa",
        "--format tosa --layers 9",
        "--format tosa --invalid",
        "--format cmsis",
        "--format CMSIS --arithmetic single-rounding",
        f"--like {TFLITE} --layers 2",
        f"--like {TFLITE} --format tosa",
        f"--like {NETWORK}",
    ],
)
def test_the_other_engine_passes_the_folders(cli, tmp_path, flags):
    done = cli(
        "generate", *flags.split(), "--count", 250, "--max-case-bytes", 20_000, "-o", tmp_path
    )
    assert done.returncode == 0, done.stderr
    for engine in ("reference", "fast"):
        judged = cli("test", tmp_path, "--engine", engine)
        assert judged.stdout.endswith("250 passed, 0 failed, 0 skipped\n")


@pytest.mark.parametrize("format", ["tflite", "tosa", "cmsis"])
def test_python_and_the_command_give_the_same_cases(cli, tmp_path, format):
    done = cli("generate", "--format", format, "--count", 9, "--seed", 7, "-o", tmp_path, "--json")
    cases = assay.generate(format=format, count=20, seed=7)
    for entry, case in zip(json.loads(done.stdout)["cases"], cases, strict=False):
        case.save(tmp_path / "saved" / str(case.index))
        assert files_in(tmp_path / "saved" / str(case.index)) == files_in(
            tmp_path / entry["folder"]
        )
        assert (case.operator, case.type) == (entry["operator"], entry["type"])
    assert next(assay.generate(format, seed=8)).model != next(assay.generate(format, seed=7)).model


def test_steps_carry_state():
    differ = 0
    for case in assay.generate(operators="svdf", types="int8", steps=4, count=20):
        model = assay.load(case.model, engine="reference")
        np.testing.assert_array_equal([model.run(x)[0] for x in case.inputs[0]], case.outputs[0])
        model.reset()
        differ += (model.run(case.inputs[0][3])[0] != case.outputs[0][3]).any()
    assert differ > 5


@pytest.mark.parametrize("format", ["tflite", "tosa"])
@pytest.mark.parametrize("layers", [2, 40])
def test_a_graph_has_so_many_layers(format, layers):
    for case in assay.generate(format, layers=layers, count=12):
        names = case.operator.split("+")
        # In TOSA a skip connection may need a RESCALE of its own.
        assert layers <= len(names) <= layers + names.count("RESCALE") // 2


def test_a_models_own_layers_keep_their_shapes():
    shapes = [(1, *tensor.shape[1:]) for tensor in assay.load(TFLITE).tensors]
    cases = list(assay.generate(like=TFLITE.read_bytes(), count=2 * len(shapes)))
    assert [case.outputs[0].shape for case in cases] == 2 * shapes
    assert cases[0].model == cases[len(shapes)].model
    assert (cases[0].inputs[0] != cases[len(shapes)].inputs[0]).any()


def test_cases_keep_to_their_bytes():
    for case in assay.generate(operators=["CONV_2D", "ADD"], types="int16", max_case_bytes=300):
        assert case.inputs[0].dtype == np.int16
        assert sum(array.nbytes for array in case.inputs + case.outputs) <= 300


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"operators": ["CONV2D"]}, "no cases of the operator 'CONV2D', but of ABS, .*CONV_2D"),
        ({"operators": ["GELU"]}, "GELU float32: the chosen arithmetic's build has no result"),
        ({"operators": ["CEIL"], "types": ["int8"]}, "there are float32"),
        ({"format": "onnx"}, "must be tflite, tosa, mlir or cmsis"),
        ({"invalid": True}, "only in the format tosa"),
        ({"format": "cmsis", "layers": 2}, "one layer at a time"),
        ({"layers": 2, "operators": ["IF"]}, "only as a case of one layer"),
        ({"layers": 10**6}, "layers must be 1 to 256"),
        ({"max_case_bytes": 1}, "more bytes than a case may have"),
        ({"like": NETWORK, "format": "tflite"}, "only cases of the format tosa"),
        ({"seed": -1}, "seed must be a whole number"),
    ],
)
def test_a_request_that_nothing_fits(choices, message):
    with pytest.raises(assay.InputError, match=message):
        assay.generate(**choices)
