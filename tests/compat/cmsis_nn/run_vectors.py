"""Passes the suites cmsis-nn and kernel-faults through the CMSIS-NN library, from C.

Usage: run_vectors.py SUITES COMPILER ASSAY LIBRARY SINGLE_ROUNDING_LIBRARY

It compiles vectors.c for each folder. `assay export` first restates a model of kernel-faults as
such a folder, but the expected values are those of the suite.
"""

import re
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[2] / "include/assay/cmsis_nn/Include"
ARRAY = re.compile(r"int(\d+)_t[\s*]+(?:const\s+)?(\w+)\s*(?:\[[^]]*])?\s*=\s*([^;]*);")
# The first whose macro the folder has. Of two, the folder's name chooses.
KINDS = {
    "HIDDEN_SIZE": "LSTM",
    "RANK": "SVDF",
    "LHS_ROWS": "BATCH_MATMUL",
    "NUM_ROWS": "SOFTMAX",
    "PERM": "TRANSPOSE",
    "PAD_VALUE": "PADDING_LAYER",
    "LEFT_SHIFT": "ADD",
    "INPUT1_OFFSET": "MUL",
    "BATCH_1": "MAXIMUM MINIMUM",
    "FILTER_W": "MAX_POOL AVG_POOL",
    "PAD_X_WITH_OFFSET": "TRANSPOSE_CONV",
    "CH_MULT": "DEPTHWISE_CONV",
    "FILTER_X": "CONV",
    "ACCUMULATION_DEPTH": "FULLY_CONNECTED",
}
# What stands for a name that a folder lacks.
FALLBACKS = {
    "BATCH_SIZE": "INPUT_BATCHES",
    "ACTIVATION_MIN": "OUT_ACTIVATION_MIN",
    "ACTIVATION_MAX": "OUT_ACTIVATION_MAX",
    "FILTER_CH": "IN_CH",
    "FILTER_OFFSET": "0",
    "biases": "NULL",
}
SYNONYMS = {
    "input_tensor": "input",
    "input_weights": "weights",
    "bias": "biases",
    "input_bias": "biases",
    "output_multiplier": "output_mult",
    "output": "output_ref",
}


def header_for(folder, expected=None, runs=1):
    included = re.findall(r'#include "(.*)"', (folder / "test_data.h").read_text())
    text = "".join((folder / name).read_text() for name in included)
    arrays = {name: (bits, value) for bits, name, value in ARRAY.findall(text)}
    prefix = min((m[1] for n in arrays if (m := re.fullmatch("(.*_)output(_ref)?", n))), key=len)
    macros = dict(re.findall(rf"#define {prefix.upper()}(\w+)\s+(.*)", text))
    names = {name: prefix.upper() + name for name in macros}
    for name in arrays:
        short = name.removeprefix(prefix)
        names[SYNONYMS.get(short, short)] = name

    def resolved(short):
        bits, value = arrays[names[short]]
        return arrays.get(value.strip(), (bits, value))

    def first_bits(*candidates, otherwise="8"):
        return next((resolved(short)[0] for short in candidates if short in names), otherwise)

    kinds = next(kinds for macro, kinds in KINDS.items() if macro in macros).split()
    in_bits = first_bits("input", "input1", "lhs_input_tensor")
    facts = {
        kinds[0] if "max" in prefix else kinds[-1]: "",
        "IN_BITS": in_bits,
        "OUT_BITS": first_bits("output_ref"),
        "STATE_BITS": first_bits("state"),
        "WEIGHTS_LENGTH": len(re.findall(r"\w+", resolved("weights")[1]))
        if "weights" in names
        else 0,
        "SAYS_INT4": int("int4" in macros.get("W_TYPE", "")),
        "RUNS": runs,
    }
    values = resolved("output_ref")[1] if expected is None else "{" + str(expected)[1:-1] + "}"
    return "\n".join(
        [
            "#include <arm_nnfunctions.h>",
            f'#include "{folder}/test_data.h"',
            *(f"#define {name} {value}" for name, value in (FALLBACKS | names | facts).items()),
            f"typedef int{facts['OUT_BITS']}_t Out;",
            f"typedef int{facts['STATE_BITS']}_t State;",
            f"typedef int{first_bits('biases', otherwise=4 * int(in_bits))}_t Bias;",
            f"static const Out expected[] = {values};\n",
        ]
    )


def values_in(npy):
    data = npy.read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    code = {b"|i1": "b", b"<i2": "h"}[re.search(rb"'descr': '(.*?)'", data)[1]]
    return [value for (value,) in struct.iter_unpack("<" + code, data[start:])]


def main(suites, compiler, assay, library, single_rounding_library):
    suites = Path(suites)

    def run(*command):
        subprocess.run(command, check=True, capture_output=True, text=True)

    def judge(case):
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary)
            try:
                header, linked = (
                    restate(case, work)
                    if (case / "model.tflite").exists()
                    else (header_for(case), library)
                )
                (work / "folder.h").write_text(header)
                flags = [
                    "-Werror=incompatible-pointer-types",
                    "-Werror=implicit-function-declaration",
                ]
                flags += [
                    f"-I{HEADERS}",
                    f"-I{suites}/cmsis-nn/Common",
                    f"-Wl,-rpath,{Path(linked).parent}",
                ]
                run(
                    compiler,
                    *flags,
                    "-include",
                    work / "folder.h",
                    HERE / "vectors.c",
                    linked,
                    "-o",
                    work / "test",
                )
                run(work / "test")
            except subprocess.CalledProcessError as error:
                return f"FAIL {case.name}: status {error.returncode}\n{error.stdout}{error.stderr}"
        return None

    def restate(case, work):
        about = (case / "about.txt").read_text()
        rounds_once = "needs --arithmetic single-rounding" in about
        runs = 2 if "first axis of two runs" in about else 1
        folder = work / case.name.replace("-", "_")
        flags = [f"--input={path}" for path in sorted(case.glob("input_*.npy"))]
        flags += ["--arithmetic=single-rounding"] * rounds_once + ["--steps=1"] * (runs > 1)
        run(assay, "export", case / "model.tflite", "--format=cmsis", "-o", folder, *flags)
        header = header_for(folder, values_in(case / "expected_0.npy"), runs)
        return header, single_rounding_library if rounds_once else library

    folders = [path.parent for path in sorted(suites.glob("cmsis-nn/**/test_data.h"))]
    faults = [path.parent for path in sorted(suites.glob("kernel-faults/*/model.tflite"))]
    with ThreadPoolExecutor(2) as pool:
        failures = [message for message in pool.map(judge, folders + faults) if message]
    print(
        *failures,
        f"{len(folders)} folders and {len(faults)} faults, {len(failures)} failed",
        sep="\n",
    )
    return 0 if folders and faults and not failures else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
