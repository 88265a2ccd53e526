import json
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from graphs import IMAGE, NETWORK, graph, operator, tensor

SHAPES = (NETWORK, "-i", IMAGE)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(cli, *arguments):
    done = cli("export", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_passes(cli, path, count=1):
    assert cli("test", path).stdout == f"{count} passed, 0 failed, 0 skipped\n"


def run_c(headers, statement=""):
    """Compiles all the headers into one program, and returns what that prints."""
    source = "#include <stdio.h>\n" + "".join(f'#include "{path}"\n' for path in headers)
    Path("main.c").write_text(source + f"int main(void) {{ {statement} return 0; }}\n")
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run(["cc", *flags, "main.c", "-o", "main"], check=True)
    return subprocess.check_output(["./main"], text=True)


def array_in_c(header, name):
    loop = f'for (size_t i = 0; i < sizeof {name} / sizeof *{name}; ++i) printf("%d ", {name}[i]);'
    return [int(value) for value in run_c([header], loop).split()]


def first_layer(cli, op):
    layers = json.loads(cli("inspect", NETWORK, "--json").stdout)["layers"]
    return next(layer for layer in layers if layer["op"] == op)


def write_chain(names=("a", "b", "sum", "less")):
    a, b, total, less = names
    operators = [operator("ADD", [a, b], [total]), operator("SUB", [b, total], [less])]
    Path("model.json").write_bytes(graph(operators, [*map(tensor, names)], [a, b], [less, a, less]))
    np.save("a.npy", np.int32([5, 7]))
    np.save("b.npy", np.int32([1, 2]))
    return "model.json", "-i", "a.npy", "-i", "b.npy"


@pytest.mark.parametrize("layer", ["1", "less"])
def test_a_layer_gets_the_inputs_that_it_saw(cli, layer):
    result = export(cli, *write_chain(), "--layer", layer, "-o", "out/case")
    assert result["cases"] == [
        {"folder": "out/case", "layer": {"index": 1, "name": "less", "op": "SUB"}}
    ]
    assert result["files"] == sorted(map(str, Path("out/case").iterdir()))
    files = ["input-0", "input-1", "expected-0"]
    assert [np.load(f"out/case/{name}.npy").tolist() for name in files] == [
        [1, 2],
        [6, 9],
        [-5, -7],
    ]
    assert_passes(cli, "out")


def test_any_names_make_a_case(cli):
    export(cli, *write_chain(["../a,b", "../a;b", '"\n', "é" * 400]), "-o", "case")
    description = json.loads(Path("case/desc.json").read_text())
    names = description["ifm_name"] + description["ofm_name"]
    assert len(set(names)) == 5
    assert "," not in "".join(names)
    assert_passes(cli, "case")


def test_a_case_can_fail(cli):
    export(cli, *SHAPES, "-o", "case")
    assert_passes(cli, "case")
    np.save("case/expected-0.npy", np.load("case/expected-0.npy") ^ 1)
    assert cli("test", "case").returncode == 1


def test_headers_hold_what_the_layer_saw(cli):
    """Whatever the folder and the model are called."""
    model = Path("m *?\\\n.tosa")
    model.write_bytes(NETWORK.read_bytes())
    layer = first_layer(cli, "CONV2D")["index"]
    export(cli, model, "-i", IMAGE, "--layer", layer, "--format", "cmsis", "-o", "1st layer/")
    assert_passes(cli, "1st layer")
    values = array_in_c("1st layer/test_data.h", "case_1st_layer_input")
    assert values == np.load(IMAGE).ravel().tolist()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--layer", "999"], "there is no layer '999'"),
        (["--layer", ""], "there is no layer ''"),
        (["--format", "onnx"], "--format"),
        (["--format", "cmsis"], "none of its layers"),
        (["--format", "cmsis", "--layer", "0"], "layer 0 (ADD 'sum')"),
    ],
)
def test_a_refusal_writes_nothing(cli, flags, cause):
    arguments = write_chain()
    before = sorted(Path().iterdir())
    done = cli("export", *arguments, "-o", "out/case", *flags)
    assert (done.returncode, done.stdout) == (3, "")
    assert cause in done.stderr
    assert sorted(Path().iterdir()) == before


def test_other_files_and_the_model_itself_stay(cli):
    export(cli, *SHAPES, "-o", "case")
    Path("case/notes.txt").write_text("mine")
    export(cli, *SHAPES, "-o", "case")
    before = {path: path.read_bytes() for path in Path("case").iterdir()}
    assert before[Path("case/notes.txt")] == b"mine"
    layer = first_layer(cli, "CONV2D")["index"]
    assert "it is the model" in cli("export", "case", "--layer", layer, "-o", "case").stderr
    assert cli("export", *SHAPES, "-o", "case/notes.txt/more").returncode == 3
    assert {path: path.read_bytes() for path in Path("case").iterdir()} == before


def test_a_full_disk_leaves_the_earlier_case(cli):
    export(cli, *write_chain(), "-o", "case")
    before = {path: path.read_bytes() for path in Path("case").iterdir()}

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert cli("export", *SHAPES, "-o", "case", preexec_fn=limit_files).returncode == 3
    assert {path: path.read_bytes() for path in Path("case").iterdir()} == before


def test_an_interrupt_leaves_nothing(program, suites):
    model = suites / "models/coral/tf2_mobilenet_v2_1.0_224_ptq.tflite"
    with subprocess.Popen([program, "export", model, "--random-inputs", "-o", "case"]) as process:
        while process.poll() is None and not any(Path().iterdir()):
            time.sleep(0.005)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not any(Path().iterdir())


@pytest.mark.parametrize(
    ("network", "skipped"),
    [
        ("kws_ref_model", {"RESHAPE"}),
        ("pretrainedResnet_quant", {"RESHAPE"}),
        ("keyword_scrambled_8bit", {"QUANTIZE"}),
        ("trained_lstm_int8", {"RESHAPE"}),
    ],
)
def test_a_network_in_headers_has_tflite_micros_output(cli, suites, network, skipped):
    case = suites / "tflite-goldens" / network
    steps = 1 if "lstm" in network else 3
    inputs = ("-i", case / "input_0.npy", "--steps", steps)
    result = export(cli, case / "model.tflite", *inputs, "--format", "cmsis", "-o", "net")
    assert {entry["layer"]["op"] for entry in result["skipped"]} == skipped
    assert_passes(cli, "net", len(result["cases"]))
    run_c(Path("net").glob("*/test_data.h"))
    expected = np.load(case / "tflm/output_0.npy")[steps - 1].ravel().tolist()
    assert array_in_c("net/model_data.h", "net_output0") == expected


@pytest.mark.parametrize("arithmetic", ["tflm", "single-rounding"])
@pytest.mark.parametrize(
    "op",
    [
        "add",
        "average_pool_2d",
        "batch_matmul",
        "conv_2d",
        "depthwise_conv_2d",
        "fully_connected",
        "max_pool_2d",
        "maximum",
        "minimum",
        "mul",
        "pad",
        "softmax",
        "svdf",
        "transpose",
        "transpose_conv",
        "unidirectional_sequence_lstm",
    ],
)
def test_each_of_cmsis_operators(cli, suites, op, arithmetic):
    """Most cases of each. The rest need what the macros cannot say, and are refused."""
    cases = sorted(path.parent for path in suites.glob(f"tflite-ops/{op}/int8_*/tflm"))
    flags = ("--random-inputs", "--format", "cmsis", "--arithmetic", arithmetic)
    ends = [
        cli("export", case / "model.tflite", *flags, "-o", f"all/{case.name}") for case in cases
    ]
    assert all(done.returncode == 0 or "try --format tosa" in done.stderr for done in ends)
    written = sum(done.returncode == 0 for done in ends)
    assert written > len(cases) / 2
    assert_passes(cli, "all", written)
    run_c(Path("all").glob("*/test_data.h"))
