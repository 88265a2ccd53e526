"""A TOSA graph compiled by IREE for this CPU, on one thread."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

IREE = ["iree-base-compiler==3.14.0", "iree-base-runtime==3.14.0"]
FLAGS = [
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-input-demote-i64-to-i32=false",
]


def as_mlir(graph: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder) / "model.tosa", Path(folder) / "model.mlir"
        source.write_bytes(graph)
        command = [sys.executable, "-m", "assay", "convert", str(source), str(target)]
        subprocess.run(command, check=True, capture_output=True)
        return target.read_bytes()


def iree_run(graph: bytes, inputs: Sequence[Any]) -> Callable[[], Any] | None:
    """A call that runs the graph on inputs that are in place. None if IREE cannot compile it."""
    from iree import compiler, runtime

    try:
        compiled = compiler.compile_str(
            as_mlir(graph), input_type="tosa", target_backends=["llvm-cpu"], extra_args=FLAGS
        )
    except compiler.CompilerToolError:
        return None
    module = runtime.load_vm_flatbuffer(compiled, driver="local-sync")
    device = runtime.get_device("local-sync")
    return partial(module.main, *(runtime.asdevicearray(device, x) for x in inputs))


def output_bytes(results: Any) -> list[bytes]:
    return [x.to_host().tobytes() for x in (results if isinstance(results, tuple) else [results])]
