"""`assay hunt --runner`, on runners that are built for this PC."""

import json
import os
import random
import select
import shlex
import subprocess
import sys
import threading
import tty

import pytest
from graphs import IMAGE, NETWORK
from planted import POOL, STRICT, assert_finds_planted_faults, hunt_pools


@pytest.fixture(scope="module")
def build(cli, prefix, tmp_path_factory):
    def built(*more):
        folder = tmp_path_factory.mktemp("runner")
        assert cli("hunt", "--write-runner", folder).returncode == 0
        command = ["cc", *STRICT, f"-I{prefix}/include/assay/cmsis_nn/Include", "-o", "runner"]
        command += [*folder.glob("*.c"), *folder.glob("host/*.c"), *more]
        command += [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lassay_cmsis_nn"]
        subprocess.run(command, cwd=folder, check=True)
        return folder / "runner"

    return built


@pytest.fixture(scope="module")
def sound(build):
    return build()


def hunt(cli, runner, folder, *flags):
    return json.loads(cli("hunt", "--runner", runner, "-o", folder, "--json", *flags).stdout)


def test_the_install_carries_the_sources(prefix, sound):
    for source in (prefix / "share/assay/runner").rglob("*.[ch]"):
        name = source.relative_to(prefix / "share/assay/runner")
        assert (sound.parent / name).read_text() == source.read_text()
    assert (prefix / "share/assay/runner/qemu/board.ld").exists()


def test_assays_own_library_has_no_finding(cli, sound, tmp_path):
    report = hunt(cli, sound, tmp_path, "--count", 30_000)
    assert (report["cases"], report["failed"], report["skipped"]) == (30_000, 0, 0)
    assert len(report["coverage"]) == 35


def test_planted_faults(cli, build, tmp_path):
    assert_finds_planted_faults(cli, build(POOL, "-DPLANTED"), tmp_path)


def test_another_rounding_is_one_fault_in_all_operators(cli, sound, tmp_path):
    flags = ["--arithmetic", "single-rounding", "--count", 600]
    flags += [
        f"--operator={op}" for op in ("CONV_2D", "DEPTHWISE_CONV_2D", "MUL", "FULLY_CONNECTED")
    ]
    report = hunt(cli, sound, tmp_path, *flags)
    assert 3 <= len(report["findings"]) <= 5
    assert {each["symptom"] for each in report["findings"]} == {"one step off"}
    assert hunt(cli, sound, tmp_path, *flags, "--tolerance", 1)["failed"] == 0


def test_state_that_is_lost_between_runs(cli, build, tmp_path):
    (tmp_path / "forgetful.c").write_text(
        '#include "arm_nnfunctions.h"\n'
        "#define SIGNATURE(name) arm_cmsis_nn_status name(const int8_t* input, int8_t* output, "
        "const cmsis_nn_lstm_params* params, cmsis_nn_lstm_context* state)\n"
        "SIGNATURE(__real_arm_lstm_unidirectional_s8);\n"
        "SIGNATURE(__wrap_arm_lstm_unidirectional_s8) { state->hidden_state = 0;\n"
        "  return __real_arm_lstm_unidirectional_s8(input, output, params, state); }\n"
    )
    runner = build(tmp_path / "forgetful.c", "-Wl,--wrap=arm_lstm_unidirectional_s8")
    report = hunt(cli, runner, tmp_path, "--operator=UNIDIRECTIONAL_SEQUENCE_LSTM", "--count", 10)
    assert "int8: " in report["findings"][0]["summary"]
    assert "with runs 2" in report["findings"][0]["summary"]


def test_cases_fit_a_small_arena(cli, build, tmp_path):
    report = hunt(cli, build("-DASSAY_ARENA_BYTES=12000"), tmp_path, "--count", 2000)
    assert report["failed"] == 0
    assert report["skipped"] == sum(each["count"] for each in report["skips"]) < 40


def test_a_models_own_layers(cli, sound, tmp_path):
    model = NETWORK.with_suffix(".tflite")
    report = hunt(cli, sound, tmp_path, "--like", model, "--count", 50)
    assert (report["cases"], report["failed"], report["skipped"]) == (50, 0, 0)
    flags = ["-i", IMAGE, "--runner", sound, "-o", tmp_path]
    assert cli("shrink", model, *flags).returncode == 0
    done = cli("shrink", model, *flags, "--arithmetic", "single-rounding")
    assert (done.returncode, "wrong: CONV_2D int8: one step off" in done.stdout) == (1, True)


def test_a_program_that_is_no_runner(cli, tmp_path):
    done = cli("hunt", "--runner", "sh -c 'echo no library >&2; exit 127'", "-o", tmp_path)
    assert done.returncode == 3
    assert "ends with status 127" in done.stderr and "no library" in done.stderr


def test_a_serial_line_that_flips_bits(cli, sound, tmp_path):
    pytest.importorskip("serial", reason="the extra [serial] is not installed")
    wire, port = os.openpty()
    tty.setraw(port)
    flips, noise = [], random.Random(0)

    def carry(source, destination):
        while board.poll() is None:
            if not select.select([source], [], [], 0.1)[0]:
                continue
            data = bytearray(os.read(source, 4096))
            if len(data) > 100 and noise.random() < 0.02:
                data[noise.randrange(8, len(data) - 1)] ^= 1 << noise.randrange(8)
                flips.append(source)
            while data:
                del data[: os.write(destination, data)]

    with subprocess.Popen([sound], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as board:
        ends = (wire, board.stdin.fileno()), (board.stdout.fileno(), wire)
        carriers = [threading.Thread(target=carry, args=each, daemon=True) for each in ends]
        for carrier in carriers:
            carrier.start()
        bridge = shlex.join([sys.executable, f"{sound.parent}/serial_bridge.py", os.ttyname(port)])
        report = hunt_pools(cli, bridge, tmp_path, "--max-case-bytes", 4000)
        board.kill()
        for carrier in carriers:
            carrier.join()
    assert (report["cases"], report["failed"], report["skipped"]) == (1500, 0, 0)
    assert len(set(flips)) == 2
