"""`assay.image_folder`"""

import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from graphs import IMAGE, NETWORK

import assay

Image = pytest.importorskip("PIL.Image", reason="Pillow is not installed")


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
    model = assay.load(NETWORK)

    def photographs():
        return assay.image_folder(tmp_path, model, tmp_path / "classes.txt", normalize="-128..127")

    assert photographs().labels == [3, 3, 0]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = assay.evaluate(model, photographs(), executor=pool)
    assert (result.class_accuracy, result.confusions) == ({0: 0, 3: 1}, [(0, 3, 1)])
    with pytest.raises(assay.InputError, match="2 folders for 4 classes"):
        assay.image_folder(tmp_path, model)
    (tmp_path / "disc/broken.jpg").write_text("not a photograph")
    with pytest.raises(assay.FileError, match=r"broken\.jpg: cannot identify"):
        assay.evaluate(model, photographs())


@pytest.mark.parametrize(
    ("choices", "first", "step"),
    [
        ({}, 49, 2),
        ({"crop": 0.5}, 64, 1),
        ({"crop": None, "normalize": (100, 1)}, -98, 5),
        ({"crop": 0.5, "normalize": (80, 0.5)}, -32, 2),
    ],
)
def test_crops_the_middle(tmp_path, choices, first, step):
    Image.fromarray(np.tile(np.arange(160, dtype=np.uint8), (64, 1))).save(tmp_path / "ramp.png")
    choices = {"normalize": "0..255", "resample": "nearest"} | choices
    (image,) = assay.image_folder(tmp_path, assay.load(NETWORK), **choices)
    np.testing.assert_array_equal(image[0, :, 0], first + step * np.arange(32))


def test_mobilenet_knows_an_owl(suites, tmp_path):
    coral = suites / "models/coral"
    (tmp_path / "great_grey_owl").mkdir()
    shutil.copy(coral / "owl.jpg", tmp_path / "great_grey_owl")
    model = assay.load(coral / "tf2_mobilenet_v2_1.0_224_ptq.tflite")
    owls = assay.image_folder(tmp_path, model, coral / "imagenet_labels.txt")
    assert assay.evaluate(model, owls).top5 == 1
