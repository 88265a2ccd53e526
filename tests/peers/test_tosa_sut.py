"""Arm's runner accepts Assay. With ASSAY_ALL_CASES set it takes every case, not a sample."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from tosa_cases import arm_file, cases_of_1x, one_of_each


def run_arms_runner(folder, *arguments):
    """The failure messages by case. The runner itself exits with 0 whatever happens."""
    pytest.importorskip("assay")
    report = folder / "report.xml"
    command = [sys.executable, "-m", "tosa_tools.runner.tosa_verif_run_tests", "-r", "-t", folder]
    command += ["--sut-module", "assay.tosa_sut", "--xunit-file", report, "-j", str(os.cpu_count())]
    subprocess.run([*command, *arguments], check=True, capture_output=True, cwd=folder)
    return {
        case.get("name"): [ElementTree.tostring(child, "unicode") for child in case]
        for case in ElementTree.parse(report).iter("testcase")
        if case.get("classname") == "assay.tosa_sut"
    }


def test_the_runner_accepts_the_suites(suites, tmp_path):
    arm_file("tosa_verify")
    cases = cases_of_1x(suites)
    if not os.environ.get("ASSAY_ALL_CASES"):
        cases = one_of_each(
            cases, lambda _, about: (about["test_details"]["operator"], about["expected_failure"])
        )
    for folder, _ in cases:
        shutil.copytree(folder, tmp_path / folder.relative_to(suites))
    results = run_arms_runner(tmp_path)
    assert len(results) == len(cases)
    assert {name: why for name, why in results.items() if why} == {}


def test_the_runner_rejects_a_wrong_result(suites, tmp_path):
    arm_file("tosa_verify")
    source, about = next(
        (folder, about)
        for folder, about in cases_of_1x(suites)
        if folder.name.startswith("bitwise_not_")
        and about["ifm_file"]
        and about["tosa_file"].endswith(".tosa")
        and not about["expected_failure"]
    )
    shutil.copytree(source, tmp_path / "case")
    np.save(tmp_path / "other.npy", ~np.load(source / about["ifm_file"][0]))
    other_input = f"assay.tosa_sut:--ifm_file={tmp_path / 'other.npy'}"
    (why,) = run_arms_runner(tmp_path, "--sut-module-args", other_input).values()
    assert "UNEXPECTED_FAILURE" in why[0]
    assert "assay" not in why[0].replace("assay.tosa_sut", "")
