"""A folder of photographs as a data set."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._assay import Model, TensorInfo
from ._errors import FileError, InputError

# Each is the mean and the deviation of the pixels, from 0 to 255, that become 0 and 1.
_NORMALIZATIONS: dict[str, tuple[Any, Any]] = {
    "-1..1": (127.5, 127.5),
    "0..1": (0, 255),
    "0..255": (0, 1),
    "-128..127": (128, 1),
    "imagenet": ((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
}


@dataclass(frozen=True, eq=False)
class _Preparation:
    """Turns a file into a model's input. It is small, since it travels to each worker."""

    port: TensorInfo
    size: tuple[int, int]
    is_grey: bool
    crop: float | None
    resample: int
    mean: Any
    deviation: Any
    is_bgr: bool

    def __call__(self, path: Path) -> NDArray[Any]:
        from PIL import Image, ImageOps

        try:
            with Image.open(path) as stored:
                image = ImageOps.exif_transpose(stored).convert("L" if self.is_grey else "RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise FileError(f"{path}: {error}") from error
        box = None
        if self.crop is not None:
            scale = self.crop * min(image.width / self.size[0], image.height / self.size[1])
            left = max(0, (image.width - scale * self.size[0]) / 2)
            top = max(0, (image.height - scale * self.size[1]) / 2)
            box = (left, top, image.width - left, image.height - top)
        pixels = np.atleast_3d(np.asarray(image.resize(self.size, self.resample, box)))
        reals = ((pixels[..., ::-1] if self.is_bgr else pixels) - self.mean) / self.deviation
        if self.port.quantization is None and self.port.dtype.kind in "iu":
            return np.asarray(np.rint(reals))
        return self.port.quantize(reals)


@dataclass(frozen=True, eq=False, repr=False)
class ImageFolder:
    """What `image_folder` found. Its items are the model's inputs, which are read when asked for.

    paths: the photographs, in the order of their folders and names.
    labels: the class number of each. None if the folder has no subfolders.
    """

    paths: list[Path]
    labels: list[int] | None
    prepare: _Preparation

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> NDArray[Any]:
        return self.prepare(self.paths[index])

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self.prepare, self.paths)


def image_folder(
    folder: str | os.PathLike[str],
    model: Model,
    classes: str | os.PathLike[str] | Sequence[str] | None = None,
    *,
    crop: float | None = 1.0,
    resample: str = "bilinear",
    normalize: str | tuple[Any, Any] = "-1..1",
    bgr: bool = False,
) -> ImageFolder:
    """The photographs in a folder with a subfolder for each class, ready for `evaluate`.

    classes: the names of the classes, or a file with a line for each. Without them, a subfolder is
        named by its class's number, or there is one for every class, in alphabetical order.
    crop: the share of the largest centred region of the input's proportions that is kept, such as
        0.875 for ImageNet. None stretches the whole photograph.
    resample: nearest, bilinear, bicubic, lanczos, box or hamming.
    normalize: the numbers that the model was trained on: "-1..1", "0..1", "0..255", "-128..127",
        "imagenet", or the mean and the deviation of pixels from 0 to 255, also for each channel.
    bgr: whether the model takes blue first.
    """
    try:
        from PIL import Image
    except ImportError as error:
        raise ImportError("image_folder needs Pillow: pip install pillow") from error

    shape = model.inputs[0].shape if len(model.inputs) == 1 else None
    if shape is None or len(shape) < 3 or shape[-1] not in (1, 3) or -1 in shape[-3:]:
        raise InputError(f"the model must take one channels-last image, but takes {model.inputs}")
    if crop is not None and not 0 < crop <= 1:
        raise InputError(f"crop must be a share, above 0 and up to 1, but is {crop}")
    if resample.upper() not in Image.Resampling.__members__:
        raise InputError(f"resample must be a filter, such as 'bicubic', but is {resample!r}")
    if isinstance(normalize, str):
        if normalize not in _NORMALIZATIONS:
            raise InputError(f"normalize must be in {list(_NORMALIZATIONS)}, but is {normalize!r}")
        normalize = _NORMALIZATIONS[normalize]
    mean, deviation = (np.asarray(part, float) for part in normalize)
    if {mean.size, deviation.size} - {1, shape[-1]}:
        raise InputError(f"normalize must have one number, or one for each of {shape[-1]} channels")
    preparation = _Preparation(
        model.inputs[0],
        (shape[-2], shape[-3]),
        shape[-1] == 1,
        crop,
        Image.Resampling[resample.upper()],
        mean,
        deviation,
        bgr,
    )

    root = Path(folder)
    if not root.is_dir():
        raise FileError(f"{root}: it is no folder")
    formats = Image.registered_extensions()
    paths = sorted(
        path
        for path in root.glob("*")
        for path in (path.rglob("*") if path.is_dir() else [path])
        if formats.get(path.suffix.lower()) in Image.OPEN
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
    )
    sorted_in = [path for path in paths if path.parent != root]
    if not paths:
        raise InputError(f"{root} has no photographs")
    if not sorted_in:
        return ImageFolder(paths, None, preparation)
    names = sorted(p.name for p in root.iterdir() if p.is_dir() and not p.name.startswith("."))
    class_count = max(2, (model.outputs[0].shape or (1,))[-1])
    numbers = dict(zip(names, _class_numbers(names, class_count, classes), strict=True))
    labels = [numbers[path.relative_to(root).parts[0]] for path in sorted_in]
    return ImageFolder(sorted_in, labels, preparation)


def _plain(name: str) -> str:
    return name.replace("_", " ").strip().casefold()


def _numbers_by_name(classes: str | os.PathLike[str] | Sequence[str]) -> dict[str, set[int]]:
    """Each line has a class's names, between commas, and may start with its number."""
    if isinstance(classes, str | os.PathLike):
        try:
            classes = Path(classes).read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise FileError(f"{classes}: {error}") from error
    numbers: dict[str, set[int]] = {}
    for position, line in enumerate(filter(None, map(str.strip, classes))):
        numbered = re.fullmatch(r"(\d+)[\s:,]+(.*)", line)
        number, names = (int(numbered[1]), numbered[2]) if numbered else (position, line)
        for name in [names, *names.split(",")]:
            numbers.setdefault(_plain(name), set()).add(number)
    return numbers


def _class_numbers(
    folders: list[str], count: int, classes: str | os.PathLike[str] | Sequence[str] | None
) -> list[int]:
    names = {} if classes is None else _numbers_by_name(classes)
    if all(folder.isdecimal() and folder not in names for folder in folders):
        return [int(folder) for folder in folders]
    if classes is None:
        if len(folders) != count:
            raise InputError(f"there are {len(folders)} folders for {count} classes; give classes")
        return list(range(count))
    for folder in folders:
        if (found := len(names.get(_plain(folder), ()))) != 1:
            raise InputError(f"{found} classes are named {folder!r}")
    return [min(names[_plain(folder)]) for folder in folders]
