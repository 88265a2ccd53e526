"""examples/photographs.py"""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from graphs import EXAMPLES, IMAGE, NETWORK

Image = pytest.importorskip("PIL.Image", reason="Pillow is not installed")


def measure(*arguments):
    command = [sys.executable, EXAMPLES / "photographs.py", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr


def test_reads_a_folder_as_a_camera_and_a_desktop_leave_it(tmp_path):
    for folder in ("disc", "Triangle/more"):
        (tmp_path / folder).mkdir(parents=True)
    pixels = (np.load(IMAGE).reshape(32, 32).astype(int) + 128).astype(np.uint8)
    triangle = Image.fromarray(pixels).resize((96, 96))
    triangle.convert("RGBA").save(tmp_path / "Triangle/more/a.png")
    triangle.save(tmp_path / "disc/mislaid.png")
    orientation = Image.Exif()
    orientation[0x0112] = 6
    triangle.rotate(90).save(tmp_path / "Triangle/B.JPG", exif=orientation)
    (tmp_path / "Triangle/._B.JPG").write_text("a resource fork")
    (tmp_path / "Triangle/notes.txt").write_text("three sides")
    (tmp_path / "classes.txt").write_text("disc\r\nsquare\r\ncross\r\ntriangle\r\n", "utf-8-sig")
    arguments = [NETWORK, tmp_path, "--range", "-128", "127", "--classes", tmp_path / "classes.txt"]
    assert measure(*arguments) == "3 photographs: top-1 66.67%, top-5 100.00%\n"
    assert "2 folders for 4 classes" in measure(*arguments[:2])
    (tmp_path / "disc/broken.jpg").write_text("not a photograph")
    assert "broken.jpg: cannot identify" in measure(*arguments)


def test_mobilenet_knows_an_owl(suites, tmp_path):
    coral = suites / "models/coral"
    (tmp_path / "great_grey_owl").mkdir()
    shutil.copy(coral / "owl.jpg", tmp_path / "great_grey_owl")
    model, classes = coral / "tf2_mobilenet_v2_1.0_224_ptq.tflite", coral / "imagenet_labels.txt"
    assert "top-5 100.00%" in measure(model, tmp_path, "--classes", classes)
