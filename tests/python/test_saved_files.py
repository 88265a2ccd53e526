"""Files as people save them give the same result as clean ones, or a message with the remedy."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from cases import one_operator, write_case
from graphs import IMAGE, NETWORK

SEEDS = Path(__file__).resolve().parents[1] / "fuzz" / "seeds"
BOM = b"\xef\xbb\xbf"
TEXT_STYLES = {
    "bom": lambda text: BOM + text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "blank rows": lambda text: b"\n \n" + text.replace(b";\n", b";\n\n").replace(b",\n", b",\n\n"),
    "trailing blanks": lambda text: text.replace(b"\n", b" \t\n") + b"\n\n",
    "no last line end": lambda text: text.rstrip(),
    "all of them": lambda text: BOM + b"\r\n" + text.replace(b"\n", b" \r\n") + b"\r\n",
}


def tosa_case(folder):
    """Returns the command that judges it, and its text files."""
    x = np.int32([[1, -2], [3, -4]])
    description = write_case(folder, one_operator("ABS", [x]), [x], abs(x))
    description.write_text(json.dumps(json.loads(description.read_text()), indent=1))
    (folder / "x0.npy").unlink()
    (folder / "x0.json").write_text(json.dumps({"type": "int32", "data": x.tolist()}, indent=1))
    return ["test", folder], sorted(folder.glob("*.json"))


def cmsis_case(folder):
    return ["test", folder], [Path(shutil.copy(SEEDS / "header/dense.h", folder / "test_data.h"))]


def batch_file(folder):
    path = Path(shutil.copy(SEEDS / "batch/forward", folder / "FORWARD.TXT"))
    return ["conv", f"--batch={path}"], [path]


def golden_case(folder, suites):
    for path in (suites / "tflite-layers/add").glob("add0[._]*"):
        shutil.copy(path, folder / path.name.upper())
    return ["test", folder], sorted(folder.glob("*.CSV"))


@pytest.fixture(params=[tosa_case, cmsis_case, batch_file, golden_case])
def sample(request, tmp_path):
    folder = tmp_path / "mes données"
    folder.mkdir()
    extra = [request.getfixturevalue("suites")] if request.param is golden_case else []
    return request.param(folder, *extra)


@pytest.mark.parametrize("style", TEXT_STYLES)
def test_text_reads_the_same_however_it_is_saved(cli, sample, style):
    command, files = sample
    clean = cli(*command)
    assert (clean.returncode, clean.stdout[-20:]) == (0, "0 failed, 0 skipped\n")
    for path in files:
        path.write_bytes(TEXT_STYLES[style](path.read_bytes()))
    assert cli(*command).stdout == clean.stdout


def test_utf16_is_named_with_its_remedy(cli, sample):
    command, files = sample
    for path in files:
        text = path.read_text()
        path.write_text(text, encoding="utf-16")
        done = cli(*command)
        assert done.returncode != 0
        assert (
            f"{path.name}: the file is UTF-16 text; save it as UTF-8" in done.stdout + done.stderr
        )
        path.write_text(text)


@pytest.mark.parametrize("name", ["desc.json", "DESC.JSON"])
def test_a_case_runs_from_its_folder(cli, tmp_path, name):
    tosa_case(tmp_path)
    (tmp_path / "desc.json").rename(tmp_path / name)
    assert cli("run", tmp_path).stdout.endswith("1 2 3 4\n")


ARRAY_STYLES = {
    "fortran": np.asfortranarray,
    "big-endian": lambda x: x.astype(">i4"),
    "wider": lambda x: x.astype(np.int64),
    "whole floats": lambda x: x.astype(np.float64),
    "no batch axis": lambda x: x[0],
    "all of them": lambda x: np.asfortranarray(x[0].astype(">f4")),
}


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("style", ARRAY_STYLES)
def test_an_array_reads_the_same_however_it_is_saved(cli, tmp_path, style, version):
    path = tmp_path / "mon entrée.NPY"
    with path.open("wb") as file:
        np.lib.format.write_array(file, ARRAY_STYLES[style](np.load(IMAGE)), version)
    done = cli("run", NETWORK, "-i", path)
    assert (done.returncode, done.stdout) == (0, cli("run", NETWORK, "-i", IMAGE).stdout)


@pytest.mark.parametrize(
    ("change", "cause", "remedy"),
    [
        (lambda x: x.astype(np.int32) + 300, "does not fit", "bring the data into -128..127"),
        (lambda x: x + 0.5, "does not fit", "quantize the data first"),
        (lambda x: x.transpose(0, 3, 1, 2), "channels-first", "transpose it to channels-last"),
        (lambda x: x[0].transpose(2, 0, 1), "channels-first", "transpose it to channels-last"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(cli, tmp_path, change, cause, remedy):
    image = np.arange(24, dtype=np.int8).reshape(1, 2, 3, 4)
    (tmp_path / "model.json").write_bytes(one_operator("IDENTITY", [image]))
    np.save(tmp_path / "wrong.npy", change(image))
    done = cli("run", tmp_path / "model.json", "-i", tmp_path / "wrong.npy")
    assert done.returncode == 3
    assert all(words in done.stderr for words in ("wrong.npy", cause, remedy))
