"""`assay test` on one thread, against Arm's TOSA reference model started once for each case.

python benchmarks/conformance.py

Arm's model only writes each result, whereas Assay also judges it. They take turns.
Arm's model reads no .json tensors, so those are converted before the timing.
"""

import argparse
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

CASES_IN_A_TURN = 200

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


def command_for_arm(case: Path) -> Command:
    import tosa_tools
    from tosa_tools.json2numpy.json2numpy import json_to_npy

    for name in json.loads((case / "desc.json").read_text())["ifm_file"]:
        for text in case.glob(f"{Path(name).stem}*.json"):
            json_to_npy(text)
    # The program itself, without the Python script that is installed in front of it.
    programs = Path(next(iter(tosa_tools.__path__))) / "bin"
    model: Command = [programs / "tosa_reference_model", "--operator_fbs", programs / "tosa.fbs"]
    return [*model, "--test_desc", case / "desc.json"]


def compare(title: str, cases: Sequence[Path], status: int) -> list[object]:
    """A row of the table, for cases on which Arm's model must end with `status`."""
    arm, ours = [], []
    for start in range(0, len(cases), CASES_IN_A_TURN):
        turn = cases[start : start + CASES_IN_A_TURN]
        with tempfile.TemporaryDirectory() as scratch:
            copies = [shutil.copytree(case, Path(scratch, str(i))) for i, case in enumerate(turn)]
            arm.append(timed([(command_for_arm(copy), status) for copy in copies]))
        ours.append(timed([(["assay", "test", "--threads", "1", *turn], 0)]))
    row: list[object] = [title, len(cases)]
    for column in (0, 1):
        theirs, own = (sum(times[column] for times in side) for side in (arm, ours))
        row.append(f"{theirs:.2f} / {own:.2f} ({theirs / own:.0f}x)")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case")
    every = parser.parse_args().every
    enter_environment(TOSA_TOOLS)
    valid: list[Path] = []
    erroneous: list[Path] = []
    for path in sorted(suite("tosa-1.0").rglob("desc.json"))[::every]:
        is_error = json.loads(path.read_text())["expected_failure"]
        (erroneous if is_error else valid).append(path.parent)
    print_machine()
    print_table(
        ["tosa-1.0", "Cases", "Elapsed, s: Arm / Assay", "CPU, s: Arm / Assay"],
        (compare(*kind) for kind in (("Valid", valid, 0), ("Error cases", erroneous, 2))),
    )


if __name__ == "__main__":
    main()
