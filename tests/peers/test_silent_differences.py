"""Assay gives an oracle's result, or says that it does not, at any scales and options."""

import multiprocessing
import random

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from runtimes import litert, tflite_micro
from tflite_models import Layer, Tensor, constant

import assay

ORACLES = {"tflm": tflite_micro, "litert": litert}
RESCALING = (
    "ABS ADD ADD_N AVERAGE_POOL_2D BATCH_MATMUL CONCATENATION CONV_2D CUMSUM DEPTHWISE_CONV_2D "
    "DIV ELU EQUAL FULLY_CONNECTED HARD_SWISH L2_NORMALIZATION LOGISTIC LOG_SOFTMAX MAX_POOL_2D "
    "MEAN MUL PACK PADV2 PRELU QUANTIZE REDUCE_MAX RELU RELU6 RSQRT SOFTMAX SQUARED_DIFFERENCE "
    "SUB SUM SVDF TANH TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM "
)


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def run_apart(run, file, inputs):
    """None if the oracle refuses or aborts."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=lambda: sender.send(run(file, inputs)))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()


def verdict_on(file, inputs, arithmetic):
    try:
        ours = assay.load(file, arithmetic=arithmetic).run(*inputs)
    except assay.Error:
        return "refused"
    if any(
        each.kind == "device-fault" for each in assay.audit(file, arithmetic=arithmetic).findings
    ):
        return "warned"
    theirs = run_apart(ORACLES[arithmetic], file, inputs)
    if theirs is None:
        return "no oracle"
    for a, b in zip(ours, theirs, strict=True):
        is_close = (
            a.dtype.kind == "f" and a.shape == b.shape and np.allclose(a, b, 1e-3, 1e-3, True)
        )
        if not (is_close or np.array_equal(a, b)):
            return "different"
    return "same"


@pytest.mark.parametrize("arithmetic", ORACLES)
def test_extreme_scales(arithmetic):
    draw, verdicts = random.Random(0), []
    choices = {"types": ["int8", "int16"], "arithmetic": arithmetic, "max_case_bytes": 2000}
    for case in assay.generate(operators=RESCALING.split(), count=1000, **choices):
        model = schema.ModelT.InitFromPackedBuf(case.model)
        graph = model.subgraphs[0]
        quantization = graph.tensors[draw.choice([*graph.inputs, *graph.outputs])].quantization
        if quantization is not None and quantization.scale is not None:
            quantization.scale = quantization.scale * np.float32(2.0 ** draw.randint(-24, 24))
            verdicts.append(verdict_on(packed(model), case.inputs, arithmetic))
            assert verdicts[-1] in ("same", "warned", "refused"), case
    assert verdicts.count("same") > 500
    assert verdicts.count("refused") < 30


def other_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value + 2, value + 9]
    return ["other"] if isinstance(value, bytes | str) else [[1]]


def test_every_field_of_every_options_table_is_honoured_or_refused():
    tried, compared = set(), set()
    for case in assay.generate(count=700, arithmetic="litert", max_case_bytes=1500):
        options = (
            schema.ModelT.InitFromPackedBuf(case.model).subgraphs[0].operators[0].builtinOptions
        )
        for field, value in vars(options).items() if options else ():
            if (
                (case.operator, case.type, field) in tried
                or "Subgraph" in field
                or "VarH" in str(options)
            ):
                continue
            tried.add((case.operator, case.type, field))
            for other in other_values(value):
                model = schema.ModelT.InitFromPackedBuf(case.model)
                setattr(model.subgraphs[0].operators[0].builtinOptions, field, other)
                verdict = verdict_on(packed(model), case.inputs, "litert")
                assert verdict != "different", (case, field, other)
                if verdict == "same":
                    compared.add((case.operator, field))
    assert len(compared) > 80


@pytest.mark.parametrize("op", ["ARG_MAX", "ARG_MIN"])
@pytest.mark.parametrize(("axis", "shape"), [(0, (40, 40)), (1, (40, 3)), (1, (40, 40))])
def test_positions_among_nans(op, axis, shape):
    values = np.random.default_rng(0).choice(np.float32([np.nan, -np.inf, np.inf, -1, 0, 2]), shape)
    options = (op.title().replace("_", ""), {"outputType": schema.TensorType.INT32})
    layer = Layer(op, [Tensor("float32", shape), constant(axis)], [Tensor("int32", (40,))], options)
    assert verdict_on(layer.file(), [values], "tflm") == "same"
    in_vectors = (axis, shape[1]) == (1, 40)
    assert verdict_on(layer.file(), [values], "litert") == ("warned" if in_vectors else "same")


@pytest.mark.parametrize("name", ["hard_swish", "conv_overflow"])
@pytest.mark.parametrize("arithmetic", ORACLES)
def test_faults_of_the_oracles_are_reproduced_with_a_warning(suites, name, arithmetic):
    file = (suites / f"as-saved/other/{name}.tflite").read_bytes()
    model = assay.load(file, arithmetic=arithmetic)
    values = np.resize(np.arange(-128, 128, dtype=np.int8), model.inputs[0].shape)
    for inputs in ([values], [np.full_like(values, 127)]):
        np.testing.assert_array_equal(model.run(*inputs), ORACLES[arithmetic](file, inputs))
    assert verdict_on(file, [values], arithmetic) == "warned"


def test_parts_of_unequal_scales_keep_their_real_values(suites):
    file = (suites / "as-saved/other/concat_scales.tflite").read_bytes()
    model = assay.load(file)
    inputs = [np.resize(np.arange(-50, 50, 7, dtype=np.int8), port.shape) for port in model.inputs]
    assert all(run_apart(run, file, inputs) is None for run in ORACLES.values())
    assert verdict_on(file, inputs, "tflm") == "warned"
    (output,) = model.run(*inputs)
    axis = next(i for i, size in enumerate(output.shape) if size != inputs[0].shape[i])
    reals = np.concatenate(
        [port.dequantize(x) for port, x in zip(model.inputs, inputs, strict=True)], axis
    )
    np.testing.assert_array_equal(output, model.outputs[0].quantize(reals))
