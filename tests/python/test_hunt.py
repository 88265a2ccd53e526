"""Hunts for planted faults in a Python function and in a command, and `assay shrink`."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from graphs import IMAGE, NETWORK

import assay


def sound(model, inputs):
    return assay.load(model, engine="reference").run(*inputs)


def with_faults(model, inputs):
    """One of each kind, by the number of channels."""
    outputs, channels = sound(model, inputs), inputs[0].shape[-1]
    if channels == 3 and inputs[0].shape[2] > 1:
        outputs[0].flat[-1] += 64
    if channels == 4:
        raise NotImplementedError(f"no kernel for {inputs[0].shape}")
    if channels == 5:
        os.kill(os.getpid(), signal.SIGSEGV)
    if channels == 7:
        inputs[0].flat[0] += 1
    if channels == 8:
        time.sleep(1000)
    return outputs


def shapes_by_kind(findings):
    return {(each.kind, each.case.inputs[0].shape) for each in findings}


SIMPLEST = {
    ("wrong", (1, 1, 2, 3)),
    ("refused", (1, 1, 1, 4)),
    ("crash", (1, 1, 1, 5)),
    ("overrun", (1, 1, 1, 7)),
    ("timeout", (1, 1, 1, 8)),
}
POOLS = {"operators": ["MAX_POOL_2D"], "types": ["int8"], "count": 120, "timeout": 0.3}


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor, ProcessPoolExecutor])
def test_a_function_with_a_fault_of_each_kind(executor):
    if executor is None:
        findings = assay.hunt(with_faults, **POOLS)
    else:
        with executor(2) as workers:
            findings = assay.hunt(with_faults, executor=workers, **POOLS)
    assert shapes_by_kind(findings) == SIMPLEST
    wrong = next(each for each in findings if each.kind == "wrong")
    assert wrong.summary == (
        "MAX_POOL_2D int8: wrong values with width 2, channels 3; "
        "passes with width 1, or channels 2"
    )
    assert (wrong.actual[0] != wrong.case.outputs[0]).sum() == 1
    assert not wrong.case.inputs[0].any()


@pytest.mark.parametrize("format", ["tflite", "tosa"])
def test_a_sound_function_has_no_finding(format):
    findings = assay.hunt(sound, format, count=1500, max_case_bytes=8000)
    assert (findings, findings.report["cases"], findings.report["failed"]) == ([], 1500, 0)


def test_one_fault_gives_few_findings_across_types_and_operators():
    def drops_the_last(model, inputs):
        outputs = sound(model, inputs)
        if outputs[0].size > 40:
            outputs[0].flat[-1] = 1 if outputs[0].flat[-1] == 0 else 0
        return outputs

    assert 1 <= len(assay.hunt(drops_the_last, operators=["CONV_2D"], count=300)) <= 5
    findings = assay.hunt(lambda model, inputs: 1 / 0, count=200)
    assert len(findings) == 5
    assert findings[-1].summary.endswith("more operators")


def test_one_symptom_hides_no_second_fault():
    def run(model, inputs):
        outputs, (batch, height, _, channels) = sound(model, inputs), inputs[0].shape
        if height > 1 or (batch == 3 and channels == 2):
            outputs[0].flat[0] ^= 64
        return outputs

    findings = assay.hunt(run, operators=["MAX_POOL_2D"], types=["int8"], count=1500)
    assert shapes_by_kind(findings) == {("wrong", (1, 2, 1, 1)), ("wrong", (3, 1, 1, 2))}


def test_a_slow_case_is_not_taken_for_a_hang():
    def run(model, inputs):
        time.sleep(1 if inputs[0].size == slow else 0)
        return sound(model, inputs)

    slow = max(case.inputs[0].size for case in list(assay.generate(operators="CEIL", count=30))[9:])
    assert assay.hunt(run, operators="CEIL", count=30) == []


def test_invalid_graphs_must_be_refused():
    assert assay.hunt(sound, "tosa", invalid=True, count=200) == []
    findings = assay.hunt(lambda *_: [], "tosa", ["ADD"], count=9, invalid=True)
    assert {(each.kind, "accepts an invalid" in each.summary) for each in findings} == {
        ("wrong", True)
    }
    with pytest.raises(assay.GraphError):
        assay.load(findings[0].case.model)


@pytest.mark.parametrize(
    ("format", "pair"), [("tflite", "CONV_2D+RELU"), ("tosa", "RESCALE+CLAMP")]
)
def test_a_graph_shrinks_to_the_layers_that_are_fused_wrongly(cli, tmp_path, format, pair):
    def run(model, inputs):
        file = tmp_path / str(os.getpid())
        file.write_bytes(model)
        layers = json.loads(cli("inspect", file, "--json").stdout)["layers"]
        ops = "+".join(each["op"] for each in layers if not each["op"].startswith("CONST"))
        return [x ^ 4 if f"{pair}+" in f"{ops}+" else x for x in sound(model, inputs)]

    findings = assay.hunt(run, format, layers=6, types=["int8"], count=25)
    assert {each.case.operator for each in findings} == {pair}
    assert findings[0].case.inputs[0].size == 1


def test_a_finding_replays_from_its_folder(cli, tmp_path):
    def run(model, inputs):
        return [-x for x in sound(model, inputs)]

    for format, op in (("tflite", "ABS"), ("tosa", "EXP")):
        finding = assay.hunt(run, format, [op], count=9, types="float32", output=tmp_path)[0]
        assert cli("test", finding.folder).returncode == 0
        assert (
            np.load(Path(finding.folder, "actual_0.npy")).tobytes() == finding.actual[0].tobytes()
        )
        assert assay.hunt(run, replay=finding.folder)[0].kind == "wrong"
        assert assay.hunt(sound, replay=finding.folder) == []


def test_ctrl_c_keeps_a_functions_findings():
    def run(model, inputs):
        if inputs[0].size > 3000:
            os.kill(os.getppid(), signal.SIGINT)
        return []

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.warns(UserWarning, match="interrupted"):
        findings = assay.hunt(run, operators="CEIL", seconds=100)
    signal.signal(signal.SIGINT, previous)
    assert [each.kind for each in findings] == ["wrong"]


# The same faults in a script, which starts faster than Python does.
SCRIPT = """#!/bin/sh
cd "$1"
case $(head -n 1 input_0.npy | tr -cd '0-9,)') in
  *,4\\)*) echo "no kernel" >&2; exit 2 ;;
  *,5\\)*) kill -SEGV $$ ;;
  *,8\\)*) sleep 1000 ;;
esac
"$ASSAY" run model.tflite -i input_0.npy -o out > /dev/null && mv out/*.npy output_0.npy
case $(head -n 1 input_0.npy | tr -cd '0-9,)') in
  *,1,3\\)*) ;;
  *,3\\)*) head -c -1 output_0.npy > cut; { cat cut; printf @; } > output_0.npy ;;
  *,7\\)*) { tail -c +129 output_0.npy; printf x; } > output_0.bin; rm output_0.npy ;;
esac
"""


@pytest.fixture
def script(program, tmp_path):
    """Its path has what a shell would take apart."""
    native = Path(os.environ.get("ASSAY_PREFIX", ""), "bin/assay")
    path = tmp_path / "my $(kernels); 'x'.sh"
    path.write_text(SCRIPT.replace("$ASSAY", str(native if native.is_absolute() else program)))
    path.chmod(0o755)
    return shlex.quote(str(path))


def test_a_command_with_a_fault_of_each_kind(cli, program, script, tmp_path):
    flags = ["--operator=MAX_POOL_2D", "--type=int8", "--count=120", "--timeout=1", "--threads=2"]
    folder, junit = tmp_path / "it's <found>", tmp_path / "report.xml"
    done = cli("hunt", "--command", script, *flags, "-o", folder, "--json", "--junit", junit)
    assert done.returncode == 1, done.stderr
    findings = json.loads(done.stdout)["findings"]
    shapes = {(x["kind"], np.load(Path(x["folder"], "input_0.npy")).shape[1:]) for x in findings}
    assert shapes == SIMPLEST
    assert "with width 2, channels 3" in ElementTree.parse(junit).find(".//failure").text

    facts = json.loads(Path(findings[0]["folder"], "finding.json").read_text())
    path = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    again = subprocess.run(facts["replay"], shell=True, env=path, capture_output=True, text=True)
    assert (again.returncode, facts["seed"]) == (1, 0)
    assert "wrong: MAX_POOL_2D int8" in again.stdout


def test_raw_files_serve_as_well(cli, tmp_path):
    copy = """sh -c 'cp "$0/input_0.bin" "$0/output_0.bin"'"""
    flags = ["--command", copy, "--count", 30, "-o", tmp_path]
    assert cli("hunt", *flags, "--operator=RESHAPE", "--steps=2").returncode == 0
    assert "wrong: TRANSPOSE" in cli("hunt", *flags, "--operator=TRANSPOSE").stdout


def test_ctrl_c_keeps_a_commands_findings(program, tmp_path):
    command = [
        program,
        "hunt",
        "--command=true",
        "--operator=CEIL",
        "--seconds=100",
        "-o",
        tmp_path,
    ]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        assert "Interrupted after" in process.communicate(timeout=30)[0]
    assert process.returncode == -signal.SIGINT
    assert len(list(tmp_path.glob("ceil_float32_refused_*/model.tflite"))) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--command", "true > log"], "needs a shell"),
        (["--command", "./missing"], "cannot start './missing'"),
        (["--command", "true", "--tolerance=-1"], "must be 0 or more"),
        (["--command", "true", "--count=0"], "must be 1 or more"),
        ([], "--command or --runner is required"),
    ],
)
def test_a_hunt_that_cannot_start(cli, tmp_path, flags, message):
    done = cli("hunt", *flags, "-o", tmp_path, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (3, True), done.stderr
    assert not list(tmp_path.iterdir())


DEVICE = """
import glob, sys
import numpy as np
import assay
(file,) = glob.glob(sys.argv[1] + "/model.*")
model = assay.load(file, arithmetic="single-rounding")
inputs = [np.load(f"{sys.argv[1]}/input_{i}.npy") for i in range(len(model.inputs))]
for i, output in enumerate(model.run(*inputs)):
    np.save(f"{sys.argv[1]}/output_{i}.npy", output)
"""


def test_shrinking_a_model_keeps_the_few_values_that_round_otherwise(cli, tmp_path):
    device = shlex.join([sys.executable, "-c", DEVICE])
    file = NETWORK.with_suffix(".tflite")
    flags = ["--command", device, "-o", tmp_path / "found", "--json"]
    assert cli("shrink", file, "-i", IMAGE, *flags).returncode == 0
    twice, once = assay.load(file), assay.load(file, arithmetic="single-rounding")
    images = np.random.default_rng(0).integers(-128, 128, (100, 1, 32, 32, 1), np.int8)
    np.save(
        tmp_path / "x.npy", next(x for x in images if (twice.run(x)[0] != once.run(x)[0]).any())
    )
    (finding,) = json.loads(cli("shrink", file, "-i", tmp_path / "x.npy", *flags).stdout)[
        "findings"
    ]
    assert "CONV_2D int8: one step off" in finding["summary"]
    assert np.load(Path(finding["folder"], "tflm/output_0.npy")).size <= 4


def without_extending_signs(model, inputs):
    return [x.astype(np.int64) & 0xFFFFFFFF for x in sound(model, inputs)]


def test_values_that_do_not_fit_are_not_blamed_on_their_array_type():
    cases = {"format": "tosa", "operators": ["BITWISE_NOT"], "types": ["int32"], "count": 10}
    findings = assay.hunt(without_extending_signs, **cases)
    assert {each.detail for each in findings} == {"output 0: its int64 values do not all fit int32"}
