"""`assay diff` against a second graph or a log of passes, and `assay export` of what it blames."""

import json

import numpy as np
import pytest
from graphs import EXAMPLES, IMAGE, NETWORK
from mlir_texts import chain

BYTES = "tensor<64xi8>"


@pytest.fixture
def diff(cli, tmp_path):
    def run(ours, theirs, *flags):
        (tmp_path / "ours.mlir").write_text(ours)
        (tmp_path / "theirs").write_text(theirs)
        done = cli(
            "diff",
            "ours.mlir",
            "--against",
            "theirs",
            "--random-inputs",
            "--json",
            *flags,
            cwd=tmp_path,
        )
        assert done.returncode in (0, 1), done.stderr
        return done.returncode, json.loads(done.stdout)

    return run


def blamed(report):
    return [each["location"] for each in report["layers"] if each["status"] == "wrong"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([("add", 1), ("add", 2), ("bitwise_xor", 5)], [("add", 3), ("bitwise_xor", 5)]),
        ([("add", 1), ("bitwise_xor", 0), ("sub", 2)], [("add", 1), ("sub", 2)]),
        ([("add", 7), ("maximum", 10), ("add", 1)], [("add", 4), ("maximum", 7), ("add", 4)]),
        ([("maximum", 3), ("minimum", 9)], [("minimum", 9), ("maximum", 3)]),
        ([("maximum", 3), ("maximum", 6), ("add", 1)], [("maximum", 6), ("add", 1)]),
    ],
    ids=["merged", "dropped", "made up for", "swapped", "absorbed"],
)
def test_a_sound_rewrite_agrees(diff, ours, theirs):
    for pair in ((ours, theirs), (theirs, ours)):
        status, report = diff(*(chain(*steps) for steps in pair))
        assert (status, report["first"]) == (0, None)


def test_the_changed_layer_is_named_in_both_graphs(diff):
    ours = chain(("add", 1), ("add", 2), ("bitwise_xor", 5), ("sub", 1), ("sub", 1), ("maximum", 4))
    theirs = chain(("add", 3), ("bitwise_xor", 6), ("sub", 2), ("maximum", 4))
    status, report = diff(ours, theirs)
    assert (status, blamed(report)) == (1, ['loc("step2")'])
    assert report["first"]["counterpart"]["location"] == 'loc("step1")'
    (last,) = report["last_agreeing"]
    assert (last["location"], last["counterpart"]["location"]) == ('loc("step1")', 'loc("step0")')


@pytest.mark.parametrize(
    ("theirs", "wrong"),
    [
        ([("add", 1), ("bitwise_or", 1), ("bitwise_and", 0)], [1]),
        ([("add", 2), ("bitwise_or", 4), ("bitwise_and", 0)], [0, 1]),
    ],
)
def test_a_change_that_no_output_shows_is_found(diff, theirs, wrong):
    _, report = diff(chain(("add", 1), ("bitwise_or", 2), ("bitwise_and", 0)), chain(*theirs))
    assert blamed(report) == [f'loc("step{number}")' for number in wrong]


def test_a_dropped_layer_and_an_idle_one_that_starts_to_act(diff):
    steps = [("bitwise_xor", 3), ("clamp", (-20, 20)), ("bitwise_xor", 9), ("bitwise_xor", 64)]
    _, report = diff(chain(*steps, tensor=BYTES), chain(steps[0], *steps[2:], tensor=BYTES))
    assert blamed(report) == ['loc("step1")']
    idle = [steps[0], ("clamp", (-128, 127)), *steps[2:]]
    _, report = diff(chain(*idle, tensor=BYTES), chain(*steps, tensor=BYTES))
    assert blamed(report) == ['loc("step1")']


def test_floats_that_drift_apart_are_no_fault(diff, cli, tmp_path):
    """The first sum is within the tolerance of its size, but what the second leaves is not."""
    floats = "tensor<64xf32>"
    ours = chain(("add", "1000.0"), ("sub", "1000.0"), tensor=floats)
    status, report = diff(ours, chain(("add", "1000.01"), ("sub", "1000.0"), tensor=floats))
    assert (status, report["layers"][-1]["status"]) == (0, "inherited")
    cli("run", "theirs", "--random-inputs", "--dump-all", "-o", "dumps", cwd=tmp_path)
    done = cli("diff", "ours.mlir", "--random-inputs", "--against", "dumps", cwd=tmp_path)
    assert (done.returncode, done.stdout.startswith("No layer is wrong")) == (0, True)
    assert diff(ours, chain(("add", "1001.0"), ("sub", "1000.0"), tensor=floats))[0] == 1


@pytest.mark.parametrize(
    "name", ["llama_layer_fp32", "llama_layer_bf16", "llama_layer_fp16", "minilm_fp32"]
)
def test_float_language_models_agree_with_the_reference_engine(cli, suites, name):
    done = cli(
        "diff", suites / f"tosa-networks/float/executorch_{name}", "--against-engine=reference"
    )
    assert done.returncode == 0, done.stdout


def test_the_suites_graphs(cli, suites):
    def against(name):
        flags = ["--random-inputs", "--json", "--against", f"{name}.tosa"]
        done = cli("diff", "original.tosa", *flags, cwd=suites / "as-saved/compiler")
        return done.returncode, json.loads(done.stdout)

    assert against("canonicalized")[0] == 0
    status, report = against("miscompiled")
    assert (status, report["first"]["op"], len(blamed(report))) == (1, "RESCALE", 1)
    assert (report["first"]["layer"], report["first"]["counterpart"]["layer"]) == (79, 72)


def test_a_tflite_model_against_its_conversion(cli, tmp_path):
    source, target = EXAMPLES / "shapes.tflite", tmp_path / "m.mlir"
    cli("convert", source, target)
    assert cli("diff", source, "--against", target, "--random-inputs").returncode == 0
    before, mark, after = target.read_text().partition("DOUBLE_ROUND")
    target.write_text(before + mark + after.replace("DOUBLE_ROUND", "SINGLE_ROUND", 1))
    report = json.loads(
        cli("diff", source, "--against", target, "--random-inputs", "--json").stdout
    )
    convolutions = [each["layer"] for each in report["layers"] if "CONV" in each["op"]]
    assert (report["first"]["layer"], report["first"]["counterpart"]["op"]) == (
        convolutions[1],
        "RESCALE",
    )


def test_other_inputs_are_refused(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(chain(("add", 1)))
    done = cli("diff", NETWORK, "-i", IMAGE, "--against", tmp_path / "m.mlir")
    assert (done.returncode, "m.mlir" in done.stderr) == (3, True)


def log_of(*dumps, when="After"):
    return "a warning\n" + "".join(
        f"// -----// IR Dump {when} {name} //----- //\n{text}\n" for name, text in dumps
    )


SOURCE = chain(("add", 1), ("add", 2), ("intdiv", 2))
FOLDED, BROKEN = chain(("add", 3), ("intdiv", 2)), chain(("add", 4), ("intdiv", 2))
LOWERED = FOLDED.replace("tosa.add", "arith.addi")


def test_the_first_pass_that_changes_the_results(diff):
    log = log_of(
        ("Idle (idle)", SOURCE),
        ("Fold (fold)", FOLDED),
        ("Bad (bad)", BROKEN),
        ("Late (late)", BROKEN),
    )
    status, report = diff(SOURCE, log + SOURCE)
    assert (status, report["pass"], report["first"]["op"]) == (1, "Bad (bad)", "ADD")
    assert log.splitlines()[report["passes"]["line"] - 1].startswith("// -----// IR Dump After Bad")
    before = log_of(("Fold", SOURCE), ("Bad", FOLDED), ("Late", BROKEN), when="Before")
    assert diff(SOURCE, before.replace("\n", "\r\n"))[1]["pass"] == "Bad"


def test_dumps_that_leave_tosa_are_counted(diff, cli, tmp_path):
    status, report = diff(SOURCE, log_of(("Fold", FOLDED), ("Lower", LOWERED)))
    assert (status, report["pass"], report["passes"]["compared"]) == (0, None, 1)
    assert "arith.addi" in report["passes"]["skipped"][0]
    (tmp_path / "log").write_text(log_of(("Lower", LOWERED)))
    assert (
        cli("diff", "ours.mlir", "--random-inputs", "--against", "log", cwd=tmp_path).returncode
        == 3
    )


def test_a_pass_after_which_there_is_no_result(diff):
    status, report = diff(SOURCE, log_of(("Bad", chain(("add", 3), ("intdiv", 0)))), "--strict")
    assert (status, report["pass"], "REQUIRE" in report["passes"]["failure"]) == (1, "Bad", True)


@pytest.fixture
def export(cli, tmp_path):
    def run(text, *flags):
        (tmp_path / "m.mlir").write_text(text)
        np.save(tmp_path / "x.npy", np.arange(64, dtype=np.int32))
        return cli("export", "m.mlir", "-i", "x.npy", "-o", "case", *flags, cwd=tmp_path)

    return run


def test_a_range_of_layers(export, cli, tmp_path):
    text = chain(("add", 1), ("add", 10), ("add", 100), ("add", 1000))
    assert export(text, "--layer", "3-5").returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "case/input-0.npy"), np.arange(64) + 1)
    np.testing.assert_array_equal(np.load(tmp_path / "case/expected-0.npy"), np.arange(64) + 111)
    assert cli("test", tmp_path / "case").returncode == 0
    assert 'loc("step2")' in cli("inspect", "--layers", tmp_path / "case").stdout
    assert [export(text, "--layer", bad).returncode for bad in ("5-3", "3-99", "-3")] == [3] * 3


@pytest.mark.parametrize("model", [NETWORK, EXAMPLES / "shapes.tflite"])
@pytest.mark.parametrize("layout", ["tosa", "cmsis"])
def test_a_range_of_a_network(cli, tmp_path, model, layout):
    layers = json.loads(cli("inspect", model, "--json").stdout)["layers"]
    span = f"{layers[1]['index']}-{layers[-2]['index']}"
    done = cli(
        "export", model, "--random-inputs", "--layer", span, "--format", layout, "-o", tmp_path
    )
    assert (done.returncode, cli("test", tmp_path).returncode) == (0, 0), done.stderr


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_cuts_from_a_run_that_fails_a_require(export, cli, tmp_path, engine):
    text = chain(("add", 1), ("add", 2**31 - 9), ("bitwise_xor", 1), ("intdiv", 0))
    assert export(text, "--layer", 1, "--engine", engine).returncode == 1
    for layers, code in [("1", 0), ("5", 0), ("1-3", 1), ("7", 1)]:
        assert (
            export(text, "--layer", layers, "--allow-unpredictable", "--engine", engine).returncode
            == 0
        )
        assert json.loads((tmp_path / "case/desc.json").read_text())["expected_return_code"] == code
        assert cli("test", tmp_path / "case").returncode == 0
        assert cli("run", tmp_path / "case", "--strict").returncode == code
    (case,) = json.loads(export(text, "--allow-unpredictable", "--json").stdout)["cases"]
    assert 'loc("step1")' in case["unpredictable"]
