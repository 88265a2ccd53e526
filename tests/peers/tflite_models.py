"""Writes one-operator .tflite models, and runs them on TFLite Micro and LiteRT."""

import multiprocessing
from dataclasses import dataclass

import flatbuffers
import numpy as np
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema
from tflite_micro.python.tflite_micro import runtime as tflm

import assay

BOTH, TFLM, LITERT = ("tflm", "litert"), ("tflm",), ("litert",)


@dataclass
class Tensor:
    dtype: str
    shape: tuple
    scale: object = None
    zero_point: int = 0
    data: object = None
    axis: int = 0
    is_variable: bool = False

    def is_input(self):
        return self.data is None and not self.is_variable


def constant(values, dtype="int32", scale=None, zero_point=0, axis=0):
    data = np.asarray(values, dtype="int8" if dtype == "int4" else dtype)
    return Tensor(dtype, data.shape, scale, zero_point, data, axis)


def random_values(rng, dtype, shape):
    if dtype == "float32":
        return rng.uniform(-2, 2, shape).astype(dtype)
    if dtype == "int4":
        return rng.integers(-7, 8, shape).astype("int8")
    lowest, highest = max(np.iinfo(dtype).min, -32768), min(np.iinfo(dtype).max, 32767)
    return rng.integers(lowest, highest, shape, endpoint=True).astype(dtype)


def _add_tensor(model, tensor):
    graph = model.subgraphs[0]
    entry = schema.TensorT()
    entry.name = f"t{len(graph.tensors)}"
    entry.type = getattr(schema.TensorType, tensor.dtype.upper())
    entry.shape = list(tensor.shape)
    entry.isVariable = tensor.is_variable
    if tensor.scale is not None:
        entry.quantization = schema.QuantizationParametersT()
        entry.quantization.scale = [float(scale) for scale in np.atleast_1d(tensor.scale)]
        entry.quantization.zeroPoint = [int(tensor.zero_point)] * len(entry.quantization.scale)
        entry.quantization.quantizedDimension = tensor.axis
    if tensor.data is not None:
        data = np.frombuffer(tensor.data.tobytes(), np.uint8)
        if tensor.dtype == "int4":
            data = np.append(data, np.zeros(data.size % 2, np.uint8)) & 15
            data = data[::2] | data[1::2] << 4
        entry.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = data
    graph.tensors.append(entry)
    return len(graph.tensors) - 1


@dataclass
class Layer:
    """`options` is a table's name and its fields, or a custom operator's bytes."""

    op: str
    inputs: list
    outputs: list
    options: object = None
    intermediates: tuple = ()

    def file(self):
        model, graph = schema.ModelT(), schema.SubGraphT()
        op, code = schema.OperatorT(), schema.OperatorCodeT()
        model.version, model.subgraphs, model.operatorCodes = 3, [graph], [code]
        model.buffers, graph.tensors, graph.operators = [schema.BufferT()], [], [op]
        code.builtinCode = getattr(schema.BuiltinOperator, self.op, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        op.inputs = [-1 if each is None else _add_tensor(model, each) for each in self.inputs]
        op.outputs = graph.outputs = [_add_tensor(model, each) for each in self.outputs]
        op.intermediates = [_add_tensor(model, each) for each in self.intermediates]
        pairs = zip(op.inputs, self.inputs, strict=True)
        graph.inputs = [index for index, each in pairs if each and each.is_input()]
        if isinstance(self.options, bytes):
            code.customCode, op.customOptions = self.op, list(self.options)
        elif self.options:
            table, fields = self.options
            op.builtinOptionsType = getattr(schema.BuiltinOptions, f"{table}Options")
            op.builtinOptions = getattr(schema, f"{table}OptionsT")()
            for name, value in fields.items():
                assert hasattr(op.builtinOptions, name)
                setattr(op.builtinOptions, name, value)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def random_steps(self, rng, count=2):
        tensors = [each for each in self.inputs if each and each.is_input()]
        return [[random_values(rng, t.dtype, t.shape) for t in tensors] for _ in range(count)]


def _run_tflm(file, steps, output_count):
    interpreter = tflm.Interpreter.from_bytes(file, arena_size=16 << 20)
    for inputs in steps:
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        yield [interpreter.get_output(index).copy() for index in range(output_count)]


def _run_litert(file, steps, _output_count):
    interpreter = litert.Interpreter(
        model_content=file, experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    for inputs in steps:
        for port, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(port["index"], values)
        interpreter.invoke()
        yield [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def run_oracle(oracle, layer, steps):
    """The outputs of each step, or None if it refuses. It may abort, so it gets a process."""
    run = {"tflm": _run_tflm, "litert": _run_litert}[oracle]
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(
        target=lambda: sender.send(list(run(layer.file(), steps, len(layer.outputs))))
    )
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()


def assert_gives(expected, layer, steps, arithmetic):
    for engine in ("reference", "fast"):
        model = assay.load(layer.file(), engine=engine, arithmetic=arithmetic)
        for inputs, outputs in zip(steps, expected, strict=True):
            for ours, theirs in zip(model.run(*inputs), outputs, strict=True):
                assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
                if ours.dtype == np.float32:
                    largest = max(1, np.abs(theirs).max())
                    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5 * largest)
                else:
                    np.testing.assert_array_equal(ours, theirs)


def assert_matches_oracles(layer, steps, oracles=BOTH):
    """`oracles` are those that have a result. If that is one, both arithmetics must give it."""
    results = {oracle: run_oracle(oracle, layer, steps) for oracle in oracles}
    assert None not in results.values(), f"an oracle refused: {results.keys()}"
    for arithmetic in ("tflm", "litert"):
        assert_gives(results.get(arithmetic, results[oracles[0]]), layer, steps, arithmetic)
