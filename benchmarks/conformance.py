"""`assay test` on one thread, against Arm's TOSA reference model started once for each case.

python benchmarks/conformance.py [SUITE]

Arm's model only writes each result, whereas Assay also judges it. They take turns, one group of
operators at a time. Arm's model reads no .json tensors, so those are converted before the timing.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from harness import TOSA_TOOLS, enter_environment, print_machine, print_table, suite

Command = Sequence[str | Path]


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(commands: Sequence[tuple[Command, int]]) -> tuple[float, float]:
    """Elapsed and CPU seconds for commands that must each end with the given status."""
    start, cpu_start = time.perf_counter(), cpu_of_children()
    for command, status in commands:
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode != status:
            sys.exit(f"{command} gave {process.returncode}:\n{process.stdout}{process.stderr}")
    return time.perf_counter() - start, cpu_of_children() - cpu_start


def commands_for_arm(group: Path) -> list[tuple[Command, int]]:
    import tosa_tools
    from tosa_tools.json2numpy.json2numpy import json_to_npy

    # The program itself, without the Python script that is installed in front of it.
    programs = Path(next(iter(tosa_tools.__path__))) / "bin"
    model: Command = [programs / "tosa_reference_model", "--operator_fbs", programs / "tosa.fbs"]
    commands: list[tuple[Command, int]] = []
    for path in sorted(group.rglob("desc.json")):
        description = json.loads(path.read_text())
        for name in description["ifm_file"]:
            for text in path.parent.glob(f"{Path(name).stem}*.json"):
                json_to_npy(text)
        commands.append(([*model, "--test_desc", path], 2 * description["expected_failure"]))
    return commands


def main() -> None:
    enter_environment(TOSA_TOOLS)
    name = sys.argv[1] if len(sys.argv) > 1 else "tosa-1.0"
    arm, ours, cases = [], [], 0
    for group in sorted((suite(name) / "operators").iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            commands = commands_for_arm(shutil.copytree(group, Path(scratch) / group.name))
            arm.append(timed(commands))
        ours.append(timed([(["assay", "test", "--threads", "1", group], 0)]))
        cases += len(commands)

    def row(measure: str, column: int) -> list[str]:
        theirs, own = (sum(times[column] for times in side) for side in (arm, ours))
        return [measure, f"{theirs:.2f}", f"{own:.2f}", f"{theirs / own:.1f}x"]

    print_machine()
    header = [f"{cases} cases of {name}", "Arm's model, s", "Assay, s", "Assay is faster by"]
    print_table(header, [row("Elapsed", 0), row("CPU", 1)])


if __name__ == "__main__":
    main()
