"""Fills a folder for each reader with the fuzzer's first inputs.

They are our own files, and a sample of the small ones in ASSAY_SUITES, if that is present.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "peers"))

from test_tflite_options import lstm, weights  # noqa: E402
from tflite_models import Layer, Tensor  # noqa: E402

LARGEST = 8 << 10
IN_SUITES = {
    "tosa": "tosa-*/**/*.tosa",
    "tosa-json": "tosa-*/**/test.json",
    "mlir": "tosa-mlir/*/model.mlir",
    "mlirbc": "tosa-mlir/*/model.mlirbc",
    "tflite": "tflite-*/**/*.tflite",
    "npy": "tosa-*/**/*.npy",
    "tensor-json": "tosa-*/**/input-0.json",
    "description": "tosa-*/**/desc.json",
    "csv": "tflite-layers/**/*.csv",
    "batch": "benchdnn/conv/*",
}


def own_layers(rng):
    image = Tensor("int8", (1, 5, 4, 3), 0.02, -3)
    window = {"strideH": 1, "strideW": 1}
    filters = [weights(rng, "int8", (3, 3, 3, 3), 0.01), weights(rng, "int32", (3,), 2e-4)]
    yield Layer("CONV_2D", [image, *filters], [image], ("Conv2D", window))
    pool = window | {"filterHeight": 2, "filterWidth": 2}
    yield Layer("AVERAGE_POOL_2D", [image], [image], ("Pool2D", pool))
    yield Layer("ADD", [image, image], [image])
    for kind in ("int8", "int16"):
        yield lstm(rng, kind, "")
    for kind in ("int8", "float32", "hybrid"):
        yield lstm(rng, kind, "peephole projection norm")


def write_own(corpus, program):
    shutil.copytree(HERE / "seeds", corpus, dirs_exist_ok=True)
    for reader in IN_SUITES:
        (corpus / reader).mkdir(exist_ok=True)
    for dtype in ("?", "i1", "u1", ">i2", "<i8", "u8", "f2", ">f4", "f8"):
        array = np.arange(6).reshape(2, 3).astype(dtype)
        np.save(corpus / "npy" / f"{array.dtype.name}.npy", array.T if ">" in dtype else array)
    models = [HERE / "seeds/tosa-json/loop.json"]
    for number, layer in enumerate(own_layers(np.random.default_rng(1))):
        models.append(corpus / "tflite" / f"{number}.tflite")
        models[-1].write_bytes(layer.file())
    for model in models[:4]:  # An unrolled LSTM is too large for a first input.
        for target in ("tosa/{}.tosa", "tosa-json/{}_converted.json", "mlir/{}.mlir"):
            command = [program, "convert", model, corpus / target.format(model.stem)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def joined_headers(folder):
    lines = [line for path in sorted(folder.glob("*.h")) for line in path.read_bytes().splitlines()]
    return b"\n".join(line for line in lines if not line.startswith((b"#include", b"//")))


def write_public(corpus, suites, count):
    found = {
        reader: (path.read_bytes() for path in sorted(suites.glob(pattern)))
        for reader, pattern in IN_SUITES.items()
    }
    found["header"] = (joined_headers(path) for path in sorted(suites.glob("cmsis-nn/*/")))
    for reader, files in found.items():
        small = [file for file in files if len(file) <= LARGEST]
        for number, file in enumerate(random.Random(1).sample(small, min(count, len(small)))):
            (corpus / reader / f"public_{number}").write_bytes(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default="assay")
    parser.add_argument("--public", type=int, default=200, help="the sample's size, per reader")
    arguments = parser.parse_args()
    write_own(arguments.corpus, arguments.program)
    if suites := os.environ.get("ASSAY_SUITES"):
        write_public(arguments.corpus, Path(suites), arguments.public)


if __name__ == "__main__":
    main()
