import contextlib
import io
import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest
from data_sets import scores_and_labels, top1_and_top5
from graphs import binary, identity, loop_while_true, running_total

SCORES, LABELS = scores_and_labels()
LINES = [str(label) for label in LABELS]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.json").write_bytes(identity())
    np.save("x.npy", SCORES)
    np.save("labels.npy", LABELS)
    return tmp_path


@pytest.fixture
def evaluate(cli):
    def run(*arguments, model="model.json"):
        result = cli("eval", model, *arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_prints_the_accuracy_and_saves_the_outputs(cli, folder):
    result = cli("eval", "model.json", "x.npy", "--labels", "labels.npy", "-o", "out")
    assert result.returncode == 0
    assert "\r" not in result.stderr
    assert result.stdout.splitlines()[-2:] == [
        f"top-{k}: {share:.2%} ({round(200 * share)} of 200)"
        for k, share in zip((1, 5), top1_and_top5(SCORES, LABELS), strict=True)
    ]
    assert os.listdir("out") == ["y.npy"]
    assert np.array_equal(np.load("out/y.npy"), SCORES[:, None])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "stored",
    [
        SCORES[:, None],
        np.asfortranarray(SCORES),
        np.asfortranarray(SCORES[:, None].astype(">i4")),
        SCORES.astype(">i8"),
        SCORES.astype(np.float64),
    ],
    ids=["batch axis", "Fortran order", "that and big-endian", "big-endian", "whole floats"],
)
def test_any_layout_of_the_data_gives_the_same(evaluate, stored, threads):
    np.save("x.npy", stored)
    report = evaluate("x.npy", "--labels", "labels.npy", "-o", "y.npy", "--threads", threads)
    assert (report["accuracy"], report["top5"]) == top1_and_top5(SCORES, LABELS)
    assert (report["samples"], report["threads"]) == (200, threads)
    assert np.array_equal(np.load("y.npy"), SCORES[:, None])


LABEL_FILES = {
    "no last newline": "\n".join(LINES).encode(),
    "BOM and CRLF": ("\r\n".join(LINES) + "\r\n").encode("utf-8-sig"),
    "CR": "\r".join(LINES).encode(),
    "blank rows": ("\n \n" + " \n\n".join(LINES) + "\n\n").encode(),
    "header": "\n".join(["True label", *LINES]).encode("utf-8-sig"),
    "spreadsheet": "".join(f'"{line}",\n' for line in ["label", *LINES, ""]).encode(),
    "savetxt": "".join(["# from\n# somewhere\n", *(f"{x:.18e}\n" for x in LABELS)]).encode(),
    "pandas": "".join([",0\n", *(f"{i},{x}\n" for i, x in enumerate(LABELS))]).encode(),
    "named column": "".join(["id;Label;score\n", *(f"7;{x};0.5\n" for x in LABELS)]).encode(),
    "files": "".join(["file label\n", *(f"{i}.png {x}\n" for i, x in enumerate(LABELS))]).encode(),
    "JSON": json.dumps(LABELS.tolist(), indent=1).encode(),
    "column of bytes": npy(LABELS.astype(np.uint8)[:, None]),
    "big-endian floats": npy(LABELS.astype(">f4")),
}


@pytest.mark.parametrize("contents", LABEL_FILES.values(), ids=LABEL_FILES)
def test_takes_labels_as_people_save_them(evaluate, folder, contents):
    (folder / "labels").write_bytes(contents)
    report = evaluate("x.npy", "--labels", "labels")
    assert (report["accuracy"], report["top5"]) == top1_and_top5(SCORES, LABELS)


BAD_LABELS = {
    "there are 199 labels for 200 samples": "\n".join(LINES[1:]).encode(),
    "there are 0 labels for 200 samples": b"",
    "sample 199: the label is 8, but": "\n".join([*LINES[1:], "8"]).encode(),
    "line 4 must be one class number, from 0 up, but is 'cat'": b"label\r\n1\r\n\r\ncat\r\n",
    "line 1 must be one class number": b"0,3\n1,4\n",
    "line 2 must be one class number": b"0\n-1\n",
    "the file is UTF-16 text": "\n".join(LINES).encode("utf-16"),
    "if they are one-hot": npy(np.eye(8)[LABELS]),
    "sample 1: the label must be a class number, from 0 up, but is 0.5": npy([1, 0.5]),
}
BAD_DATA = {
    "there are no samples": npy(SCORES[:0]),
    "the file is empty": b"",
    "the file is not an array in .npy": b"1,2,3",
    "a zip archive, as .npz is": b"PK\3\4 and more",
    "is the file truncated?": npy(SCORES)[:-1],
    "a single number": npy(np.int8(3)),
    "the shape must be [1, 8], but is [7]": npy(SCORES[:, :7]),
    "its first axis counts 8 samples": npy(SCORES[0]),
    "quantize the data first": npy(SCORES / 3),
}


@pytest.mark.parametrize("words", [*BAD_LABELS, *BAD_DATA])
def test_a_bad_file_is_named_with_the_cause(cli, folder, words):
    name = "labels.npy" if words in BAD_LABELS else "x.npy"
    (folder / name).write_bytes((BAD_LABELS | BAD_DATA)[words])
    result = cli("eval", "model.json", "x.npy", "--labels", "labels.npy", "-o", "out")
    assert (result.returncode, result.stdout) == (3, "")
    assert f"{name}: " in result.stderr and words in result.stderr
    assert not (folder / "out").exists()


def test_takes_a_folder_of_samples_in_natural_order_or_by_their_labels(evaluate, folder):
    (folder / "set").mkdir()
    for index, sample in enumerate(SCORES):
        path = folder / f"set/s{index}"
        sample.tofile(f"{path}.bin") if index % 2 else np.save(path, sample)
    np.save("set/labels.npy", LABELS)
    report = evaluate("set", "--labels", "set/labels.npy")
    assert (report["accuracy"], report["top5"]) == top1_and_top5(SCORES, LABELS)
    (folder / "set/labels.npy").unlink()
    rows = [f"s{index}.bin,8,{label}\n" for index, label in enumerate(LABELS)]
    (folder / "set/y_labels.csv").write_text("".join(reversed(rows)))
    assert evaluate("set", "--labels", "set/y_labels.csv")["classes"] == report["classes"]


def test_reports_each_class_and_the_confusions(evaluate):
    np.save("y.npy", LABELS)
    report, firsts = evaluate("x.npy", "--labels", "y.npy"), SCORES.argmax(axis=1)
    accuracies = [np.mean(firsts[label == LABELS] == label) for label in range(8)]
    assert [entry["accuracy"] for entry in report["classes"]] == accuracies
    mistakes = Counter(pair for pair in zip(LABELS, firsts, strict=True) if pair[0] != pair[1])
    assert {(e["label"], e["predicted"]): e["count"] for e in report["confusions"]} == mistakes
    assert report["confusions"][0]["count"] == max(mistakes.values())


def test_a_data_set_that_is_saved_again_meanwhile_ends_with_a_message(program):
    # The labels are read after the data set is opened, so their pipe holds the command up.
    os.mkfifo("pipe")
    command = [program, "eval", "model.json", "x.npy", "--labels", "pipe"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with open("pipe", "w") as pipe:
            np.save("x.npy", SCORES[:3])
            pipe.write("\n".join(LINES))
        assert "x.npy: the file was truncated or saved again" in process.stderr.read()
    assert process.returncode == 3


def test_an_empty_path_of_labels_is_not_taken_as_no_labels(cli):
    assert cli("eval", "model.json", "x.npy", "--labels", "").returncode == 3


def test_names_the_first_failing_sample_and_keeps_earlier_outputs(cli, folder):
    (folder / "divide.json").write_bytes(binary("INTDIV"))
    divisors = np.ones((500, 2), np.int32)
    divisors[317:] = 0
    np.save("x.npy", divisors)
    (folder / "y.npy").write_text("earlier")
    flags = ["--engine=reference", "--threads=4", "-o", "y.npy"]
    result = cli("eval", "divide.json", "x.npy", "x.npy", *flags)
    assert result.returncode == 1
    assert "sample 317: " in result.stderr
    assert (folder / "y.npy").read_text() == "earlier"


def test_takes_a_file_for_each_input(cli, evaluate, folder):
    (folder / "model.json").write_bytes(binary(shape=(8,)))
    np.save("ones.npy", np.ones((200, 8), np.int32))
    assert evaluate("b=x.npy", "ones.npy", "-o", "out")["accuracy"] is None
    assert np.array_equal(np.load("out/y.npy"), 1 - SCORES)
    assert "input 'b' has no file" in cli("eval", "model.json", "x.npy").stderr
    np.save("ones.npy", np.ones((3, 8), np.int32))
    assert (
        "200 samples, but ones.npy has 3" in cli("eval", "model.json", "x.npy", "ones.npy").stderr
    )


def test_each_sample_starts_from_the_first_state(evaluate, folder):
    (folder / "model.json").write_bytes(running_total())
    np.save("x.npy", SCORES[:, :2])
    evaluate("x.npy", "-o", "y.npy")
    assert np.array_equal(np.load("y.npy"), SCORES[:, :2])


def test_quantizes_real_numbers(cli, evaluate, suites):
    model = suites / "models/mlperf-tiny/kws_ref_model.tflite"
    golden = suites / "tflite-goldens/kws_ref_model"
    quantization = json.loads(cli("inspect", model, "--json").stdout)["inputs"][0]["quantization"]
    steps = np.load(golden / "input_0.npy").astype(float) - quantization["zero_points"][0]
    np.save("x.npy", (steps + 0.3) * quantization["scales"][0])
    assert "--quantize" in cli("eval", model, "x.npy").stderr
    for data in ("x.npy", golden / "input_0.npy"):
        evaluate(data, "--quantize", "-o", "y.npy", model=model)
        assert np.array_equal(np.load("y.npy"), np.load(golden / "tflm/output_0.npy"))


def test_cannot_quantize_without_a_scale(cli):
    np.save("x.npy", SCORES / 3)
    assert (
        "states no scale for tensor 'x'" in cli("eval", "model.json", "x.npy", "--quantize").stderr
    )


def test_memory_does_not_grow_with_the_data_set(program, folder):
    (folder / "model.json").write_bytes(identity(shape=(1, 1 << 18)))
    np.lib.format.open_memmap("x.npy", "w+", np.int8, (2048, 1 << 18))  # 512 MiB, and sparse.
    # A child's peak starts at its parent's size, so a small process stands between.
    measure = (
        "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2][2])"
    )
    command = [sys.executable, "-c", measure, program, "eval", "model.json", "x.npy", "--threads=2"]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert words[:2] == ["2048", "samples"]
    assert int(words[-1]) < 128 << 10


def test_shows_a_bar_on_a_terminal(program):
    screen, terminal = pty.openpty()
    with subprocess.Popen([program, "eval", "model.json", "x.npy"], stderr=terminal):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # How Linux ends a terminal's output.
            while text := os.read(screen, 4096):
                shown += text
    os.close(screen)
    assert re.search(rb"100% \[#+\] 200/200, [\d.]+ samples/s, 0:00 left\r\x1b\[K$", shown)


def test_ctrl_c_leaves_no_file(program, folder):
    (folder / "model.json").write_bytes(loop_while_true())
    np.save("x.npy", np.array([[False], [True]]))
    command = [
        program,
        "eval",
        "model.json",
        "x.npy",
        "-o",
        "out",
        f"--max-loop-iterations={10**10}",
    ]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not (folder / "out").exists():
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    assert os.listdir("out") == []
