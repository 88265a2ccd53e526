"""Measures a classifier's accuracy on a folder of photographs, with one subfolder for each class.

A subfolder's name is its class's number, or one of its names in the file given as --classes. If
there is a subfolder for every class, alphabetical order will also do. It needs Pillow.
"""

import argparse
import functools
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

import assay


def plain(name: str) -> str:
    return name.replace("_", " ").strip().casefold()


def read_class_names(path: Path) -> dict[str, set[int]]:
    """Each line has a class's names, between commas, and may start with its number."""
    numbers: dict[str, set[int]] = {}
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    for position, line in enumerate(lines):
        numbered = re.fullmatch(r"(\d+)[\s:,]+(.*)", line)
        number, names = (int(numbered[1]), numbered[2]) if numbered else (position, line)
        for name in [names, *names.split(",")]:
            numbers.setdefault(plain(name), set()).add(number)
    return numbers


def class_numbers(folders: list[str], class_count: int, names_file: Path | None) -> list[int]:
    if all(folder.isdecimal() for folder in folders):
        return [int(folder) for folder in folders]
    if names_file is None:
        if len(folders) != class_count:
            raise ValueError(f"{len(folders)} folders for {class_count} classes: give --classes")
        return list(range(class_count))
    names = read_class_names(names_file)
    for folder in folders:
        if (count := len(names.get(plain(folder), ()))) != 1:
            raise ValueError(f"{names_file} has {count} classes named {folder!r}")
    return [min(names[plain(folder)]) for folder in folders]


def visible(paths: list[Path]) -> list[Path]:
    return sorted(path for path in paths if not path.name.startswith("."))


def find_photographs(folder: Path) -> list[Path]:
    suffixes = Image.registered_extensions()
    return visible([path for path in folder.rglob("*") if path.suffix.lower() in suffixes])


def prepare(port: assay.TensorInfo, black: float, white: float, path: Path) -> NDArray[Any]:
    """The middle of the upright photograph, in the model's size and integers."""
    assert port.shape is not None
    height, width, channels = port.shape[-3:]
    try:
        with Image.open(path) as stored:
            upright = ImageOps.exif_transpose(stored).convert("L" if channels == 1 else "RGB")
    except OSError as error:
        raise assay.FileError(f"{path}: {error}") from error
    pixels = np.asarray(ImageOps.fit(upright, (width, height), Image.Resampling.BILINEAR))
    reals = black + (white - black) / 255 * pixels.reshape(height, width, channels)
    if port.quantization is None and port.dtype.kind in "iu":
        return np.asarray(np.rint(reals))
    return port.quantize(reals)


def measure(arguments: argparse.Namespace) -> None:
    model = assay.load(arguments.model, arithmetic=arguments.arithmetic)
    shape = model.inputs[0].shape if len(model.inputs) == 1 else None
    if shape is None or len(shape) < 3 or shape[-1] not in (1, 3) or -1 in shape[-3:]:
        raise ValueError(f"the model must take one channels-last image, but takes {model.inputs}")
    folders = visible([path for path in arguments.folder.iterdir() if path.is_dir()])
    class_count = (model.outputs[0].shape or (1,))[-1]
    numbers = class_numbers([folder.name for folder in folders], class_count, arguments.classes)
    labels = {
        path: number
        for folder, number in zip(folders, numbers, strict=True)
        for path in find_photographs(folder)
    }
    if not labels:
        raise ValueError(f"{arguments.folder} has no subfolder with photographs")

    preprocess = functools.partial(prepare, model.inputs[0], *arguments.range)
    with ProcessPoolExecutor() as pool:
        result = assay.evaluate(model, list(labels), labels.values(), pool, preprocess)
    print(f"{len(labels)} photographs: top-1 {result.accuracy:.2%}, top-5 {result.top5:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--classes", type=Path, help="the names of the classes, a line for each")
    parser.add_argument(
        "--range",
        nargs=2,
        type=float,
        default=(-1, 1),
        metavar=("BLACK", "WHITE"),
        help="the pixel values that the model was trained on (default: -1 1)",
    )
    parser.add_argument("--arithmetic", default="tflm", help="as for `assay run`")
    try:
        measure(parser.parse_args())
    except (assay.Error, OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
