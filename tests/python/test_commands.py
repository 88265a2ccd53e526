import json

import numpy as np
import pytest
from graphs import IMAGE, NETWORK, binary, graph, operator, tensor

import assay


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub.json").write_bytes(binary())
    np.save("a.npy", np.int32([5, 7]))
    (tmp_path / "b.json").write_text('{"type": "int32", "data": [1, 0]}')
    return tmp_path


def test_help_and_version(cli):
    assert cli("--version").stdout == f"assay {assay.__version__}\n"
    for command in ("run", "test", "inspect", "bench", "convert"):
        assert command in cli("--help").stdout
        assert cli(command, "--help").returncode == 0


def test_a_usage_error_names_the_program_once(cli):
    for word in ("--bogus", "bogus"):
        assert cli(word).stderr.count("assay") == 1


def test_run_writes_each_output(cli, folder):
    done = cli("run", "-i", "b=b.json", "-i", "a.npy", "sub.json", "-o", "out/put", "--json")
    assert json.loads(done.stdout)["outputs"][0]["file"] == "out/put/y.npy"
    assert np.load("out/put/y.npy").tolist() == [4, 7]


def test_run_takes_a_case(cli, folder):
    case = {"tosa_file": "sub.json", "ifm_name": ["b", "a"], "ifm_file": ["b.npy", "a.npy"]}
    (folder / "desc.json").write_text(json.dumps(case))
    assert cli("run", "desc.json").stdout == "y: int32 [2]\n  4 7\n"


def test_text_as_windows_saves_it_reads_the_same(cli, folder):
    for name in ("sub.json", "b.json"):
        text = (folder / name).read_bytes().replace(b"\n", b"\r\n\r\n")
        (folder / f"é {name.upper()}").write_bytes(b"\xef\xbb\xbf" + text)
    assert cli("run", "é SUB.JSON", "-i", "a.npy", "-i", "é B.JSON").stdout.endswith("4 7\n")


def test_random_inputs_follow_the_seed(cli):
    runs = [cli("run", NETWORK, "--random-inputs", "--seed", seed).stdout for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_dumps_stay_in_their_folder_and_apart(cli, folder):
    names = ["x", "../up", "", "Twin", "twin", "1_.._up", "n" * 700, ".hidden", "plain-1.0"]
    operators = [operator("BITWISE_NOT", [a], [b]) for a, b in zip(names, names[1:], strict=False)]
    (folder / "g.json").write_bytes(graph(operators, list(map(tensor, names)), ["x"], names[-1:]))
    assert cli("run", "g.json", "-i", "a.npy", "-o", "out", "--dump-all").returncode == 0
    stems = {
        "1_.._up_",
        "2_",
        "3_Twin",
        "4_twin",
        "1_.._up",
        "6_" + "n" * 80,
        "7_.hidden",
        "plain-1.0",
    }
    assert {path.name for path in (folder / "out").iterdir()} == {f"{stem}.npy" for stem in stems}
    assert np.load("out/3_Twin.npy").tolist() == [-6, -8]


@pytest.mark.parametrize(
    ("contents", "status", "words"),
    [
        (None, 3, "No such file"),
        (b"", 3, "empty"),
        (NETWORK.read_bytes()[:5000], 3, "truncated"),
        (binary()[:100], 3, "truncated"),
        (b"\x89PNG\r\n\x1a\n", 3, "not a TOSA graph"),
        (b'{"name": "something else"}', 3, "not a TOSA graph"),
        (binary().decode().encode("utf-16"), 3, "UTF-16"),
        (binary(shape=[1e30]), 3, '"shape" must hold integers'),
        (binary("SORT"), 3, "'SORT'"),
        (binary(dtype="INT8"), 2, "layer 0 (SUB 'y'): ERROR_IF"),
        (binary(shape=[1] * 7), 1, "LEVEL_CHECK"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_gives_one_message_and_its_status(cli, folder, contents, status, words):
    if contents is not None:
        (folder / "bad.tosa").write_bytes(contents)
    done = cli("run", "bad.tosa", "--random-inputs", "-o", "out")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert "bad.tosa" in done.stderr
    assert words in done.stderr
    assert not (folder / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-i", "a.npy"], "input 'b' (int32 [2]) has no file"),
        (["-i", "c=a.npy"], "no input 'c'"),
        (["-i", "a.npy"] * 3, "no input is left"),
        (
            ["-i", "a.npy", "-i", "long.npy"],
            "long.npy: for tensor 'b': the shape must be [2], but is [3]",
        ),
        (["-i", "a.npy", "-i", "half.npy"], "must be int32, but is float64"),
        (["-i", "a.npy", "-i", "sub.json"], "sub.json"),
        (["--random-inputs", "-o", "a.npy"], "cannot create"),
        (["--engine", "quick"], "unknown engine"),
        (["--random-inputs", "--threads", "0"], "threads"),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_bad_arguments_give_status_3(cli, folder, arguments, words):
    np.save("long.npy", np.int32([1, 2, 3]))
    np.save("half.npy", [0.5, 1])
    done = cli("run", "sub.json", *arguments)
    assert done.returncode == 3
    assert words in done.stderr


def test_inspect_says_what_a_model_needs_and_whether_it_is_valid(cli, folder):
    report = json.loads(cli("inspect", NETWORK, "--json").stdout)
    assert (report["tosa_version"], report["profiles"], report["status"]) == (
        "1.0",
        ["PRO-INT"],
        "valid",
    )
    assert report["operators"]["CONV2D"] == 5
    (folder / "bad.json").write_bytes(binary(dtype="INT8"))
    done = cli("inspect", "bad.json")
    assert done.returncode == 2
    assert "Status: error: layer 0" in done.stdout


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_bench_reports_each_layers_kernel(cli, engine):
    done = cli("bench", NETWORK, "-i", IMAGE, "--engine", engine, "--seconds", 0, "--json")
    report = json.loads(done.stdout)
    assert report["target"] == assay.target()
    assert report["load_ms"] > 0
    assert 0 < report["min_ms"] <= report["median_ms"]
    assert (report["arena_bytes"] > 0) == (engine == "fast")
    assert all({"name", "op", "kernel", "ms"} <= layer.keys() for layer in report["layers"])
    assert {layer["kernel"] == "reference" for layer in report["layers"]} == {engine == "reference"}


@pytest.mark.parametrize("name", ["copy.tosa", "copy.JSON"])
def test_convert_keeps_the_results(cli, folder, name):
    assert cli("convert", NETWORK, name).returncode == 0
    assert (folder / name).read_bytes().startswith(b"{") == name.endswith("JSON")
    assert cli("run", name, "-i", IMAGE).stdout == cli("run", NETWORK, "-i", IMAGE).stdout


def test_convert_names_what_has_no_exact_form(cli, folder):
    old = (
        binary("POW", "FP32")
        .replace(b'"_major": 1', b'"_major": 0')
        .replace(b'"_minor": 0', b'"_minor": 80')
    )
    (folder / "old.json").write_bytes(old)
    done = cli("convert", "old.json", "new.tosa")
    assert done.returncode == 3
    assert "layer 0 (POW 'y')" in done.stderr
    assert not (folder / "new.tosa").exists()
