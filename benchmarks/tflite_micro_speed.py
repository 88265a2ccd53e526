"""One run of each int8 network, against TFLite Micro's interpreter. The target is 15 times."""

from collections.abc import Callable
from typing import Any

import harness
from tflite_peers import Network, Runtime, assay_runtime, golden_network

NETWORKS = [
    "ad01_int8",
    "kws_ref_model",
    "pretrainedResnet_quant",
    "pretrainedResnet_large_int8",
    "str_ww_ref_model",
    "vww_96_int8",
    "tf2_mobilenet_v2_1.0_224_ptq",
]


def tflm_runtime(network: Network) -> Runtime:
    from tflite_micro.python.tflite_micro.runtime import Interpreter

    interpreter = Interpreter.from_file(str(network.path), arena_size=16 << 20)

    def run(x: Any) -> list[Any]:
        interpreter.set_input(x, 0)
        interpreter.invoke()
        return [interpreter.get_output(0)]

    def bind(x: Any) -> Callable[[], object]:
        interpreter.set_input(x, 0)
        invoke: Callable[[], object] = interpreter.invoke
        return invoke

    return Runtime(run, bind)


def measure(name: str) -> list[str]:
    network = golden_network(name)
    runtimes = {"Assay": assay_runtime(network), "TFLM": tflm_runtime(network)}
    wrong = network.wrong_share(runtimes["Assay"])
    best = harness.best_times({who: run.bind(network.inputs[0]) for who, run in runtimes.items()})
    times = [f"{best[who] * 1e6:,.1f}" for who in runtimes]
    return [name, *times, f"{best['TFLM'] / best['Assay']:.0f}x", f"{wrong:.0%}"]


if __name__ == "__main__":
    harness.enter_environment(harness.TFLITE_MICRO)
    harness.print_machine()
    header = ["Network", "Assay, µs", "TFLite Micro, µs", "Speed-up", "Outputs that differ"]
    harness.print_table(header, map(measure, NETWORKS))
