"""The suites tflite-in-practice and as-saved: files as users have them."""

import json
import os
import resource
from pathlib import Path

import numpy as np
import pytest

import assay

PRACTICE = Path(os.environ.get("ASSAY_SUITES", "."), "tflite-in-practice")
# These have several runs' inputs, and tests of their own.
CASES = sorted({p.name for p in PRACTICE.glob("*/")} - {"circular-buffer-a", "eval-one-sigmoid-a"})


@pytest.fixture(autouse=True)
def in_folder(suites, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kws.tflite").symlink_to(suites / "models/mlperf-tiny/kws_ref_model.tflite")
    for folder in [*(suites / "as-saved").iterdir(), *PRACTICE.iterdir()]:
        Path(folder.name).symlink_to(folder)


def arrays(case, role):
    return [np.load(path) for path in sorted(Path(case).glob(f"{role}_*.npy"))]


def assert_same(results, expected, atol=1e-5):
    for ours, theirs in zip(results, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype.kind == "f":
            largest = np.abs(theirs).max(initial=1)
            np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=atol * largest)
        else:
            np.testing.assert_array_equal(ours, theirs)


def report(done, status=0):
    assert (done.returncode, done.stderr) == (status, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("case", CASES)
def test_a_model_gives_its_oracles_result(case, engine):
    arithmetic = "litert" if "Oracle: LiteRT" in Path(case, "about.txt").read_text() else "tflm"
    options = {"signature": "encode"} if case.startswith("second-signature") else {}
    model = assay.load(f"{case}/model.tflite", engine, arithmetic=arithmetic, **options)
    # In this one, the last bit of a float sum moves an activation that is quantized at run time.
    atol = 1e-3 if (case, engine) == ("reduce-prod-c", "fast") else 1e-5
    assert_same(model.run(*arrays(case, "input")), arrays(case, "expected"), atol)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_circular_buffer_keeps_its_steps(engine):
    model = assay.load("circular-buffer-a/model.tflite", engine)
    results = [model.run(step) for step in arrays("circular-buffer-a", "input")[0]]
    assert_same(results[-1], arrays("circular-buffer-a", "expected"))


def test_sizes_that_only_data_can_give_are_no_error_in_the_graph(cli):
    done = cli("convert", "dynamic-size-at-load-a/model.tflite", "out.tosa")
    assert (done.returncode, "unknown sizes" in done.stderr) == (3, True)


def test_signatures_are_listed_and_their_names_work(cli):
    described = report(cli("inspect", "second-signature-a/model.tflite", "--json"))
    assert "encode" in [signature["name"] for signature in described["signatures"]]
    assert any("--signature" in warning for warning in described["warnings"])
    model = assay.load("signature-names-a/model.tflite")
    names = [port.signature_name for port in model.inputs]
    assert sorted(names) == ["alpha", "zeta"]
    inputs = dict(zip(names, arrays("signature-names-a", "input"), strict=True))
    expected = zip(model.outputs, arrays("signature-names-a", "expected"), strict=True)
    wanted = [array for port, array in expected if port.signature_name == "scores"]
    assert_same(model.run(inputs, outputs=["scores"]), wanted)
    assert cli("run", "other/two_signatures_unused_op.tflite", "--random-inputs").returncode == 0


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("xxd_i.cc", "input.bin"),
        ("arduino_crlf_model.h", "input.csv"),
        ("decimal_in_flash.c", "input_data.cc"),
        ("one_line_model_data.cc", "input.npy"),
    ],
)
def test_c_arrays_and_inputs_of_any_form(cli, model, data):
    folder = Path("model-as-c-array")
    cli("run", folder / "model.tflite", "-i", folder / "input.npy", "-o", "plain")
    assert cli("run", folder / model, "-i", folder / data, "-o", "saved").returncode == 0
    assert_same(*([np.load(path) for path in Path(d).iterdir()] for d in ("saved", "plain")))


def test_a_model_or_an_input_may_come_through_a_pipe(cli):
    folder = Path("model-as-c-array")
    plain = cli("run", folder / "model.tflite", "-i", folder / "input.npy").stdout
    source, numbers = (folder / "xxd_i.cc").read_text(), (folder / "input.csv").read_text()
    assert cli("run", "/dev/stdin", "-i", folder / "input.npy", input=source).stdout == plain
    assert cli("run", folder / "model.tflite", "-i", "-", input=numbers).stdout == plain


def test_quantize_takes_real_numbers(cli):
    integers = np.load("uart-logs/input.npy")
    reals = assay.load("kws.tflite").inputs[0].dequantize(integers)
    np.save("reals.npy", reals)
    reals.tofile("reals.bin")
    np.savetxt("reals.txt", reals.ravel())
    plain = cli("run", "kws.tflite", "-i", "uart-logs/input.npy").stdout
    for name in ("reals.npy", "reals.bin", "reals.txt"):
        assert cli("run", "kws.tflite", "-i", name, "--quantize").stdout == plain
        assert cli("run", "kws.tflite", "-i", name).returncode == 3


def wrong_layers(result):
    return {e["layer"]: e["own_count"] for e in result["layers"] if e["status"] == "wrong"}


@pytest.mark.parametrize("log", ["decimal", "hex", "hexdump"])
def test_a_serial_log_shows_the_planted_fault(cli, log):
    command = ["diff", "kws.tflite", "-i", "uart-logs/input.bin", "--against"]
    result = report(cli(*command, f"uart-logs/{log}.log", "--json"), 1)
    assert wrong_layers(result) == {1: 1223, 3: 1147, 5: 1145, 7: 1023}
    assert len(result["layers"]) == 13
    assert cli(*command, f"uart-logs/{log}.log").stdout.count("only in the last column") == 4


@pytest.mark.parametrize("log", ["decimal", "hex", "hexdump"])
@pytest.mark.parametrize(
    "dress",
    [
        "[00:00:01.250,000] <inf> app: {}",
        "12:34:56.789 -> {}",
        "[   12.250000] {}",
        "2026-03-01 12:34:56.789 {}",
        "\x1b[0;32mI (415) net: {}\x1b[0m",
        "[INFO] {}\nwifi: retry 3\nheap free: 120",
    ],
)
def test_a_loggers_additions_are_passed_over(cli, log, dress):
    lines = Path(f"uart-logs/{log}.log").read_text().splitlines()
    Path("dressed.log").write_text("\0\n" + "\n".join(map(dress.format, lines)) + "\n")
    done = cli("diff", "kws.tflite", "-i", "uart-logs/input.npy", "--against=dressed.log", "--json")
    assert wrong_layers(report(done, 1)) == {1: 1223, 3: 1147, 5: 1145, 7: 1023}


@pytest.mark.parametrize(
    "form",
    [
        "braces",
        "by-layer-and-operator",
        "by-layer-number",
        "cut-short",
        "hex-0x",
        "hex-bytes",
        "input-among-dumps",
        "tflm-hexdump",
        "with-heading",
    ],
)
def test_folders_of_dumps(cli, form):
    inputs = [] if form == "input-among-dumps" else ["-i", "uart-logs/input.npy"]
    done = cli("diff", "kws.tflite", *inputs, "--against", f"dump-folders/{form}", "--json")
    layers = report(done, 1)["layers"][-3:]
    assert [entry["status"] for entry in layers] == ["same", "wrong", "inherited"]
    assert layers[1]["own_count"] == 1223
    assert (layers[2]["compared"] < 8000) == (form == "cut-short")


@pytest.mark.parametrize("dumps", ["a/dumps", "c/dumps", "d/uart.log"])
def test_true_dumps_show_no_difference(cli, dumps):
    case = Path(f"uart-dumps-{dumps}").parent
    command = ["diff", case / "model.tflite", "-i", case / "input_0.npy", "--json"]
    result = report(cli(*command, "--against", f"uart-dumps-{dumps}"))
    assert result["unmatched"] == []
    assert all(entry["compared"] == entry["size"] for entry in result["layers"])


def test_a_number_has_one_meaning_in_a_folder(cli):
    command = ["diff", "numeric-names/m.tflite", "-i", "numeric-names/x.npy", "--json", "--against"]
    result = report(cli(*command, "numeric-names/dumps"))
    assert [entry["tensor_index"] for entry in result["layers"]] == [1, 4, 7]
    cli("run", *command[1:4], "--dump-all", "-o", "all")
    assert report(cli(*command, "all"))["unmatched"] == []


@pytest.mark.parametrize(
    "labels", ["file_label.txt", "mlperf.csv", "pandas_index.csv", "json.json"]
)
@pytest.mark.parametrize("samples", ["samples.npy", "samples_without_channel_axis.npy"])
def test_labels(cli, samples, labels):
    np.save("labels.npy", json.loads(Path("labels/json.json").read_text()))
    plain = report(cli("eval", "kws.tflite", "labels/samples.npy", "--labels=labels.npy", "--json"))
    done = cli("eval", "kws.tflite", f"labels/{samples}", "--labels", f"labels/{labels}", "--json")
    assert report(done)["classes"] == plain["classes"]


def test_class_names(cli):
    names = "Down,Go,Left,No,Off,On,Right,Stop,Up,Yes,Silence,Unknown"
    command = ["eval", "kws.tflite", "labels/samples.npy", "--json", "--labels"]
    plain = report(cli(*command, "labels/json.json", "--classes", names))
    assert (
        report(cli(*command, "labels/names.txt", "--classes", names))["classes"] == plain["classes"]
    )
    assert "--classes" in cli(*command, "labels/names.txt").stderr


def test_one_sigmoid_is_two_classes(cli):
    model, samples, labels = (
        f"eval-one-sigmoid-a/{name}" for name in ("model.tflite", "input_0.npy", "labels.npy")
    )
    assert report(cli("eval", model, samples, "--labels", labels, "--json"))["accuracy"] == 1
    assert assay.evaluate(assay.load(model), np.load(samples), 1 - np.load(labels)).accuracy == 0


def test_the_integer_part_of_a_model_with_float_edges_is_written(cli):
    model, (image,) = "export-float-edges-a/model.tflite", arrays("export-float-edges-a", "input")
    part = report(cli("convert", model, "part.tosa", "--json"))["integer_part"]
    ports = {port.index: port for port in assay.load(model).tensors}
    start, end = (ports[part[side][0]["index"]] for side in ("inputs", "outputs"))
    (integers,) = assay.load("part.tosa").run(start.quantize(image))
    assert_same([end.dequantize(integers)], arrays("export-float-edges-a", "expected"))
    done = cli("export", model, "-i", "export-float-edges-a/input_0.npy", "-o", "case")
    assert f"It starts at tensor {start.index} " in done.stdout
    assert cli("test", "case").returncode == 0


@pytest.mark.parametrize("name", ["bf16.npy", "f8e4m3.npy"])
def test_mere_bits_are_no_integers(cli, name):
    done = cli("run", "other/abs_f32.tflite", "-i", f"other/{name}")
    assert (done.returncode, "no stated type" in done.stderr) == (3, True)
    with pytest.raises(assay.InputError, match="no stated type"):
        assay.load("other/abs_f32.tflite").run(np.load("other/bf16.npy"))


def test_other_files(cli):
    assert "git lfs pull" in cli("inspect", "other/lfs.tflite").stderr
    assert cli("run", "other/abs_f32.tflite", "-i", "other/py2.npy").returncode == 0
    assert cli("convert", "other/control_character.tflite", "out.json").returncode == 0
    json.loads(Path("out.json").read_text())
    names = [assay.load(f).inputs[0].name for f in ("out.json", "other/control_character.tflite")]
    assert names[0] == names[1]


def test_a_run_beyond_the_memory_is_refused(cli):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    done = cli("run", "other/huge_input.tflite", "--random-inputs", preexec_fn=cap, timeout=20)
    assert (done.returncode, "the memory available" in done.stderr) == (3, True)
