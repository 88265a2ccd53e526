"""TFLite Micro, LiteRT and Arm's tools give the outputs that generated cases state."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from runtimes import arm_model, litert, tflite_micro
from tflite_micro.python.tflite_micro import runtime as tflm
from tosa_cases import arm_file

import assay


def assert_agrees(run, count, **choices):
    findings = assay.hunt(run, count=count, **choices)
    assert findings.report["cases"] == count
    # docs/tflite.md says why the package is one step off there.
    known = "LEAKY_RELU int16: one step off" if run is tflite_micro else "none"
    assert [each.summary for each in findings if not each.summary.startswith(known)] == []
    return {(each["operator"], each["type"]) for each in findings.report["coverage"]}


def test_tflite_micro():
    kinds = assert_agrees(tflite_micro, 12_000)
    assert (len({op for op, _ in kinds}), len(kinds)) == (101, 330)
    assert_agrees(tflite_micro, 900, layers=8)


def test_tflite_micro_with_state():
    def run(model, inputs):
        interpreter = tflm.Interpreter.from_bytes(model, arena_size=8 << 20)
        outputs = []
        for step in inputs[0]:
            interpreter.set_input(step, 0)
            interpreter.invoke()
            outputs.append(interpreter.get_output(0).copy())
        return np.stack(outputs)

    operators = ["SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM", "READ_VARIABLE"]
    assert_agrees(run, 1000, operators=operators, steps=4)


def test_litert():
    assert_agrees(litert, 12_000, arithmetic="litert")
    assert_agrees(litert, 900, arithmetic="litert", layers=8)


def test_arms_model():
    kinds = assert_agrees(arm_model, 1200, format="tosa")
    assert (len({op for op, _ in kinds}), len(kinds)) == (73, 406)
    assert_agrees(arm_model, 90, format="tosa", layers=8)


@pytest.mark.parametrize("flags", [[], ["--layers", 5], ["--invalid"]])
def test_arms_runner(cli, tmp_path, flags):
    choices = ["--format", "tosa", "--count", 30 if "--layers" in flags else 130, "--seed", 3]
    done = cli(
        "generate", *choices, *flags, "--max-case-bytes", 4000, "-o", tmp_path / "cases", "--json"
    )
    folders = [each["folder"] for each in json.loads(done.stdout)["cases"]]
    command = [Path(sys.executable).with_name("tosa_verif_run_tests"), "-j", "2", "-t", *folders]
    command += ["--ref-model-path", arm_file("tosa_reference_model")]
    # With the system's PATH, Arm's model would start a debugger on each failed assertion.
    environment = os.environ | {"PATH": str(Path(sys.executable).parent)}
    judged = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert judged.returncode == 0, judged.stdout
    verdict = "expected_failure" if "--invalid" in flags else "expected_pass"
    totals = [line for line in judged.stdout.splitlines() if line.startswith("Totals")]
    assert any(f" {len(folders)} {verdict}" in line for line in totals), totals
    assert all(" 0 unexpected_pass, 0 unexpected_failure, 0 internal" in line for line in totals)
