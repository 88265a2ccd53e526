"""The memory that whole networks take. As a program, it measures one runtime on one network."""

import json
import subprocess
import sys

from harness import status_bytes
from tflite_peers import Network, assay_runtime, golden_network, xnnpack_runtime

RUNTIMES = {"assay": assay_runtime, "xnnpack": xnnpack_runtime}


def arena_and_scratch(network: Network) -> tuple[int, int]:
    """The bytes that Assay plans for tensors, and for the scratch memory of its kernels."""
    command = [sys.executable, "-m", "assay", "bench", str(network.path), "--json"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return report["arena_bytes"] - report["scratch_bytes"], report["scratch_bytes"]


def peak_bytes(runtime: str, network: Network) -> int:
    """Of loading and running in a new process, above that process when idle."""
    command = [sys.executable, __file__, runtime, network.name]
    return int(subprocess.run(command, check=True, capture_output=True).stdout)


def _measure(runtime: str, name: str) -> int:
    import ai_edge_litert.interpreter  # noqa: F401

    import assay  # noqa: F401

    network = golden_network(name)
    idle = status_bytes("VmRSS")
    run = RUNTIMES[runtime](network)
    for x in network.inputs:
        run(x)
    return status_bytes("VmHWM") - idle


if __name__ == "__main__":
    print(_measure(*sys.argv[1:]))
