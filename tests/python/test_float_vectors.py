"""CMSIS-NN's float folders: how their numbers are read, and how closely they are judged."""

import json
import re
import shutil

import pytest

SUM = """#define S_DST_SIZE 3
#define S_LEFT_SHIFT 0
#define S_OUT_ACTIVATION_MIN (TYPE) - 1.5e+1f
#define S_OUT_ACTIVATION_MAX INFINITY
const TYPE s_input1[3] = {(TYPE)-20.f, 2.5E-1F, 1};
const TYPE s_input2[3] = {.5, (TYPE)+0.25, 3.0 / 2};
const TYPE s_output_ref[3] = {-15.0f, 5e-1f, LAST};
"""
LITERAL = re.compile(r"-?\s*\d+\.\d*(?:e[-+]?\d+)?(?=f)")


def judge_sum(cli, tmp_path, element, last, *flags):
    (tmp_path / "test_data.h").write_text(SUM.replace("TYPE", element).replace("LAST", last))
    return cli("test", tmp_path, *flags)


@pytest.mark.parametrize(
    ("element", "close", "far"),
    [("float32_t", "2.50005f", "2.50007f"), ("float16_t", "2.506f", "2.508f")],
)
def test_reads_floats_and_holds_them_to_the_tolerance(cli, tmp_path, element, close, far):
    assert judge_sum(cli, tmp_path, element, close).returncode == 0
    assert "at index [2]: got 2.5" in judge_sum(cli, tmp_path, element, far).stdout
    assert judge_sum(cli, tmp_path, element, far, "--atol", 0.01).returncode == 0


def test_names_a_number_that_is_none(cli, tmp_path):
    assert (
        "test_data.h:7: s_output_ref has '2.5.1f'"
        in judge_sum(cli, tmp_path, "float", "2.5.1f").stdout
    )


def test_fails_every_public_folder_with_one_value_spoiled(cli, suites, tmp_path):
    shutil.copytree(suites / "cmsis-nn-float", tmp_path / "spoiled")
    for index in (tmp_path / "spoiled").glob("*/test_data.h"):
        header = max(index.parent.glob("output*.h"))
        text = header.read_text()
        *_, last = LITERAL.finditer(text)
        value = float(last[0].replace(" ", "")) + (0.1 if "f16" in index.parent.name else 3e-4)
        header.write_text(f"{text[: last.start()]} {value:e}{text[last.end() :]}")
    report = json.loads(cli("test", tmp_path / "spoiled", "--json").stdout)
    assert (report["passed"], report["failed"]) == (0, 281)
    assert all("(1 of " in case["message"] for case in report["cases"])
