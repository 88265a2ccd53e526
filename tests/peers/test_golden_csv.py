"""`assay test` on .tflite files with CSV files beside them."""

import pytest
from tflite_models import Layer, Tensor


@pytest.fixture
def folder(tmp_path):
    tensors = [Tensor("int16", (2, 2), scale=0.5) for _ in range(3)]
    for name in ("sub1", "sub10", "alone"):
        (tmp_path / f"{name}.tflite").write_bytes(Layer("SUB", tensors[:2], tensors[2:]).file())
    (tmp_path / "sub1_input0_int16.csv").write_text("5,6,7,-32768")
    (tmp_path / "sub1_input1_int16.csv").write_text("1,1,9,1")
    (tmp_path / "sub1_golden_int16.csv").write_text("4,5,-2,-32768")
    (tmp_path / "sub10_input.csv").write_bytes(b"\xef\xbb\xbf1, 2,\r\n3, 4,\r\n\r\n")
    (tmp_path / "sub10_input1.csv").write_text("1\n1\n1\n1\n")
    (tmp_path / "SUB10_GOLDEN.CSV").write_text("0,1,2,3")
    return tmp_path


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_each_model_with_csv_files_is_a_case(cli, folder, engine):
    done = cli("test", folder, "--engine", engine)
    assert (done.returncode, done.stdout) == (0, "2 passed, 0 failed, 0 skipped\n")


def test_one_changed_value_fails(cli, folder):
    (folder / "sub1_golden_int16.csv").write_text("4,5,-3,-32768")
    done = cli("test", folder / "sub1.tflite")
    assert done.returncode == 1
    assert "[1, 0]: got -2, expected -3" in done.stdout


@pytest.mark.parametrize("name", ["sub1_input1_int16.csv", "sub1_golden_int16.csv"])
def test_a_missing_file_fails(cli, folder, name):
    (folder / name).unlink()
    done = cli("test", folder)
    assert "_int16.csv is missing" in done.stdout
    assert done.stdout.endswith("1 passed, 1 failed, 0 skipped\n")
