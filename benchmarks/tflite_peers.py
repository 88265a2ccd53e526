"""The runtimes of a .tflite model, each as a function from an input array to output arrays."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from harness import suite


@dataclass
class Runtime:
    run: Callable[[Any], Sequence[Any]]
    bind: Callable[[Any], Callable[[], object]]
    """Takes an input, and returns the least call that runs the model on it. That call is timed."""

    def __call__(self, x: Any) -> Sequence[Any]:
        return self.run(x)


@dataclass
class Network:
    """A model, with a list of inputs and the first output that its oracle makes of each."""

    name: str
    path: Path
    oracle: str
    inputs: Any
    expected: Any

    def wrong_share(self, runtime: Runtime) -> float:
        """Of the outputs of a runtime that has not run yet."""
        import numpy as np

        return float(np.mean(np.stack([runtime(x)[0] for x in self.inputs]) != self.expected))

    def _layers(self) -> tuple[list[Any], dict[int, Any]]:
        from ai_edge_litert.interpreter import Interpreter

        interpreter = Interpreter(str(self.path))
        tensors = {tensor["index"]: tensor for tensor in interpreter.get_tensor_details()}
        return interpreter._get_ops_details(), tensors

    def multiply_adds(self) -> int:
        """Each weight counts once for each output position."""
        layers, tensors = self._layers()
        weight_inputs = {
            "CONV_2D": slice(1, 2),
            "DEPTHWISE_CONV_2D": slice(1, 2),
            "FULLY_CONNECTED": slice(1, 2),
            "UNIDIRECTIONAL_SEQUENCE_LSTM": slice(1, 9),
        }
        total = 0
        for layer in layers:
            positions = math.prod(tensors[layer["outputs"][0]]["shape"][:-1].tolist())
            for weights in layer["inputs"][weight_inputs.get(layer["op_name"], slice(0))]:
                total += positions * math.prod(tensors[weights]["shape"].tolist())
        return total

    def live_bytes(self) -> int:
        """The largest set of the file's tensors that is alive at once, in the file's order."""
        import numpy as np

        layers, tensors = self._layers()
        born = {int(layers[0]["inputs"][0]): 0}
        born |= {int(t): step for step, layer in enumerate(layers) for t in layer["outputs"]}
        dies = born | {int(t): step for step, layer in enumerate(layers) for t in layer["inputs"]}
        size = {
            t: math.prod(tensors[t]["shape"].tolist()) * np.dtype(tensors[t]["dtype"]).itemsize
            for t in born
        }
        steps = range(len(layers))
        return int(max(sum(size[t] for t in born if born[t] <= s <= dies[t]) for s in steps))


def golden_network(name: str) -> Network:
    """A model of the `tflite-goldens` suite."""
    import numpy as np

    suite("models")  # The goldens link into it.
    folder = suite("tflite-goldens") / name
    oracle = "tflm" if (folder / "tflm").exists() else "litert"
    inputs, expected = np.load(folder / "input_0.npy"), np.load(folder / oracle / "output_0.npy")
    return Network(name, folder / "model.tflite", oracle, inputs, expected)


def practice_network(name: str) -> Network:
    """A case of the `tflite-in-practice` suite that has one input."""
    import numpy as np

    folder = suite("tflite-in-practice") / name
    x, expected = np.load(folder / "input_0.npy"), np.load(folder / "expected_0.npy")
    return Network(name, folder / "model.tflite", "litert", x[None], expected[None])


def assay_runtime(network: Network, threads: int = 1) -> Runtime:
    import assay

    session = assay.load(network.path, threads=threads, arithmetic=network.oracle).session()
    return Runtime(session.run, lambda x: partial(session.run, x))


def xnnpack_runtime(network: Network, threads: int = 1) -> Runtime:
    """LiteRT's default interpreter."""
    return litert_runtime(network.path, threads)


def litert_runtime(path: Path, threads: int = 1, resolver: str = "AUTO") -> Runtime:
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    interpreter = Interpreter(
        str(path), num_threads=threads, experimental_op_resolver_type=OpResolverType[resolver]
    )
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]["index"]
    result = interpreter.get_output_details()[0]["index"]

    def run(x: Any) -> Sequence[Any]:
        interpreter.set_tensor(source, x)
        interpreter.invoke()
        return [interpreter.get_tensor(result)]

    def bind(x: Any) -> Callable[[], object]:
        interpreter.set_tensor(source, x)
        invoke: Callable[[], object] = interpreter.invoke
        return invoke

    return Runtime(run, bind)


def openvino_runtime(network: Network) -> Runtime | None:
    """None if it cannot read the model."""
    import openvino

    core = openvino.Core()
    try:
        model = core.read_model(str(network.path))
    except RuntimeError:
        return None
    model.reshape(list(network.inputs.shape[1:]))  # An open batch size would slow it down.
    settings = {"INFERENCE_NUM_THREADS": 1, "PERFORMANCE_HINT": "LATENCY"}
    request = core.compile_model(model, "CPU", settings).create_infer_request()

    def bind(x: Any) -> Callable[[], object]:
        request.set_input_tensor(openvino.Tensor(x))
        return partial(request.infer, share_outputs=True)

    return Runtime(lambda x: request.infer([x], share_inputs=True).to_tuple(), bind)
