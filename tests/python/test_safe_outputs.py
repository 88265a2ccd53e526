"""What a file says cannot reach the terminal or other files, and no file is left half-written."""

import os
import resource
import signal
import subprocess

import numpy as np
import pytest
from cases import one_operator, write_case
from graphs import IMAGE, NETWORK, graph, operator, tensor

HOSTILE = "a\x1b[2J\x07\r\x9b\u202eb"
X = np.int32([1, -2])


def is_plain(text):
    return all(line.isprintable() for line in text.decode().split("\n"))


@pytest.mark.parametrize("dtype", ["INT32", "INT8"], ids=["valid", "invalid"])
@pytest.mark.parametrize(
    "command",
    [["run"], ["run", "--random-inputs", "-o", "out"], ["inspect"], ["bench"]],
    ids=" ".join,
)
def test_names_stay_text_on_the_terminal(program, tmp_path, command, dtype):
    x, y = HOSTILE, HOSTILE + "y"
    model = graph([operator("ABS", [x], [y])], [tensor(x, dtype), tensor(y, dtype)], [x], [y])
    (tmp_path / "model.json").write_bytes(model)
    done = subprocess.run([program, *command, "model.json"], cwd=tmp_path, capture_output=True)
    assert b"a\\x1b[2J" in done.stdout + done.stderr
    assert is_plain(done.stdout + done.stderr)


@pytest.mark.parametrize("command", ["run", "test", "--test_desc"])
def test_so_do_the_paths_of_a_description(program, tmp_path, command):
    description = write_case(tmp_path, one_operator("ABS", [X]), [X], tosa_file=HOSTILE)
    done = subprocess.run([program, command, description], capture_output=True)
    assert b"a\\x1b[2J" in done.stdout + done.stderr
    assert is_plain(done.stdout + done.stderr)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "files",
    [
        ["../y.npy", "z.npy"],
        ["new/../../y.npy", "z.npy"],
        ["link/y.npy", "z.npy"],
        ["y.npy", "./y.npy"],
        ["y.npy", "y.npy\0other"],
        ["y.npy", "test.json"],
        ["y.npy", "desc.json"],
        ["y.npy", ""],
    ],
    ids=repr,
)
def test_a_description_writes_only_files_of_its_own(cli, tmp_path, files):
    operators = [operator("ABS", ["x0"], ["y"]), operator("CLZ", ["x0"], ["z"])]
    model = graph(operators, [tensor(name) for name in ("x0", "y", "z")], ["x0"], ["y", "z"])
    description = write_case(tmp_path / "case", model, [X], ofm_name=["y", "z"], ofm_file=files)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "case/link").symlink_to(tmp_path / "elsewhere")
    before = contents(tmp_path)
    assert cli("--test_desc", description).returncode == 3
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "command",
    [
        ["run", NETWORK, "-i", IMAGE, "-o", "."],
        ["convert", NETWORK, "copy.tosa"],
        ["conv", "--junit=report.xml", "ic1iw1oc1kw1"],
    ],
    ids=lambda command: command[0],
)
def test_a_full_disk_spares_the_earlier_file(cli, tmp_path, command):
    assert cli(*command, cwd=tmp_path).returncode == 0
    before = contents(tmp_path)
    done = cli(
        *command,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert done.returncode == 3
    assert "cannot write" in done.stderr
    assert before and contents(tmp_path) == before


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_only_whole_files(program, tmp_path, interrupt):
    names, shape = [f"t{i}" for i in range(41)], (500, 1000)
    operators = [operator("ABS", [a], [b]) for a, b in zip(names, names[1:], strict=False)]
    tensors = [tensor(name, shape=shape) for name in names]
    (tmp_path / "model.json").write_bytes(graph(operators, tensors, names[:1], names[1:]))
    (out := tmp_path / "out").mkdir()
    for name in names[1:]:
        np.save(out / f"{name}.npy", X)

    def is_writing():
        return any(name.startswith(".") for name in os.listdir(out))

    process = subprocess.Popen(
        [program, "run", tmp_path / "model.json", "--random-inputs", "-o", out],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(interrupt, signal.SIG_DFL),
    )
    while not is_writing():
        assert process.poll() is None, "it ended before it could be interrupted"
    process.send_signal(interrupt)
    assert process.wait() == -interrupt
    assert sorted(path.stem for path in out.iterdir()) == sorted(names[1:])
    assert {np.load(path).shape for path in out.iterdir()} <= {X.shape, shape}
