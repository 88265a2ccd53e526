"""Four runtimes as functions for `assay.hunt`. Each needs its own package.

    python examples/runtimes.py tflite_micro      # pip install tflite-micro
    python examples/runtimes.py litert            # pip install ai-edge-litert
    python examples/runtimes.py arm_model         # pip install tosa-tools
    python examples/runtimes.py iree              # pip install iree-base-compiler iree-base-runtime

As a last argument they take a case's folder instead, and are then programs for `--command`.
"""

import json
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]


def tflite_micro(model: bytes, inputs: Arrays) -> Arrays:
    from tflite_micro.python.tflite_micro import runtime
    from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

    interpreter = runtime.Interpreter.from_bytes(model, arena_size=8 << 20)
    for index, values in enumerate(inputs):
        interpreter.set_input(values, index)
    interpreter.invoke()
    count = schema.Model.GetRootAs(model).Subgraphs(0).OutputsLength()
    return [interpreter.get_output(index).copy() for index in range(count)]


def litert(model: bytes, inputs: Arrays, kernels: str = "BUILTIN_REF") -> Arrays:
    """The reference kernels. With "AUTO" it is the default interpreter, which is not exact."""
    from ai_edge_litert import interpreter as runtime

    resolver = runtime.OpResolverType[kernels]
    interpreter = runtime.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    for port, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], values)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def arm_model(model: bytes, inputs: Arrays) -> Arrays:
    """Arm's program, since its Python module lacks int4 and int48."""
    import tosa_tools

    programs = Path(next(iter(tosa_tools.__path__))) / "bin"
    # Generated graphs call their tensors input-0 and result-0, and so on.
    ends = {"ifm": [f"input-{index}" for index in range(len(inputs))]}
    ends["ofm"] = sorted({name.decode() for name in re.findall(rb"result-\d+", model)})
    description: dict[str, Any] = {"tosa_file": "model.tosa"}
    for end, names in ends.items():
        description |= {f"{end}_name": names, f"{end}_file": [f"{name}.npy" for name in names]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.tosa").write_bytes(model)
        (folder / "desc.json").write_text(json.dumps(description))
        for file, values in zip(description["ifm_file"], inputs, strict=True):
            is_e5m2 = values.dtype.name == "float8_e5m2"  # The program takes its bits.
            np.save(folder / file, values.view(np.uint8) if is_e5m2 else values)
        command: list[Path | str] = [
            programs / "tosa_reference_model",
            "--test_desc",
            folder / "desc.json",
        ]
        # With a PATH it would start a debugger on each failed assertion.
        done = subprocess.run(command, capture_output=True, text=True, env={"PATH": name})
        if done.returncode < 0:
            signal.raise_signal(-done.returncode)  # The hunt sees that as a crash.
        if done.returncode != 0:
            raise ValueError(f"{done.stderr}status {done.returncode}")
        return [np.load(folder / file) for file in description["ofm_file"]]


def iree(model: bytes, inputs: Arrays) -> Arrays:
    """IREE's back end for this CPU."""
    from iree import compiler, runtime

    flags = ["--iree-llvmcpu-target-cpu=host", "--mlir-disable-threading"]
    flags += ["--iree-opt-const-eval=false", "--iree-input-demote-i64-to-i32=false"]
    try:
        compiled = compiler.compile_str(
            model, input_type="tosa", target_backends=["llvm-cpu"], extra_args=flags
        )
    except compiler.CompilerToolError as error:
        # A hunt groups refusals by their words, so the command line is left out.
        causes = re.findall(r"error: (.*?)(?:: %|$)", str(error), re.MULTILINE)
        raise ValueError(causes[0] if causes else "the compiler crashes") from None
    results = runtime.load_vm_flatbuffer(compiled, driver="local-sync").main(*inputs)
    arrays = [each.to_host() for each in (results if isinstance(results, tuple) else [results])]
    # IREE holds an int48 in an int64 without extending its sign.
    return [x << 16 >> 16 if x.dtype == np.int64 and b"i48" in model else x for x in arrays]


RUNTIMES: dict[str, tuple[Any, dict[str, Any]]] = {
    "tflite_micro": (tflite_micro, {"format": "tflite"}),
    "litert": (litert, {"format": "tflite", "arithmetic": "litert"}),
    "arm_model": (arm_model, {"format": "tosa"}),
    "iree": (iree, {"format": "mlir"}),
}


def run_folder(run: Any, folder: Path) -> None:
    count = len(list(folder.glob("input_*.npy")))
    inputs = [np.load(folder / f"input_{index}.npy") for index in range(count)]
    (model,) = folder.glob("model.*")
    for index, output in enumerate(run(model.read_bytes(), inputs)):
        np.save(folder / f"output_{index}.npy", output)


if __name__ == "__main__":
    function, cases = RUNTIMES[sys.argv[1]]
    if len(sys.argv) > 2:
        run_folder(function, Path(sys.argv[2]))
    else:
        import assay

        for finding in assay.hunt(function, **cases):
            print(finding.summary)
