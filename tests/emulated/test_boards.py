"""The runner on QEMU's boards, built as its README says."""

import subprocess
from pathlib import Path

import pytest
from planted import POOL, STRICT, assert_finds_planted_faults, hunt_pools

HEADERS = Path(__file__).resolve().parents[2] / "include/assay/cmsis_nn/Include"
BOARDS = {"cortex-m55": "mps3-an547", "cortex-m4": "mps2-an386"}


def emulator(cli, folder, core, planted, console="-display none"):
    cli("hunt", "--write-runner", folder)
    command = ["arm-none-eabi-gcc", *STRICT, f"-mcpu={core}", "-mthumb", "-mfloat-abi=hard"]
    command += ["-nostartfiles", "-T", "qemu/board.ld", f"-I{HEADERS}", f"-DPLANTED={planted}"]
    command += [*folder.glob("*.c"), *folder.glob("qemu/*.c"), POOL, "-o", "runner.elf"]
    # The library has only the one function that these hunts call.
    subprocess.run([*command, "-Wl,--unresolved-symbols=ignore-all"], cwd=folder, check=True)
    return f"qemu-system-arm -M {BOARDS[core]} {console} -semihosting -kernel {folder}/runner.elf"


@pytest.mark.parametrize("core", BOARDS)
def test_planted_faults(cli, tmp_path, core):
    assert_finds_planted_faults(cli, emulator(cli, tmp_path, core, 1), tmp_path / "found")


@pytest.mark.parametrize("console", ["-display none", "-nographic"])
def test_a_sound_kernel(cli, tmp_path, console):
    report = hunt_pools(cli, emulator(cli, tmp_path, "cortex-m55", 0, console), tmp_path / "found")
    assert (report["cases"], report["failed"], report["skipped"]) == (1500, 0, 0)
