import array
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from graphs import IMAGE, NETWORK, binary, identity, running_total

import assay


def test_runs_the_example_alike_on_both_engines():
    image = np.load(IMAGE)
    model = assay.load(NETWORK, threads=2)
    assert [(port.name, port.shape, port.dtype) for port in model.inputs + model.outputs] == [
        ("image", (1, 32, 32, 1), np.int8),
        ("scores", (1, 1, 1, 4), np.int8),
    ]
    (scores,) = model.run(image)
    assert scores.argmax() == 3
    assert np.array_equal(
        scores, assay.load(NETWORK.read_bytes(), engine="reference").run(image)[0]
    )


def test_takes_inputs_by_position_or_name_in_any_layout():
    model = assay.load(binary())
    a = np.array([5, 0, 7], ">i8")[::2]
    assert model.run(a, [1, 2])[0].tolist() == [4, 5]
    assert model.run({"b": a, "a": np.int32([1, 2])})[0].tolist() == [-4, -5]
    assert assay.load(binary(shape=())).run(np.int32(3), 1)[0].shape == ()


def test_outputs_outlive_the_next_run_and_the_model():
    model = assay.load(binary())
    (first,) = model.run([3, 3], [1, 1])
    model.run([9, 9], [1, 1])
    del model
    assert first.tolist() == [2, 2]


def test_int4_arrays_keep_their_signs():
    (y,) = assay.load(identity(shape=[2])).run(np.array([-8, 7], ml_dtypes.int4))
    assert y.tolist() == [-8, 7]


def test_narrow_floats_are_ml_dtypes():
    model = assay.load(binary("ADD", "BF16"))
    x = np.array([1.5, -3], ml_dtypes.bfloat16)
    (y,) = model.run(x, x.view(np.uint16))
    assert y.dtype == model.outputs[0].dtype == ml_dtypes.bfloat16
    assert y.tolist() == [3, -6]


def test_unknown_dimensions_follow_the_inputs():
    model = assay.load(binary(shape=(-1, 2)))
    assert model.inputs[0].shape == (-1, 2)
    for batch in (3, 1, 3):
        x = np.arange(2 * batch, dtype=np.int32).reshape(batch, 2)
        assert np.array_equal(model.run(x, -x)[0], 2 * x)


def test_gives_intermediate_tensors():
    image = np.load(IMAGE)
    names = [tensor.name for tensor in assay.load(NETWORK).tensors[:3]]
    fast, reference = (
        assay.load(NETWORK, e).run(image, outputs=names) for e in ("fast", "reference")
    )
    assert [tensor.dtype for tensor in fast] == [np.int32, np.int8, np.int32]
    assert all(map(np.array_equal, fast, reference))
    model = assay.load(NETWORK)
    assert all(map(np.array_equal, fast, model.run(image, outputs=model.tensors[:3])))


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (assay.FileError, "missing.tosa", lambda: assay.load("missing.tosa")),
        (assay.FileError, "empty", lambda: assay.load(b"")),
        (assay.GraphError, "types", lambda: assay.load(binary(dtype="INT8"))),
        (assay.UnsupportedError, "SORT", lambda: assay.load(binary("SORT"))),
        (assay.InputError, "fast, reference", lambda: assay.load(binary(), engine="quick")),
        (assay.InputError, "number of inputs", lambda: assay.load(binary()).run([1, 2])),
        (assay.InputError, "must be", lambda: assay.load(binary()).run({"a": [1, 2]})),
        (assay.InputError, "numbers", lambda: assay.load(binary()).run("ab", None)),
        (assay.InputError, "quantize", lambda: assay.load(binary()).run([0.5, 1], [1, 2])),
        (
            assay.UnpredictableError,
            "be 0",
            lambda: assay.load(binary("INTDIV"), "reference").run([1, 1], [1, 0]),
        ),
    ],
)
def test_failures_are_assay_errors(error, words, call):
    assert issubclass(error, assay.Error)
    with pytest.raises(error, match=words):
        call()


def test_limits_are_adjustable():
    limits = assay.Limits()
    limits.tensor_bytes = 7
    with pytest.raises(assay.LimitError, match="limit of 7 bytes"):
        assay.load(binary(), limits=limits)


def test_custom_operators_call_python():
    graph = binary("CUSTOM", operator_name="Mix", domain_name="us", implementation_attrs=[10])
    assay.register_custom_operator("Mix", lambda xs, attributes: xs[0] * attributes[0] + xs[1])
    assert assay.load(graph).run([1, 2], [3, 4])[0].tolist() == [13, 24]
    assay.register_custom_operator("Mix", lambda xs, attributes: 1 // 0)
    with pytest.raises(ZeroDivisionError):
        assay.load(graph).run([1, 2], [3, 4])
    assay.register_custom_operator("Mix", None)
    with pytest.raises(assay.UnsupportedError, match="'Mix' of domain 'us'"):
        assay.load(graph)


def test_run_releases_the_gil():
    """With switching all but off, this thread gets a turn only if the other gives the GIL up."""
    model, image = assay.load(NETWORK, engine="reference"), np.load(IMAGE)
    seen, stop = [], threading.Event()

    def work():
        for _ in range(200):
            model.run(image)
            if stop.is_set():
                return seen.append("stopped")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        stop.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen == ["stopped"]


def test_threads_may_share_a_model():
    model = assay.load(binary())
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda i: model.run([i, i], [1, 2])[0].tolist(), range(500))
    assert list(results) == [[i - 1, i - 2] for i in range(500)]


def test_ships_its_type_stubs():
    folder = Path(assay.__file__).parent
    assert (folder / "py.typed").exists()
    assert "class Model" in (folder / "_assay.pyi").read_text()


def test_each_session_has_state_of_its_own():
    model = assay.load(running_total())

    def count_in_steps_of(step):
        session = model.session()
        return [session.run([step, 1])[0].tolist() for _ in range(300)][-1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_in_steps_of, range(8))) == [[300 * i, 300] for i in range(8)]
    assert model.run([1, 2])[0].tolist() == [1, 2]


class RecordsGradients:
    """Behaves as such a tensor of PyTorch's does. tests/on_demand has the real ones."""

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("it requires a gradient")

    def detach(self):
        return np.float32([5, 7])


class OnlyDLPack:
    def __dlpack__(self, **options):
        return np.int32([5, 7]).__dlpack__(**options)

    def __dlpack_device__(self):
        return 1, 0


@pytest.mark.parametrize(
    "value",
    [
        RecordsGradients(),
        OnlyDLPack(),
        array.array("h", [5, 7]),
        memoryview(bytes([5, 7])),
        np.frombuffer(bytes([0, 5, 0, 0, 0, 7, 0, 0, 0]), np.int32, offset=1),
        np.int32([7, 5])[::-1],
        [np.int8(5), np.float16(7)],
    ],
)
def test_takes_whatever_numpy_can_view(value):
    assert assay.load(binary()).run(value, [1, 2])[0].tolist() == [4, 5]


@pytest.mark.parametrize("kind", [np.int8, np.uint64, np.float32, np.bool_, ml_dtypes.bfloat16])
def test_takes_scalars(kind):
    assert assay.load(binary(shape=())).run(np.int32(3), kind(1))[0] == 2


def test_repr_tells_models_apart():
    model = assay.load(NETWORK, threads=2)
    image = "TensorInfo(name='image', shape=(1, 32, 32, 1), dtype=int8, quantization=None)"
    options = "engine='fast', threads=2, arithmetic='tflm'"
    assert repr(model).startswith(f"Model({str(NETWORK)!r}, {options}, inputs=[{image}], outputs=")
    assert repr(model.session()).startswith(f"Session(inputs=[{image}], outputs=")
    assert "nesting=9," in repr(assay.Limits(nesting=9))


def test_the_program_starts_without_numpy():
    code = "import sys, assay.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_ordinary_types_need_no_ml_dtypes():
    code = (
        "import sys, assay, numpy;"
        "assay.load(sys.argv[1]).run(numpy.load(sys.argv[2]).tolist());"
        "sys.exit('ml_dtypes' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, NETWORK, IMAGE], check=False).returncode == 0


def test_keeps_a_transpose_before_a_rescale_of_one_channel(suites):
    path = suites / "as-saved/other/transpose_rescale.tosa"
    x = np.array([[[-100, -7, 0], [3, 50, 127]]], np.int8)
    fast, plain = (assay.load(path, engine).run(x)[0] for engine in ("fast", "reference"))
    assert fast.shape == (3, 2, 1) and np.array_equal(fast, plain)
