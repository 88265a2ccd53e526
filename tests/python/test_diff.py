"""`assay diff` against a device in NumPy, which has the faults that a test gives it."""

import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from graphs import binary, graph, operator, tensor

SHAPE = (1, 2, 3, 4)
A = np.arange(-12, 12, dtype=np.int32).reshape(SHAPE)
B = np.full(SHAPE, 3, np.int32)
# A tensor's index is its position here, after those of a and b.
LAYERS = [
    ("sum", "ADD", ["a", "b"], np.add),
    ("twice", "ADD", ["sum", "sum"], np.add),
    ("less", "SUB", ["twice", "b"], np.subtract),
    ("both", "ADD", ["less", "sum"], np.add),
    ("byte", "CAST", ["both"], lambda x: x.astype(np.int8)),
]
INPUTS = ("-i", "a.npy", "-i", "b.npy")


def network(order=1):
    operators = [operator(op, inputs, [name]) for name, op, inputs, _ in LAYERS]
    names = ["a", "b", *(layer[0] for layer in LAYERS)]
    tensors = [tensor(name, "INT8" if name == "byte" else "INT32", SHAPE) for name in names]
    return graph(operators[::order], tensors, ["a", "b"], ["byte"])


def device(*faults, a=A):
    """Each faulty layer adds 1 to one element."""
    values = {"a": a, "b": B}
    for position, (name, _, inputs, function) in enumerate(LAYERS):
        values[name] = function(*(values[each] for each in inputs))
        if name in faults:
            values[name][0, 1, 0, position % 4] += 1
    return values


def save(values, names=tuple(layer[0] for layer in LAYERS)):
    for name in names:
        np.save(f"dumps/{name}.npy", values[name])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.json").write_bytes(network())
    Path("dumps").mkdir()
    np.save("a.npy", A)
    np.save("b.npy", B)


@pytest.fixture
def diff(cli):
    return lambda *flags: cli("diff", "model.json", *INPUTS, "--against", "dumps", *flags)


def report(done, status):
    assert (done.returncode, done.stderr) == (status, "")
    return json.loads(done.stdout)


def statuses(result):
    return {entry["tensor"]: entry["status"] for entry in result["layers"]}


def test_a_right_device_has_no_difference(diff):
    save(device())
    result = report(diff("--json"), 0)
    assert result["first"] is None
    assert [entry["status"] for entry in result["layers"]] == ["same"] * 5


def test_the_first_difference_is_located(diff):
    save(device("twice"))
    first = report(diff("--json"), 1)["first"]
    expected = {"layer": 1, "op": "ADD", "tensor": "twice", "file": "dumps/twice.npy"}
    expected |= {"index": [0, 1, 0, 1], "ours": 8, "theirs": 9, "count": 1, "size": 24}
    assert {key: first[key] for key in expected} == expected
    text = diff().stdout
    assert "First difference: layer 1 (ADD)" in text
    assert "at [0, 1, 0, 1]: ours 8, theirs 9" in text
    assert "1 of 24 elements differ" in text


@pytest.mark.parametrize("order", [1, -1])
def test_wrong_layers_are_told_from_those_that_inherit(diff, order):
    Path("model.json").write_bytes(network(order))
    save(device("twice", "both"))
    result = report(diff("--json"), 1)
    assert list(statuses(result).values()) == ["same", "wrong", "inherited", "wrong", "inherited"]
    assert [(entry["count"], entry["own_count"]) for entry in result["layers"]][3] == (2, 1)


def test_an_error_is_followed_through_a_gap(diff):
    save(device("sum"), ["sum", "both"])
    assert statuses(report(diff("--json"), 1)) == {"sum": "wrong", "both": "inherited"}


def test_a_fault_in_a_gap_names_every_suspect(diff):
    save(device("twice"), ["sum", "both"])
    first = report(diff("--json"), 1)["first"]
    assert (first["layer"], first["status"], first["undumped"]) == (3, "wrong", [1, 2])
    assert "a layer without a dump is: 1-2" in diff().stdout


def test_another_input_is_found_before_any_layer(diff):
    values = device(a=A + 1)
    save(values, ["a", "sum", "byte"])
    result = report(diff("--json"), 1)
    assert (result["first"]["layer"], result["first"]["op"]) == (None, "input")
    assert statuses(result) == {"a": "wrong", "sum": "inherited", "byte": "inherited"}


def test_a_layer_without_a_result_on_their_inputs_is_undecided(diff):
    values = device()
    values["sum"][:] = 2**31 - 1
    values["twice"][:] = -2
    save(values, ["sum", "twice"])
    result = report(diff("--json", "--engine", "reference"), 1)
    assert statuses(result) == {"sum": "wrong", "twice": "undecided"}
    assert "REQUIRE" in result["layers"][1]["note"]


def npy(array):
    def write(path):
        with open(path, "wb") as file:
            np.save(file, array)

    return write


def text(contents):
    return lambda path: Path(path).write_bytes(contents.encode())


BYTE = device("byte")["byte"]
ROWS = [",".join(map(str, row)) for row in BYTE.reshape(-1, 4)]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("byte.NPY", npy(BYTE)),
        ("BYTE.npy", npy(BYTE[0])),
        ("6.npy", npy(BYTE.ravel())),
        ("006.npy", npy(BYTE.reshape(6, 4))),
        ("byte.npy", npy(BYTE.astype(">i8"))),
        ("byte.npy", npy(BYTE.astype(float))),
        ("byte.npy", npy(BYTE.view(np.uint8))),
        ("byte.npy", npy(np.asfortranarray(BYTE))),
        ("6.BIN", BYTE.tofile),
        ("byte.raw", BYTE.astype(np.int32).tofile),
        ("byte.CSV", text("\ufeff" + "\r\n\r\n".join(ROWS) + ",\r\n")),
        ("byte.csv", text(" ".join(map(str, BYTE.view(np.uint8).ravel())))),
        ("byte.txt", lambda path: np.savetxt(path, BYTE.ravel())),
    ],
)
def test_dumps_as_people_save_them(diff, name, write):
    write(f"dumps/{name}")
    first = report(diff("--json"), 1)["first"]
    assert (first["file"], first["index"]) == (f"dumps/{name}", [0, 1, 0, 0])
    assert (first["ours"], first["theirs"], first["count"]) == (6, 7, 1)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("byte.bin", np.append(BYTE, BYTE[0, 0, 0, :1]).tofile, "it has 25 bytes"),
        ("byte.bin", text(""), "it has 0 bytes"),
        ("byte.csv", text("1," * 25), "it has 25 values"),
        ("byte.csv", text("\n".join(ROWS).replace("7", "x")), "'-2x'"),
        ("byte.npy", npy(BYTE.transpose(0, 3, 1, 2)), "channels-first"),
        ("byte.npy", npy(BYTE.astype(int) * 100), "does not fit"),
        ("byte.npy", npy(BYTE / 4), "does not fit"),
        ("byte.npy", text("not an array"), ".npy"),
    ],
)
def test_a_dump_that_cannot_be_its_tensor_is_refused(diff, name, write, cause):
    write(f"dumps/{name}")
    done = diff("--html", "report.html")
    assert (done.returncode, done.stdout) == (3, "")
    assert f"dumps/{name}" in done.stderr
    assert cause in done.stderr
    assert not Path("report.html").exists()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("byte.bin", BYTE.ravel()[:13].tofile),
        ("byte.npy", npy(BYTE.ravel()[:13])),
        ("byte.txt", text(",".join(map(str, BYTE.ravel()[:13])) + ",1")),
    ],
)
def test_a_short_dump_is_compared_as_far_as_it_goes(diff, name, write):
    write(f"dumps/{name}")
    first = report(diff("--json"), 1)["first"]
    assert (first["count"], first["compared"]) == (1, 13)
    assert "only the first 13 of 24 elements" in diff().stdout


def test_a_number_that_fits_in_two_ways_must_be_explained(diff):
    device()["less"].tofile("dumps/2.bin")
    done = diff()
    assert (done.returncode, "--dump-names" in done.stderr) == (3, True)
    assert statuses(report(diff("--json", "--dump-names", "layer"), 0)) == {"less": "same"}
    assert statuses(report(diff("--json", "--dump-names", "index"), 1)) == {"sum": "wrong"}
    device()["sum"].tofile("dumps/0.bin")
    device()["byte"].tofile("dumps/4.bin")
    assert list(statuses(report(diff("--json"), 0))) == ["sum", "less", "byte"]


def test_a_log_brings_its_inputs_and_its_first_run_counts(cli):
    def lines(values):
        headings = {"a": "input 0", "b": "Input #1", "twice": "layer 1", "byte": "tensor[6]"}
        for name, heading in headings.items():
            yield f"{heading}: {values[name].ravel().tolist()}\nlayer 1 took: 120\n"

    Path("uart.log").write_text("".join([*lines(device("twice")), *lines(device(a=A + 1))]))
    command = ("diff", "model.json", "--against", "uart.log")
    expected = {"a": "same", "b": "same", "twice": "wrong", "byte": "inherited"}
    assert statuses(report(cli(*command, "--json"), 1)) == expected
    assert "The log has 2 runs" in cli(*command).stdout


def test_errors_in_one_channel_are_said_to_lie_there(diff):
    values = device()
    values["sum"][..., 3] += 1
    save(values, ["sum"])
    assert "wrong in 6 by up to 1, only in channel 3\n" in diff().stdout


def test_two_dumps_of_one_tensor_must_be_equal(diff):
    save(device(), ["byte"])
    device()["byte"].tofile("dumps/6.bin")
    assert diff().returncode == 0
    BYTE.tofile("dumps/6.bin")
    assert "both dumps of tensor 'byte'" in diff().stderr


def test_other_files_are_listed_and_no_match_is_an_error(diff):
    strangers = ["dumps/99.npy", "dumps/notes.md", "dumps/sum.npy.bak"]
    for path in strangers:
        Path(path).write_text("")
    save(device(), ["a"])
    done = diff()
    assert done.returncode == 3
    assert "no file matches" in done.stderr
    assert "sum.npy or 2.bin" in done.stderr
    save(device(), ["sum"])
    assert report(diff("--json"), 0)["unmatched"] == strangers
    assert all(path in diff().stdout for path in strangers)


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--against", "missing"],
        ["--against", "a.npy"],
        ["--against", "dumps", "--against-engine", "fast"],
        ["--against-arithmetic", "exact"],
        ["--against-engine", "fast", "--atol", "-1"],
    ],
)
def test_usage_errors(cli, flags):
    done = cli("diff", "model.json", *INPUTS, *flags)
    assert (done.returncode, done.stdout) == (3, "")


def test_an_invalid_graph_is_not_taken_for_a_difference(cli):
    Path("model.json").write_bytes(binary("ADD", "INT8"))
    assert cli("diff", "model.json", "--random-inputs", "--against-engine", "fast").returncode == 3


def test_floats_have_a_tolerance(cli):
    Path("model.json").write_bytes(binary("SUB", "FP32"))
    np.save("a.npy", np.float32([3, 5]))
    np.save("b.npy", np.float32([1, 1]))
    command = ("diff", "model.json", *INPUTS, "--against", "dumps", "--json")
    np.save("dumps/y.npy", [2.00001, 4])
    assert report(cli(*command), 0)["first"] is None
    assert report(cli(*command, "--rtol", 0, "--atol", 0), 1)["first"]["index"] == [0]
    np.save("dumps/y.npy", [2, np.nan])
    first = report(cli(*command), 1)["first"]
    assert (first["ours"], first["theirs"], first["max_error"]) == (4, "nan", "inf")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_stands_alone_and_names_stay_text(diff):
    name = '</title><script src="x">\x1b[2J&amp;'
    Path("model.json").write_bytes(network().replace(b'"sum"', json.dumps(name).encode()))
    np.save("dumps/tensor_2.npy", device("sum")["sum"])
    Path("dumps/<img src=x>\x1b").write_text("")
    done = diff("--html", "out/report.html")
    assert done.returncode == 1
    assert "\x1b" not in done.stdout
    page = Page(Path("out/report.html").read_text())
    assert "svg" in page.tags
    assert not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"src", "href"}
    assert any(name.replace("\x1b", "\\x1b") in each for each in page.texts)
    # The maps of rows against columns, and of channels.
    assert [each for each in page.texts if each.endswith(": 1 differ")] == [
        "1, 0: 1 differ",
        "0: 1 differ",
    ]


@pytest.mark.parametrize(
    "model",
    [
        "models/coral/mobilenet_v1_0.5_160_quant.tflite",
        "models/micro-wake-word/okay_nabu.tflite",
        "models/tflite-micro/dtln_noise_suppression.tflite",
        "tosa-networks/int/executorch_convnet_16x8",
        "tosa-networks/float/tflite_resnet8_fp32",
    ],
)
def test_what_run_dumps_is_matched(cli, suites, model):
    inputs = (suites / model, "--random-inputs", "--seed", 3)
    assert cli("run", *inputs, "--dump-all", "-o", "dumps").returncode == 0
    result = report(cli("diff", *inputs, "--against", "dumps", "--json"), 0)
    assert len(result["layers"]) == len(list(Path("dumps").iterdir()))
    assert cli("diff", *inputs, "--against-engine", "reference").returncode == 0


@pytest.mark.parametrize(
    "network", ["mobilenet_v1_0.5_160_quant", "okay_nabu", "dtln_noise_suppression", "vww_96_float"]
)
def test_on_another_input_every_layer_inherits(cli, suites, network):
    """So each layer, cut out and run alone, gives what it gave within the model."""
    case = suites / "tflite-goldens" / network
    model = case / "model.tflite"
    index = json.loads(cli("inspect", model, "--json").stdout)["inputs"][0]["index"]
    np.save(f"dumps/{index}.npy", np.load(case / "input_0.npy")[0])
    cli("run", model, "-i", f"dumps/{index}.npy", "--dump-all", "-o", "dumps")
    result = report(cli("diff", model, "--random-inputs", "--against", "dumps", "--json"), 1)
    assert {entry["status"] for entry in result["layers"][1:]} - {"same"} == {"inherited"}


@pytest.mark.parametrize("model", ["mlperf-tiny/kws_ref_model", "coral/mobilenet_v1_0.5_160_quant"])
def test_another_arithmetic_is_recognized(cli, suites, model):
    inputs = (suites / f"models/{model}.tflite", "--random-inputs")
    cli("run", *inputs, "--arithmetic", "single-rounding", "--dump-all", "-o", "dumps")
    result = report(cli("diff", *inputs, "--against", "dumps", "--json"), 1)
    assert result["matches"] == result["first"]["matches"] == ["single-rounding"]
    assert "matches single-rounding" in cli("diff", *inputs, "--against", "dumps").stdout
    itself = report(cli("diff", *inputs, "--against-arithmetic", "single-rounding", "--json"), 1)
    assert itself["first"] == result["first"] | {"file": None}


def test_steps_carry_the_state(cli, suites):
    """The goldens are TFLite Micro's outputs at each step."""
    case = suites / "tflite-goldens/dtln_noise_suppression"
    model = case / "model.tflite"
    output = json.loads(cli("inspect", model, "--json").stdout)["outputs"][0]["index"]
    np.save(f"dumps/{output}.npy", np.load(case / "tflm/output_0.npy")[2])
    command = ("diff", model, "-i", case / "input_0.npy", "--against", "dumps", "--json", "--steps")
    assert report(cli(*command, 3), 0)["first"] is None
    assert report(cli(*command, 2), 1)["first"]["status"] == "undecided"
    assert "its first axis has only" in cli(*command, 1000).stderr
