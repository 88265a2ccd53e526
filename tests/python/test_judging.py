"""`assay test` on cases made here."""

import json
import os
import pty
import subprocess
from xml.etree import ElementTree

import graphs
import numpy as np
import pytest
from cases import one_operator, write_case
from graphs import operator, tensor

X = np.array([[1, 2], [3, 4]], np.int32)
ADD = one_operator("ADD", [X, X])
BAD_ADD = one_operator("ADD", [X, X], shape=(2, 3))
OLD = (0, 80)
ULP = 2.0**-23


def last_line(process):
    return process.returncode, process.stdout.splitlines()[-1]


def test_a_failure_names_output_index_and_values(cli, tmp_path):
    write_case(tmp_path / "right", ADD, [X, X], 2 * X)
    write_case(tmp_path / "deeper" / "wrong", ADD, [X, X], 2 * X + [[0, 0], [1, 0]])
    judged = cli("test", tmp_path, "--atol", 9, "--rtol", 9)
    assert last_line(judged) == (1, "1 passed, 1 failed, 0 skipped")
    assert "wrong: output 'y': at index [1, 0]: got 6, expected 7, bound 0" in judged.stdout
    assert judged.stderr == ""


def test_a_name_that_no_file_can_have_is_a_message(cli, tmp_path):
    name = "n" * 300 + ".npy"
    write_case(tmp_path / "case", ADD, [X, X], 2 * X, ifm_file=["x0.npy", name])
    judged = cli("test", tmp_path)
    assert last_line(judged) == (1, "0 passed, 1 failed, 0 skipped")
    assert f"{name}: cannot read: File name too long" in judged.stdout


def test_paths_and_filters_choose_each_case_once(cli, tmp_path):
    for name in ("add_i32", "add_b", "sub_i32"):
        write_case(tmp_path / name, ADD, [X, X], 2 * X)
    (tmp_path / "loop").symlink_to(tmp_path)

    def passed(*arguments):
        return json.loads(cli("test", "--json", *arguments, cwd=tmp_path).stdout)["passed"]

    assert passed(".", "add_b/", "add_b/desc.json") == 3
    assert passed("add_b/desc.json") == 1
    assert passed(".", "--filter", "i32") == 2
    assert passed("--filter", "add*32", "--filter", "sub", ".") == 2


@pytest.mark.parametrize(
    "arguments",
    [["empty"], ["absent"], ["case", "--filter", "other"], ["case", "--rtol=-1"], ["--threads=0"]],
)
def test_nothing_to_judge_is_status_3(cli, tmp_path, arguments):
    (tmp_path / "empty").mkdir()
    write_case(tmp_path / "case", ADD, [X, X], 2 * X)
    judged = cli("test", *arguments, cwd=tmp_path)
    assert (judged.returncode, judged.stdout) == (3, "")
    assert judged.stderr


def test_an_error_case_passes_on_a_rule(cli, tmp_path):
    write_case(tmp_path, BAD_ADD, [X, X], expected_failure=True)
    judged = cli("test", tmp_path, "--verbose")
    assert judged.returncode == 0
    assert "ERROR_IF" in judged.stdout


@pytest.mark.parametrize(
    "graph, removed",
    [
        (ADD, None),
        (BAD_ADD, "test.json"),
        (BAD_ADD, "x1.npy"),
        (BAD_ADD[:100], None),
        (one_operator("CUSTOM", [X, X], operator_name="own"), None),
        (one_operator("INTDIV", [X, X]), None),
    ],
    ids=["valid", "no graph", "no input", "truncated", "unimplemented", "unpredictable"],
)
def test_an_error_case_passes_on_nothing_else(cli, tmp_path, graph, removed):
    write_case(tmp_path, graph, [X, 0 * X], expected_failure=True)
    if removed:
        (tmp_path / removed).unlink()
    judged = cli("test", tmp_path, "--engine", "reference")
    assert last_line(judged) == (1, "0 passed, 1 failed, 0 skipped")


@pytest.mark.parametrize("addend, status", [(2**31 - 1, 0), (1, 1)])
def test_an_unpredictable_case_needs_a_failed_require(cli, tmp_path, addend, status):
    write_case(tmp_path, ADD, [X, np.full_like(X, addend)], expected_return_code=1)
    assert cli("test", tmp_path).returncode == status


@pytest.mark.parametrize("code", [3, 0.5, 2**32, 1e30])
def test_an_unknown_return_code_is_not_taken_for_another(cli, tmp_path, code):
    write_case(tmp_path, ADD, [X, X], 2 * X, expected_return_code=code)
    judged = cli("test", tmp_path)
    assert judged.returncode == 1
    assert "expected_return_code must be 0, 1 or 2" in judged.stdout


@pytest.mark.parametrize(
    "op, inputs, attributes, ulps",
    [
        ("ADD", [[0.5], [0.5]], {}, 0),
        ("RSQRT", [[1]], {}, 3),
        ("EXP", [[0]], {}, 7),
        ("REDUCE_PRODUCT", [[1, 1]], {"axis": 0}, 5),
        ("REDUCE_SUM", [[0.5, 0.5]], {"axis": 0}, 128),
    ],
)
def test_a_stored_result_has_its_operators_tolerance(cli, tmp_path, op, inputs, attributes, ulps):
    arrays = [np.float32(x) for x in inputs]
    graph = one_operator(op, arrays, (1,), OLD, **attributes)
    for distance, status in ((ulps, 0), (ulps + 1, 1)):
        write_case(tmp_path, graph, arrays, np.float32([1 + distance * ULP]))
        assert cli("test", tmp_path).returncode == status


@pytest.mark.parametrize(
    "expected, flags, status",
    [
        (100 + 12800 * ULP, [], 0),
        (100 + 12900 * ULP, [], 1),
        (100 + 64 * ULP, ["--atol=0"], 1),
        (101, ["--atol=1"], 0),
        (101, ["--atol=0.99"], 1),
        (101, ["--rtol=0.01"], 0),
        (101, ["--rtol=0.009"], 1),
        (np.inf, ["--rtol=1"], 1),
        (np.nan, ["--atol=1e9"], 1),
    ],
)
def test_a_networks_tolerance_is_adjustable(cli, tmp_path, expected, flags, status):
    operators = [operator("ADD", ["x0", "x0"], ["t"]), operator("ADD", ["t", "t"], ["y"])]
    tensors = [tensor(name, "FP32", [1]) for name in ("x0", "t", "y")]
    graph = graphs.graph(operators, tensors, ["x0"], ["y"])
    write_case(tmp_path, graph, [np.float32([25])], np.float32([expected]))
    assert cli("test", tmp_path, *flags).returncode == status


@pytest.mark.parametrize("base_bound, status", [(3, 0), (-1.9, 1)])
def test_without_a_reference_assay_makes_its_own_and_says_so(cli, tmp_path, base_bound, status):
    x = np.float32([1])
    rule = {"mode": "ABS_ERROR", "abs_error_info": {"base_bound": base_bound}}
    write_case(
        tmp_path,
        one_operator("EXP", [x]),
        [x],
        meta={"compliance": {"tensors": {"y": rule}}},
        test_requirements={"bounds_file_required": True},
    )
    judged = cli("test", tmp_path)
    assert judged.returncode == status
    assert ("Assay's own" in judged.stdout) == (status == 0)


def test_a_description_with_bom_and_crlf(cli, tmp_path):
    path = write_case(tmp_path, ADD, [X, X], 2 * X)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b", ", b",\r\n\r\n"))
    assert last_line(cli("test", tmp_path)) == (0, "1 passed, 0 failed, 0 skipped")


def test_reports_keep_names_as_text(cli, tmp_path):
    odd = 'b <é> & "it\'s"'
    write_case(tmp_path / "a", ADD, [X, X], 2 * X)
    write_case(tmp_path / f"{odd}\x1b", ADD, [X, X], X)
    write_case(tmp_path / "c", ADD, [X, X])
    judged = cli("test", ".", "--json", "--junit", "out/report.xml", cwd=tmp_path)
    report = json.loads(judged.stdout)
    assert [case["status"] for case in report["cases"]] == ["passed", "failed", "skipped"]
    assert report["cases"][1]["name"] == f"./{odd}\x1b"
    assert "neither expected results nor compliance data" in report["cases"][2]["message"]
    (suite,) = ElementTree.parse(tmp_path / "out" / "report.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["skipped"]]
    assert odd in suite[1].get("name")


def test_progress_shows_on_a_terminal(program, tmp_path):
    write_case(tmp_path, ADD, [X, X], 2 * X)
    screen, terminal = pty.openpty()
    subprocess.run([program, "test", tmp_path], stdout=subprocess.PIPE, stderr=terminal, check=True)
    assert b"1 of 1 cases" in os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
