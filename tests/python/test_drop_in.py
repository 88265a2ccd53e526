"""The stand-ins for Arm's program and its Python module."""

import math

import graphs
import ml_dtypes
import numpy as np
import pytest
from cases import one_operator, write_case
from graphs import operator, tensor

from assay.tosa_reference_model import GraphStatus, run

X = np.array([[1, 2], [3, 4]], np.int32)
ADD = one_operator("ADD", [X, X])
RANK_7 = np.ones((1,) * 7, np.int32)
OUTCOMES = [
    (ADD, [X, X], 0),
    (ADD, [X, np.full_like(X, 2**31 - 1)], 1),
    (one_operator("INTDIV", [X, X]), [X, 0 * X], 1),
    (one_operator("ADD", [X, X], shape=(2, 3)), [X, X], 2),
]


@pytest.mark.parametrize("graph, inputs, status", OUTCOMES)
def test_the_program_has_arms_statuses(cli, tmp_path, graph, inputs, status):
    path = write_case(tmp_path, graph, inputs)
    ran = cli("--operator_fbs", "tosa.fbs", "--test_desc", path, "--terminate_early")
    assert ran.returncode == status
    assert (tmp_path / "y.npy").exists() == (status == 0)
    assert bool(ran.stderr) == (status != 0)


def test_flags_override_the_description(cli, tmp_path):
    path = write_case(tmp_path / "case", ADD, [X, X])
    write_case(tmp_path / "other", one_operator("SUB", [X, X]), [X, 5 * X])
    flags = ["--flatbuffer_dir=other", "--ifm_name=x1,x0", "--ofm_file=z.npy", "--output_dir=out"]
    assert cli("--test_desc", path, *flags, cwd=tmp_path).returncode == 0
    assert np.array_equal(np.load(tmp_path / "out" / "z.npy"), 4 * X)


@pytest.mark.parametrize("flag", ["--validate_only=1", "--eval=0", "--output_tensors=0"])
def test_switches_that_write_nothing(cli, tmp_path, flag):
    assert cli("--test_desc", write_case(tmp_path, ADD, [X, X]), flag).returncode == 0
    assert not (tmp_path / "y.npy").exists()


def test_the_level(cli, tmp_path):
    graph = one_operator("ABS", [RANK_7])
    path = write_case(tmp_path, graph, [RANK_7])
    assert cli("--test_desc", path).returncode == 1
    assert cli("--test_desc", path, "--tosa_level", "NONE").returncode == 0
    assert run(graph, [RANK_7])[1] == GraphStatus.TOSA_VALID
    assert run(graph, [RANK_7], tosa_level="EIGHTK")[1] == GraphStatus.TOSA_UNPREDICTABLE


def test_precise_results_and_bounds(cli, tmp_path):
    x = np.float32([-3])
    graph = one_operator("EXP", [x])
    path = write_case(tmp_path, graph, [x], test_requirements={"bounds_file_required": True})
    assert cli("--test_desc", path, "-p", "1").returncode == 0
    for results in (np.load(tmp_path / "y.npy"), run(graph, [x], precise_mode=1)[0][0]):
        assert results.tolist() == [pytest.approx(math.exp(-3), rel=1e-15)]
    assert np.load(tmp_path / "bounds_y.npy").tolist() == [6]
    assert run(graph, [x], precise_mode=1, bounds_mode=True)[0][0].tolist() == [6]


def test_variable_files_carry_state(cli, tmp_path):
    tensors = [
        tensor(name, shape=X.shape) | {"variable": name == "sum"} for name in ("x0", "y", "sum")
    ]
    operators = [operator("ADD", ["x0", "sum"], ["y"]), operator("IDENTITY", ["y"], ["sum"])]
    graph = graphs.graph(operators, tensors, ["x0"], ["y"])
    path = write_case(tmp_path, graph, [X], variable_name=["sum"], variable_file=["sum.npy"])
    np.save(tmp_path / "sum.npy", 10 * X)
    assert cli("--test_desc", path).returncode == 1
    for _ in range(2):
        assert cli("--test_desc", path, "--initialize_variable_tensor_from_numpy=1").returncode == 0
    assert np.array_equal(np.load(tmp_path / "sum.npy"), 12 * X)


def test_intermediates_go_to_the_log(cli, tmp_path):
    x = np.float32([-1.5, 2])
    path = write_case(tmp_path, one_operator("ABS", [x]), [x])
    cli("--test_desc", path, "--dump_intermediates=1", "--fp_format=0.2", "-o", tmp_path / "log")
    assert (tmp_path / "log").read_text() == "y float32 [2]: 1.50 2.00\n"


@pytest.mark.parametrize(
    "flag", ["--custom_op_lib_path", "--input_tensor_file", "--tosa_level", "--no_such_flag"]
)
def test_a_flag_that_cannot_be_honoured_is_named(cli, tmp_path, flag):
    ran = cli("--test_desc", write_case(tmp_path, ADD, [X, X]), flag, "x")
    assert ran.returncode == 3
    assert flag in ran.stderr


def test_a_description_cannot_write_outside_its_folder(cli, tmp_path):
    for name in ("../y.npy", "a/../../y.npy", str(tmp_path / "y.npy")):
        path = write_case(tmp_path / "case", ADD, [X, X], ofm_file=[name])
        assert cli("--test_desc", path).returncode == 3
    assert not (tmp_path / "y.npy").exists()


@pytest.mark.parametrize("graph, inputs, status", OUTCOMES)
def test_run_has_arms_statuses(capsys, graph, inputs, status):
    outputs, outcome = run(graph, inputs, initialize_variable_tensor_from_numpy=True)
    assert outcome == GraphStatus(status)
    assert [y.tolist() for y in outputs] == ([[[2, 4], [6, 8]]] if status == 0 else [])
    assert ("layer 0" in capsys.readouterr().err) == (status != 0)


def test_run_takes_bytes_in_logical_order():
    (y,), _ = run(ADD, [X.T, X.view(np.uint8).ravel()])
    assert np.array_equal(y, X.T + X)


def test_run_gives_bfloat16_as_opaque_elements():
    tensors = [tensor(name, "BF16", []) for name in "xy"]
    graph = graphs.graph([operator("ABS", ["x"], ["y"])], tensors, ["x"], ["y"])
    (y,), _ = run(graph, [np.array(-2, ml_dtypes.bfloat16).view(np.uint16)])
    assert (y.dtype, y.shape, y.tobytes()) == (np.dtype("V2"), (), b"\x00\x40")


@pytest.mark.parametrize(
    "graph, inputs, options, cause",
    [
        (ADD, [X], {}, "takes 2 inputs"),
        (ADD, [X, X.astype(np.int64)], {}, "'x1' must have the 16 bytes"),
        (b"no graph", [], {}, "TOSA graph"),
        (ADD, [X, X], {"tosa_level": "4K"}, "tosa_level"),
        (ADD, [X, X], {"dump_intermediates": 1}, "dump_intermediates"),
    ],
)
def test_run_refuses_bad_arguments(graph, inputs, options, cause):
    with pytest.raises(ValueError, match=cause):
        run(graph, inputs, **options)


def test_the_pytest_option_stands_in_under_both_names(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeconftest("import tosa_reference_model")
    pytester.makepyfile(
        f"""
        import numpy as np
        import tosa_reference_model as old
        from tosa_tools import tosa_reference_model as new
        from tosa_tools.tosa_reference_model import run

        def test_add():
            assert old.__name__ == new.__name__ == "assay.tosa_reference_model"
            for call in (old.run, run):
                assert call({ADD!r}, [np.int32([1, 2, 3, 4])] * 2)[1] == old.GraphStatus.TOSA_VALID
        """
    )
    result = pytester.runpytest_subprocess("-p", "assay.pytest_plugin", "--assay")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["Assay ran 2 TOSA graphs"])
