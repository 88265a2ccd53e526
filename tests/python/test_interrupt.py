"""Ctrl-C, in a process of its own."""

import signal
import subprocess
import sys
import time

import pytest
from graphs import large_product, loop_while_true

PROGRAM = """
import signal, sys, threading, time
import numpy as np
import assay

signal.signal(signal.SIGINT, signal.default_int_handler)
model = assay.load(sys.stdin.buffer.read(), sys.argv[1], limits=assay.Limits(loop_iterations=2**62))
inputs = [np.ones(port.shape, port.dtype) for port in model.inputs]
try:
    print("running", flush=True)
    {work}
except KeyboardInterrupt:
    {then}
"""
MAKE_INPUTS = "inputs = [np.ones(port.shape, port.dtype) for port in model.inputs]"
RUN = "model.run(*inputs)"
RUN_AGAIN = "print(model.run([False])[0].tolist())"
RUN_ELSEWHERE = (
    "threading.Thread(target=model.run, args=inputs, daemon=True).start(); time.sleep(0.1)"
)


def interrupt(graph, engine, work, then="print('stopped')", seconds=30):
    """What the program prints after it. None of this work would end within the timeout."""
    command = [sys.executable, "-c", PROGRAM.format(work=work, then=then), engine]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            process.stdin.write(graph)
            process.stdin.close()
            assert process.stdout.readline() == b"running\n"
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=seconds) == 0
            return process.stdout.read().decode().strip()
        finally:
            process.kill()


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_stops_an_endless_loop_and_leaves_the_model_usable(engine):
    assert interrupt(loop_while_true(), engine, RUN, RUN_AGAIN) == "[False]"


def test_stops_within_one_slow_operator():
    assert interrupt(large_product(4096), "reference", RUN) == "stopped"


@pytest.mark.parametrize("name", ["long_kernel", "long_folding"])
def test_stops_within_a_fast_kernel_and_while_constants_are_folded(suites, name):
    path = suites.absolute() / "as-saved" / "other" / f"{name}.tflite"
    work = f"model = assay.load({str(path)!r}); {MAKE_INPUTS}; {RUN}"
    assert interrupt(large_product(1), "fast", work, seconds=5) == "stopped"


def test_stops_within_a_fast_product():
    assert interrupt(large_product(12288), "fast", RUN, seconds=5) == "stopped"


def test_stops_an_evaluation():
    assert interrupt(loop_while_true(), "fast", "assay.evaluate(model, inputs)") == "stopped"


def test_stops_waiting_for_another_threads_run():
    assert interrupt(loop_while_true(), "fast", f"{RUN_ELSEWHERE}; {RUN}") == "stopped"


def test_exits_cleanly_while_a_daemon_thread_keeps_running_models():
    runs = "lambda: any(model.session().run(*inputs) is None for _ in iter(int, 1))"
    work = f"threading.Thread(target={runs}, daemon=True).start(); time.sleep(60)"
    assert interrupt(large_product(16), "reference", work) == "stopped"
