"""Cases a second through the runner, and `assay generate` against Arm's generator and model.

    python benchmarks/hunt.py PREFIX [--headers DIR --library FILE] [--m55-library FILE]

PREFIX is the folder of a `cmake --install`, whose assay::cmsis_nn is the library on the host. With
`--headers`, the libraries that you have built for the host and for the Cortex-M55 are timed too.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import harness

ROUNDS = 5
OPERATORS = ["conv2d", "avg_pool2d", "matmul", "add", "transpose"]
ARM_CASES = 40


def run(*command: object, folder: Path) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False).stdout


def runners(arguments: argparse.Namespace, assay: Path, folder: Path) -> dict[str, str]:
    """The command of each."""
    run(assay, "hunt", "--write-runner", ".", folder=folder)

    def build(compiler: str, port: str, name: str, headers: Path, *libraries: object) -> None:
        sources = [*folder.glob("*.c"), *folder.glob(f"{port}/*.c")]
        command = [*compiler.split(), "-O2", f"-I{headers}", *sources, *libraries, "-o", name]
        subprocess.run([str(word) for word in command], cwd=folder, check=True)

    lib, own = arguments.prefix / "lib", arguments.prefix / "include/assay/cmsis_nn/Include"
    build("cc", "host", "own", own, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lassay_cmsis_nn")
    commands = {"assay::cmsis_nn on the host": "./own"}
    if arguments.library:
        build("cc", "host", "yours", arguments.headers, arguments.library)
        commands["Your library on the host"] = "./yours"
    if arguments.m55_library:
        gcc = "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -nostartfiles -T qemu/board.ld"
        build(gcc, "qemu", "m55", arguments.headers, arguments.m55_library)
        qemu = "qemu-system-arm -M mps3-an547 -display none -semihosting -kernel m55"
        commands["Your library on QEMU's Cortex-M55"] = qemu
    return commands


def time_runners(commands: dict[str, str], assay: Path, folder: Path) -> None:
    rates: dict[str, list[float]] = {name: [] for name in commands}
    for seed in range(ROUNDS):
        for name, command in commands.items():
            # With this tolerance no time goes into shrinking wrong values.
            flags = ["--seconds", 3, "--seed", seed, "--tolerance", 65535, "-o", "found", "--json"]
            report = json.loads(run(assay, "hunt", "--runner", command, *flags, folder=folder))
            rates[name].append(report["cases"] / report["seconds"])
    for name, each in rates.items():
        print(f"{name}: {median(each):.0f} cases a second ({min(each):.0f} to {max(each):.0f})")


def bytes_of(cases: list[Path]) -> float:
    files = [file for case in cases for file in case.glob("input*.npy")]
    return sum(file.stat().st_size for file in files) / len(cases)


def time_generators(assay: Path, folder: Path) -> None:
    """Both sides start their programs and write their files."""
    for op in OPERATORS:
        for old in ("arm", "ours"):
            shutil.rmtree(folder / old, ignore_errors=True)
        start = time.perf_counter()
        choices = ["--filter", f"^{op}$", "--profile", "tosa-pro-int", "--test-type", "positive"]
        run("tosa_verif_build_tests", *choices, "-o", "arm", folder=folder)
        cases = sorted(path.parent for path in folder.glob("arm/**/desc.json"))
        building = (time.perf_counter() - start) / len(cases)
        sample = cases[:: max(1, len(cases) // ARM_CASES)]
        start = time.perf_counter()
        for case in sample:
            run(arm_model(), "--test_desc", case / "desc.json", folder=folder)
        theirs = building + (time.perf_counter() - start) / len(sample)
        assert all(list(case.glob("*result*.npy")) for case in sample), "Arm's model gave no result"

        start = time.perf_counter()
        types = ["--type", "int32"] if op == "add" else ["--type", "int8"]
        choices = ["--format", "tosa", "--operator", op, *types, "--count", str(len(cases))]
        run(assay, "generate", *choices, "-o", "ours", folder=folder)
        ours = (time.perf_counter() - start) / len(cases)
        sizes = f"{bytes_of(cases):.0f} and {bytes_of(list(folder.glob('ours/*'))):.0f} input bytes"
        times = f"{1e3 * theirs:.1f} and {1e3 * ours:.2f} ms each"
        print(f"{op}: {len(cases)} cases, {times}, {sizes}: {theirs / ours:.0f}x")


def arm_model() -> Path:
    import tosa_tools

    return Path(next(iter(tosa_tools.__path__))) / "bin" / "tosa_reference_model"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("prefix", "--headers", "--library", "--m55-library"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    arguments = parser.parse_args()
    harness.enter_environment(harness.TOSA_TOOLS)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    assay = arguments.prefix / "bin" / "assay"
    harness.print_machine()
    with tempfile.TemporaryDirectory() as name:
        time_runners(runners(arguments, assay, Path(name)), assay, Path(name))
        time_generators(assay, Path(name))


if __name__ == "__main__":
    main()
