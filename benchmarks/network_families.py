"""Detectors, transformers and other families that the public suites lack, with seeded weights."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import BUILD, ROOT, install_in, without_preload
from tflite_peers import Network, litert_runtime

TENSORFLOW = "tensorflow-cpu==2.22.0"
SOURCES = ROOT / "benchmarks" / "families"
FOLDER = BUILD / "benchmarks" / "models"


def write_models(names: Sequence[str]) -> None:
    """Those that are missing or out of date. TensorFlow gets an environment of its own."""
    changed = max(source.stat().st_mtime for source in SOURCES.glob("*.py"))
    paths = {name: path_of(name) for name in names}
    stale = [name for name, p in paths.items() if not p.exists() or p.stat().st_mtime < changed]
    if not stale:
        return
    python = install_in(BUILD / "benchmarks" / "converter", TENSORFLOW)
    FOLDER.mkdir(parents=True, exist_ok=True)
    command = [python, str(SOURCES / "convert.py"), str(FOLDER), *stale]
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, env=without_preload()
    )
    if done.returncode != 0:
        sys.exit(done.stderr)


def path_of(name: str) -> Path:
    return FOLDER / f"{name}.tflite"


def random_input(dtype: Any, shape: Sequence[int]) -> Any:
    """Floats from -1 to 1, tokens of a small vocabulary, or quantized values of the whole range."""
    import numpy as np

    random = np.random.default_rng(0)
    if dtype == np.float32:
        return random.uniform(-1, 1, shape).astype(dtype)
    if dtype == np.int32:
        return random.integers(0, 1000, shape, dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def generated_network(name: str) -> Network:
    """With a random input, and what LiteRT's reference kernels make of it."""
    import assay

    path = path_of(name)
    port = assay.load(path).inputs[0]
    x = random_input(port.dtype, port.shape or ())
    expected = litert_runtime(path, resolver="BUILTIN_REF")(x)[0]
    return Network(name, path, "litert", x[None], expected[None])


def as_tosa(network: Network) -> bytes | None:
    """None if it has an operator that TOSA cannot express."""
    target = FOLDER / f"{network.name}.tosa"
    command = [sys.executable, "-m", "assay", "convert", str(network.path), str(target)]
    done = subprocess.run(command, capture_output=True, check=False)
    return target.read_bytes() if done.returncode == 0 else None
