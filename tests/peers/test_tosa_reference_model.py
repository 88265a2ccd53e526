"""assay.tosa_reference_model.run and `assay --test_desc` beside Arm's own."""

import shutil
import subprocess

import numpy as np
import pytest
from tosa_cases import arm_file, cases_of_1x, one_of_each

# Arm's binding has no form for the others.
ARRAY_TYPES = {"BOOL", "INT8", "INT16", "INT32", "FP32", "FP16", "BF16", "FP8E4M3", "FP8E5M2"}


def test_run_returns_the_same_arrays(suites):
    arms = pytest.importorskip("tosa_tools.tosa_reference_model")
    ours = pytest.importorskip("assay.tosa_reference_model")
    cases = [
        (folder, about)
        for folder, about in cases_of_1x(suites)
        if folder.parent.name in ("transpose", "reverse")
        and "tosa-1.0" in folder.parts
        and not folder.name.endswith(("_fs", "_full"))  # Arm's model changes the bits of a NaN.
        and about["tosa_file"].endswith(".tosa")
        and not about["expected_failure"]
    ]
    sample = one_of_each(cases, lambda _, about: about["test_details"]["output_types"][0])
    assert {about["test_details"]["output_types"][0] for _, about in sample} == ARRAY_TYPES
    for folder, about in sample:
        graph = (folder / about["tosa_file"]).read_bytes()
        inputs = [np.load(folder / name) for name in about["ifm_file"]]
        (expected,), arms_status = arms.run(graph, inputs)
        (result,), status = ours.run(graph, inputs)
        assert (status.name, status.value) == (arms_status.name, arms_status.value)
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        assert result.tobytes() == expected.tobytes(), folder.name


def test_variable_files_are_read_and_updated_alike(program, suites, tmp_path):
    source = next(suites.glob("tosa-1.0/**/variable_read_write_6_i8"))
    flags = ["--test_desc", "desc.json", "--initialize_variable_tensor_from_numpy", "1"]
    flags += ["--variable_name", "variable-0", "--variable_file", "state.npy"]
    seen = []
    for name, model in (("arm", arm_file("tosa_reference_model")), ("assay", program)):
        folder = shutil.copytree(source, tmp_path / name)
        np.save(folder / "state.npy", np.arange(6, dtype=np.int8))
        subprocess.run([model, *flags], cwd=folder, check=True, capture_output=True)
        seen.append([np.load(folder / file).tolist() for file in ("result-0.npy", "state.npy")])
    assert seen[0] == seen[1]
    assert seen[1][1] != list(range(6))
