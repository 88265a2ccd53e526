"""Arm's model runs what `assay export` writes, and gives the expected results."""

import json
import subprocess

import numpy as np
import pytest
from tosa_cases import arm_file


def assert_arm_agrees(case):
    command = [arm_file("tosa_reference_model"), "--test_desc", case / "desc.json"]
    subprocess.run([*command, "--operator_fbs", arm_file("tosa.fbs")], check=True)
    description = json.loads((case / "desc.json").read_text())
    files = zip(description["ofm_file"], description["expected_result_file"], strict=True)
    for result, expected in ((np.load(case / a), np.load(case / b)) for a, b in files):
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-4)
        else:
            # Arm's model may hold a type in a wider one, but its values must be the same.
            assert result.dtype.kind in "biu"
            assert result.shape == expected.shape
            assert result.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        ("models/mlperf-tiny/pretrainedResnet_quant.tflite", []),
        ("models/mlperf-tiny/pretrainedResnet.tflite", []),
        ("models/coral/mobilenet_v1_0.5_160_quant.tflite", []),
        ("models/micro-wake-word/okay_nabu.tflite", ["--steps", 5]),
        ("models/tflite-micro/dtln_noise_suppression.tflite", ["--steps", 2]),
        ("tosa-networks/int/executorch_convnet_16x8", []),
    ],
)
def test_a_network_and_a_layer_of_each_kind(cli, suites, tmp_path, model, flags):
    layers = json.loads(cli("inspect", suites / model, "--json").stdout)["layers"]
    without_results = {"CALL_ONCE", "VAR_HANDLE", "ASSIGN_VARIABLE"}
    last = {layer["op"]: layer["index"] for layer in layers if layer["op"] not in without_results}
    parts = {"whole": []} | {op: ["--layer", index] for op, index in last.items()}
    for name, part in parts.items():
        done = cli(
            "export", suites / model, "--random-inputs", *flags, *part, "-o", tmp_path / name
        )
        assert done.returncode == 0, done.stderr
        assert_arm_agrees(tmp_path / name)
    assert cli("test", tmp_path).stdout == f"{len(parts)} passed, 0 failed, 0 skipped\n"


def test_a_case_that_tosa_leaves_undefined_is_refused(cli, suites, tmp_path):
    """The sums of this model's SVDF overflow, which TFLite lets wrap."""
    model = suites / "models/tflite-micro/keyword_scrambled.tflite"
    done = cli("export", model, "--random-inputs", "--steps", 3, "-o", tmp_path)
    assert done.returncode == 3
    assert "TOSA defines no result on these inputs" in done.stderr
    assert not list(tmp_path.iterdir())


def test_float16_sums_that_differ_from_arms_are_the_nearer_ones(cli, suites, tmp_path):
    folders = sorted(suites.glob("tosa-1.0/**/conv2d_*_accf16_*_s[0-5]"))[:25]
    differing = 0
    for number, folder in enumerate(folders):
        case = tmp_path / str(number)
        assert cli("export", folder, "-o", case).returncode == 0
        subprocess.run(
            [arm_file("tosa_reference_model"), "--test_desc", case / "desc.json"], check=True
        )
        (exact,) = (
            np.load(each) for each in folder.glob("result-0*.npy") if "bnd" not in each.name
        )
        ours, theirs = (
            abs(np.load(case / f"{name}-0.npy") - exact) for name in ("expected", "result")
        )
        assert exact.dtype == np.float64
        assert (ours <= theirs).all(), folder.name
        differing += (ours < theirs).any()
    assert differing > 5
