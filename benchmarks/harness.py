"""What the benchmarks share: their environment, the suites, interleaved timing and tables."""

import math
import os
import platform
import subprocess
import sys
import tarfile
import time
import venv
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"

TOSA_TOOLS = "tosa-tools==2026.11.0"
LITERT = "ai-edge-litert==2.4.1"
TFLITE_MICRO = "tflite-micro==0.dev20261023182759"


def install_in(folder: Path, *arguments: str) -> str:
    """Runs `pip install` in a virtual environment, made if need be. Returns its interpreter."""
    python = str(folder / "bin" / "python")
    if not folder.exists():
        venv.create(folder, with_pip=True)
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, *arguments], check=True)
    return python


def enter_environment(*peers: str, without_dependencies: Sequence[str] = ()) -> None:
    """Starts the script again in build/benchmarks/venv, with this checkout and the peers installed.

    With ASSAY_BENCHMARK_HERE set, it goes on in the current environment instead.
    """
    os.environ["OMP_NUM_THREADS"] = "1"
    if os.environ.get("ASSAY_BENCHMARK_HERE"):
        return
    folder = BUILD / "benchmarks" / "venv"
    wheel_build = f"--config-settings=build-dir={BUILD / 'benchmarks' / 'wheel'}"
    python = install_in(folder, wheel_build, str(ROOT))
    if peers:
        install_in(folder, *peers)
    if without_dependencies:
        install_in(folder, "--no-deps", *without_dependencies)
    path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.execve(
        python, [python, *sys.argv], {**os.environ, "ASSAY_BENCHMARK_HERE": "1", "PATH": path}
    )


def without_preload() -> dict[str, str]:
    """The environment for tools that have their own use for the signal that only_avx2 needs."""
    return {**os.environ, "LD_PRELOAD": ""}


def compile_source(name: str, *flags: str) -> Path:
    """Builds benchmarks/<name>.cc, and returns the result."""
    target = BUILD / "benchmarks" / name
    target.parent.mkdir(parents=True, exist_ok=True)
    command = [os.environ.get("CXX", "c++"), "-O2", *flags, f"{ROOT}/benchmarks/{name}.cc"]
    subprocess.run([*command, "-o", target], check=True, env=without_preload())
    return target


def allow_only_avx2() -> None:
    """Starts the script again, with the CPU's newer instruction sets hidden from all runtimes."""
    if "only_avx2" not in os.environ.get("LD_PRELOAD", ""):
        library = str(compile_source("only_avx2", "-shared", "-fPIC"))
        environment = {**os.environ, "LD_PRELOAD": library}
        os.execve(sys.executable, [sys.executable, *sys.argv], environment)


def suite(name: str) -> Path:
    """The folder of a public suite: in ASSAY_SUITES, or else unpacked from ../shared/suites."""
    folder = Path(os.environ.get("ASSAY_SUITES", BUILD / "suites")) / name
    if not folder.exists():
        archive = ROOT.parent / "shared" / "suites" / f"{name}.tar.xz"
        if not archive.exists():
            sys.exit(f"This benchmark needs {archive}")
        with tarfile.open(archive) as contents:
            contents.extractall(folder.parent, filter="data")
    return folder


def best_times(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 10, turn_seconds: float = 0.03
) -> dict[str, float]:
    """Each contender's fastest call, in seconds. They take turns, of at least one call each."""
    best = dict.fromkeys(contenders, math.inf)
    for _ in range(rounds):
        for name, call in contenders.items():
            end_of_turn = time.perf_counter() + turn_seconds
            while True:
                start = time.perf_counter()
                call()
                end = time.perf_counter()
                best[name] = min(best[name], end - start)
                if end >= end_of_turn:
                    break
    return best


def status_bytes(field: str) -> int:
    """A figure of this process's memory, such as VmRSS."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def print_machine() -> None:
    import assay

    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    print(f"Assay {assay.__version__} on {next(models, platform.machine())}, {assay.target()}\n")


def print_summary(what: str, ratios: Sequence[float]) -> None:
    print(
        f"{what}: median {median(ratios):.2f}x, least {min(ratios):.2f}x, "
        f"geometric mean {geometric_mean(ratios):.2f}x.\n"
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is there."""
    print("| " + " | ".join(header) + " |")
    print("|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
    print()
