"""TFLite Micro's signal operators and CIRCULAR_BUFFER, over several runs."""

import flatbuffers
import numpy as np
import pytest
from flatbuffers import flexbuffers
from tflite_models import (
    TFLM,
    Layer,
    Tensor,
    assert_matches_oracles,
    constant,
    random_values,
    run_oracle,
    schema,
)

import assay

RNG = np.random.default_rng(0)


def custom(name, inputs, outputs, **options):
    return Layer(name, inputs, outputs, bytes(flexbuffers.Dumps(options)))


def every_magnitude(rng, tensor):
    if tensor.dtype == "float32":
        return random_values(rng, tensor.dtype, tensor.shape)
    limits = np.iinfo(tensor.dtype)
    values = rng.integers(limits.min, limits.max, tensor.shape, tensor.dtype, endpoint=True)
    shifts = rng.integers(0, limits.bits, tensor.shape if rng.random() < 0.6 else ())
    return values >> shifts.astype(tensor.dtype)


def steps_for(layer, count=12):
    rng = np.random.default_rng(1)
    return [[every_magnitude(rng, t) for t in layer.inputs if t.is_input()] for _ in range(count)]


def shorts(*shape):
    return Tensor("int16", shape)


def words(size):
    return Tensor("uint32", (size,))


def table(size, lowest=-32768, highest=32767):
    return constant(RNG.integers(lowest, highest, size), "int16")


def fft(name, dtype, length, given, result):
    kind = getattr(schema.TensorType, dtype.upper())
    ends = [Tensor(dtype, (3, given))], [Tensor(dtype, (3, result))]
    return custom(name, *ends, T=kind, fft_length=length)


def subtraction(clamping):
    return custom(
        "SignalFilterBankSpectralSubtraction",
        [words(41)],
        [words(41), words(41)],
        alternate_one_minus_smoothing=15401,
        alternate_smoothing=983,
        clamping=clamping,
        min_signal_remaining=819,
        num_channels=41,
        one_minus_smoothing=15975,
        smoothing=409,
        smoothing_bits=10,
        spectral_subtraction_bits=14,
    )


BANDS = [constant(values, "int16") for values in ([0, 3, 9, 20], [0, 4, 12, 20], [4, 8, 0, 12])]
LAYERS = [
    *(
        custom("SignalWindow", [shorts(3, 40), table(40)], [shorts(3, 40)], shift=n)
        for n in (0, 12)
    ),
    custom("SignalFftAutoScale", [shorts(9)], [shorts(9), Tensor("int32", ())]),
    *(
        layer
        for dtype in ("int16", "int32", "float32")
        for n in (4, 8, 16, 32, 512)
        for layer in (
            fft("SignalRfft", dtype, n, n - 1, n + 2),
            fft("SignalIrfft", dtype, n, n + 2, n),
        )
    ),
    custom("SignalEnergy", [shorts(66)], [words(33)], end_index=33, start_index=0),
    custom(
        "SignalFilterBank",
        [words(32), table(32), table(32), *BANDS],
        [Tensor("uint64", (3,))],
        num_channels=3,
    ),
    *(
        custom("SignalFilterBankSquareRoot", [Tensor("uint64", (999,)), constant(n)], [words(999)])
        for n in (0, 5)
    ),
    subtraction(False),
    subtraction(True),
    custom("SignalPCAN", [words(999), words(999), table(125)], [words(999)], snr_shift=6),
    *(
        custom(
            "SignalFilterBankLog",
            [words(9999)],
            [shorts(9999)],
            input_correction_bits=bits,
            output_scale=scale,
        )
        for bits, scale in ((3, 64), (0, 1600))
    ),
    *(custom("SignalDelay", [shorts(2, 5)], [shorts(2, 5)], delay_length=n) for n in (0, 3, 12)),
    *(
        custom(
            "SignalOverlapAdd",
            [Tensor(dtype, (2, 3, 7))],
            [Tensor(dtype, (2, 3 * step))],
            T=getattr(schema.TensorType, dtype.upper()),
            frame_step=step,
        )
        for dtype in ("int16", "float32")
        for step in (2, 7)
    ),
]


@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: f"{layer.op}-{layer.inputs[0].dtype}")
def test_gives_tflite_micros_result(layer):
    assert_matches_oracles(layer, steps_for(layer), TFLM)


VALID = Tensor("bool", ())
WAITING = [
    *(
        custom(
            "SignalFramer",
            [shorts(2, 3 * frames)],
            [shorts(2, frames, size), VALID],
            frame_size=size,
            frame_step=3,
            prefill=prefill,
        )
        for frames, size in ((1, 3), (1, 10), (2, 8), (2, 9))
        for prefill in (False, True)
    ),
    *(
        custom(
            "SignalStacker",
            [shorts(4)],
            [shorts(4 * (left + right + 1)), VALID],
            num_channels=4,
            stacker_left_context=left,
            stacker_right_context=right,
            stacker_step=step,
        )
        for left, right, step in ((0, 0, 1), (2, 0, 1), (1, 2, 3), (0, 3, 4))
    ),
]


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("layer", WAITING, ids=lambda layer: layer.op)
def test_gives_the_same_frames_once_they_are_valid(layer, engine):
    model, steps = assay.load(layer.file(), engine), steps_for(layer)
    expected = run_oracle("tflm", layer, steps)
    assert any(is_valid for _, is_valid in expected)
    for inputs, (frames, is_valid) in zip(steps, expected, strict=True):
        ours = model.run(*inputs)
        assert ours[1] == is_valid
        assert not is_valid or np.array_equal(ours[0], frames)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_circular_buffer_holds_up_the_layers_after_it(engine):
    """The package of TFLite Micro raises at the runs that stop early, so this counts by hand."""
    slots = Tensor("int8", (1, 3, 1, 1), 1.0)
    first = custom("CIRCULAR_BUFFER", [Tensor("int8", (1, 1, 1, 1), 1.0)], [slots], cycles_max=2)
    model = schema.ModelT.InitFromPackedBuf(first.file())
    graph, code, relu = model.subgraphs[0], schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.RELU
    relu.opcodeIndex, relu.inputs, relu.outputs, graph.outputs = 1, [1], [2], [2]
    model.operatorCodes.append(code)
    graph.operators.append(relu)
    graph.tensors.append(graph.tensors[1])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    ours = assay.load(bytes(builder.Output()), engine)
    results = [ours.run(np.int8([[[[x]]]]))[0].ravel().tolist() for x in (1, -2, 3, 4, 5)]
    assert results == [[0, 0, 0], [0, 1, 0], [0, 1, 0], [0, 3, 4], [0, 3, 4]]
