"""Our MLIR as Arm's tools see it, and theirs as we do."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from tosa_cases import arm_file, cases_of_1x, one_of_each

import assay

EXTENSIONS = "int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround"
TARGET = f"profiles=pro_int,pro_fp extensions={EXTENSIONS},dynamic level=8k"
DRAFT = f"{TARGET} specification_version=1.1.draft"
EXAMPLES = Path(__file__).parents[2] / "examples"


def arm(program, *arguments, cwd=None):
    # With the system's PATH, Arm's model would start a debugger on each failed assertion.
    command = [arm_file(program), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env={"PATH": ""})
    assert done.returncode == 0, (arguments, done.stderr[:2000])


def validate(path, target=TARGET):
    checks = [f"--tosa-attach-target={target}", "--tosa-validate=strict-op-spec-alignment"]
    arm("tosa-opt", path, "-o", os.devnull, *checks)


def in_arms_model(path, inputs):
    """The outputs of a file of MLIR."""
    folder = path.parent
    arm("tosa-translate", "--serialize", path, "-o", folder / "back.tosa")
    ports = assay.load(folder / "back.tosa")
    case = {"tosa_file": "back.tosa"}
    for end, tensors in [("ifm", ports.inputs), ("ofm", ports.outputs)]:
        case[f"{end}_name"] = [tensor.name for tensor in tensors]
        case[f"{end}_file"] = [f"{end}{i}.npy" for i in range(len(tensors))]
    for name, array in zip(case["ifm_file"], inputs, strict=True):
        np.save(folder / name, array)
    (folder / "desc.json").write_text(json.dumps(case))
    arm("tosa_reference_model", "--test_desc", folder / "desc.json")
    return [np.load(folder / name) for name in case["ofm_file"]]


def in_parallel(work, items, tmp_path):
    def in_own_folder(numbered):
        (tmp_path / str(numbered[0])).mkdir()
        return work(numbered[1], tmp_path / str(numbered[0]) / "m.mlir")

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(in_own_folder, enumerate(items)))


def test_generated_cases_are_valid_and_give_arms_results(tmp_path):
    def check(case, path):
        path.write_bytes(case.model)
        # LLVM lists this under the draft, though Arm's suite for 1.0 has it.
        validate(path, DRAFT if (case.operator, case.type) == ("CONCAT", "int16") else TARGET)
        if any(array.dtype.kind not in "ib" for array in case.inputs + case.outputs):
            return False
        for theirs, ours in zip(in_arms_model(path, case.inputs), case.outputs, strict=True):
            np.testing.assert_array_equal(theirs, ours, str(case))
        return True

    cases = list(assay.generate("mlir", count=400, max_case_bytes=4000))
    assert len({case.operator for case in cases}) == 73
    assert sum(in_parallel(check, cases, tmp_path)) > 150


@pytest.mark.parametrize("name", ["shapes.tosa", "shapes.tflite"])
def test_converted_networks(cli, tmp_path, name):
    model = assay.load(EXAMPLES / name)
    image = np.random.default_rng(0).integers(-128, 128, np.abs(model.inputs[0].shape), np.int8)
    shape = "0=" + "x".join(map(str, image.shape))
    assert cli("convert", EXAMPLES / name, tmp_path / "m.mlir", "--shape", shape).returncode == 0
    validate(tmp_path / "m.mlir")
    np.testing.assert_array_equal(in_arms_model(tmp_path / "m.mlir", [image]), model.run(image))


def test_an_unknown_batch_passes_through_llvm_and_is_valid_once_fixed(cli, suites, tmp_path):
    original = suites / "models/mlperf-tiny/kws_ref_model.tflite"
    ours, theirs, fixed = (tmp_path / f"{name}.mlir" for name in ("ours", "theirs", "fixed"))
    assert cli("convert", original, ours).returncode == 0
    # This runs each operation's verifier. --tosa-validate takes no -1 in a RESHAPE's shape.
    arm("tosa-opt", ours, "-o", theirs)
    assert "tensor<?x49x10x1xi8>" in theirs.read_text()
    assert cli("convert", theirs, fixed, "--shape", "0=3x49x10x1").returncode == 0
    validate(fixed)
    batch = np.random.default_rng(0).integers(-128, 128, (3, 49, 10, 1), np.int8)
    np.testing.assert_array_equal(in_arms_model(fixed, [batch]), assay.load(original).run(batch))


def test_the_suites_operators_come_back_from_llvm(cli, suites, tmp_path):
    """Ours is read by LLVM 24, whose custom text and bytecode give the same results."""

    def check(case, path):
        folder, _ = case
        assert cli("convert", folder, path).returncode == 0
        for flags in ([], ["--emit-bytecode"]):
            arm("tosa-opt", path, "-o", path.with_name("theirs"), *flags)
            done = cli("diff", folder, "--against", path.with_name("theirs"))
            assert done.returncode == 0, (folder, done.stdout, done.stderr)

    valid = [
        case
        for case in cases_of_1x(suites)
        if not case[1].get("expected_failure") and not case[1].get("expected_return_code")
    ]
    chosen = one_of_each(valid, lambda folder, _: (folder.parent.name, "bs32" in folder.name))
    assert len(in_parallel(check, chosen, tmp_path)) > 95


def test_control_flow_as_arms_serializer_names_it(suites, tmp_path):
    path = tmp_path / "m.mlir"
    for case in assay.generate("mlir", ["COND_IF", "WHILE_LOOP"], 8, types="int32"):
        path.write_bytes(case.model)
        arm("tosa-translate", "--serialize", path, "-o", tmp_path / "back.tosa")
        assert b"_bb0" in (tmp_path / "back.tosa").read_bytes()
        for ours, expected in zip(
            assay.load(tmp_path / "back.tosa").run(*case.inputs), case.outputs, strict=True
        ):
            np.testing.assert_array_equal(ours, expected)
    assert assay.load(suites / "as-saved/compiler/cond_if_by_region.tosa").layers


FLATTEN = """
func.func @main(%a: tensor<?x4xi32>) -> tensor<?xi32> {
  %d = tosa.dim %a axis(0) : (tensor<?x4xi32>) -> !tosa.shape<1>
  %k = tosa.const_shape values(dense<4> : tensor<1xindex>) : () -> !tosa.shape<1>
  %m = tosa.mul_shape %d, %k : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %r = tosa.reshape %a, %m : (tensor<?x4xi32>, !tosa.shape<1>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}"""


@pytest.fixture
def request_file(tmp_path):
    (tmp_path / "m.mlir").write_text(FLATTEN)
    arm("tosa-translate", "--serialize", tmp_path / "m.mlir", "-o", tmp_path / "model.tosa")
    request = {"tosa_file": str(tmp_path / "model.tosa"), "shapes": {"TosaInput_0": [3, 4]}}
    (tmp_path / "case.json").write_text(json.dumps(request))
    return tmp_path / "case.json"


def resolved_ports(request_file):
    path = request_file.with_name("resolved_model.tosa")
    model = assay.load(path.read_bytes())
    path.unlink()
    return [(port.name, port.shape) for port in model.inputs + model.outputs]


def test_infer_shapes_does_as_arms(request_file, prefix):
    arm("infer_shapes", request_file)
    theirs = resolved_ports(request_file)
    for folder in (prefix / "bin", Path(sys.executable).parent):
        subprocess.run([folder / "infer_shapes", request_file], check=True)
        assert (
            resolved_ports(request_file)
            == theirs
            == [("TosaInput_0", (3, 4)), ("TosaOutput_0", (12,))]
        )


def test_infer_shapes_under_pytest(request_file, tmp_path):
    call = f"subprocess.run(['infer_shapes', '{request_file}'], check=True)"
    test = f"import subprocess\ndef test():\n    {call}"
    (tmp_path / "test_it.py").write_text(test)
    for flags, status in [([], 1), (["--assay"], 0)]:
        command = [sys.executable, "-m", "pytest", *flags]
        assert (
            subprocess.run(command, cwd=tmp_path, env={"PATH": ""}, capture_output=True).returncode
            == status
        )
    assert resolved_ports(request_file)[1][1] == (12,)
