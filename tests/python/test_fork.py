"""Models in the child of a fork, where none of the parent's other threads exist."""

import subprocess
import sys

import pytest
from graphs import large_product

PROGRAM = """
import os, signal, sys, threading, time
import numpy as np
import assay

graph = sys.stdin.buffer.read()
model = assay.load(graph, threads=2)
inputs = [np.ones(port.shape, port.dtype) for port in model.inputs]

def is_right():
    return (model.run(*inputs)[0] == inputs[0].shape[-1]).all()

def keep_running():
    while not done.is_set():
        assert is_right()

assert is_right()
done = threading.Event()
runner = threading.Thread(target=keep_running)
if {parent_runs}:
    runner.start()
statuses = []
for _ in range(10):
    time.sleep(0.005)
    if os.fork() == 0:
        signal.alarm(20)
        {in_child}
        os._exit(0)
    statuses.append(os.wait()[1])
done.set()
assert statuses == [0] * 10, statuses
assert is_right()
"""


@pytest.mark.parametrize("parent_runs", [False, True])
@pytest.mark.parametrize(
    "in_child",
    [
        "del model",
        "assert is_right(); del model",
        "model = assay.load(graph, threads=2); assert is_right()",
        "model = model.session(); assert is_right()",
    ],
)
def test_a_child_runs_drops_or_replaces_the_model(in_child, parent_runs):
    command = [sys.executable, "-c", PROGRAM.format(in_child=in_child, parent_runs=parent_runs)]
    done = subprocess.run(command, input=large_product(384), capture_output=True, timeout=300)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False), done.stderr.decode()
