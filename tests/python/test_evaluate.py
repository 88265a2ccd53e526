import copy
import itertools
import multiprocessing
import pickle
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from data_sets import scores_and_labels, top1_and_top5
from graphs import IMAGE, NETWORK, binary, identity, running_total

import assay
from assay import _workers

SCORES, LABELS = scores_and_labels()


@pytest.fixture(scope="module", params=["this thread", "threads", "processes"])
def executor(request):
    if request.param == "this thread":
        yield None
    elif request.param == "threads":
        with ThreadPoolExecutor(3) as pool:
            yield pool
    else:
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool


def refilled(rows):
    buffer = np.empty_like(rows[0])
    for row in rows:
        buffer[...] = row
        yield buffer


FORMS = {
    "array": lambda: SCORES,
    "batch axis": lambda: SCORES[:, None],
    "Fortran order, big-endian": lambda: np.asfortranarray(SCORES.astype(">i4")),
    "lists": SCORES.tolist,
    "generator": lambda: (row for row in SCORES),
    "one buffer": lambda: refilled(SCORES),
    "by name": lambda: {"x": SCORES},
}


@pytest.mark.parametrize("form", FORMS)
def test_gives_outputs_in_order_and_the_accuracy(executor, form):
    result = assay.evaluate(assay.load(identity()), FORMS[form](), LABELS, executor)
    (outputs,) = result.outputs
    assert outputs.dtype == np.int8 and np.array_equal(outputs, SCORES[:, None])
    assert (result.accuracy, result.top5) == top1_and_top5(SCORES, LABELS)


def test_takes_several_inputs_by_sample_or_by_input(executor):
    model, a, b = assay.load(binary(shape=(8,))), SCORES[:100], SCORES[100:]
    by_name = [{"b": y, "a": x} for x, y in zip(a, b, strict=True)]
    for samples in (zip(a, b, strict=True), by_name, (a, b), {"b": b, "a": a}):
        assert np.array_equal(assay.evaluate(model, samples, None, executor).outputs[0], a - b)


def test_preprocesses_each_sample(executor):
    result = assay.evaluate(assay.load(identity()), SCORES, None, executor, np.negative)
    assert np.array_equal(result.outputs[0][:, 0], -SCORES)
    assert repr(result) == "Evaluation(accuracy=None, top5=None, outputs=[int8 (200, 1, 8)])"


def test_quantize_serves_as_the_preprocessing(executor, suites):
    model = assay.load(suites / "models/mlperf-tiny/kws_ref_model.tflite")
    golden = suites / "tflite-goldens/kws_ref_model"
    reals = model.inputs[0].dequantize(np.load(golden / "input_0.npy"))
    result = assay.evaluate(model, reals, None, executor, model.inputs[0].quantize)
    assert np.array_equal(result.outputs[0], np.load(golden / "tflm/output_0.npy"))


def test_state_is_reset_between_samples_and_the_models_own_is_kept(executor):
    model = assay.load(running_total())
    model.run([5, 5])
    assert np.array_equal(
        assay.evaluate(model, SCORES[:, :2], None, executor).outputs[0], SCORES[:, :2]
    )
    assert model.run([1, 2])[0].tolist() == [6, 7]


def test_names_the_first_failing_sample(executor):
    divisors = np.ones((300, 2), np.int32)
    divisors[217:] = 0
    model = assay.load(binary("INTDIV"), "reference")
    with pytest.raises(assay.UnpredictableError, match="^sample 217: "):
        assay.evaluate(model, (divisors, divisors), None, executor)
    with pytest.raises(assay.InputError, match="^sample 2: ValueError: .*'three'"):
        assay.evaluate(assay.load(identity(shape=())), ["1", "2", "three"], None, executor, int)


def test_takes_labels_in_any_form(tmp_path):
    (tmp_path / "labels.txt").write_text("\r\n".join(["class", *map(str, LABELS), ""]), "utf-8-sig")
    for labels in (LABELS.tolist(), iter(LABELS), LABELS[:, None] * 1.0, tmp_path / "labels.txt"):
        result = assay.evaluate(assay.load(identity()), SCORES, labels)
        assert (result.accuracy, result.top5) == top1_and_top5(SCORES, LABELS)


def test_a_score_of_nan_is_never_right_and_beats_nothing():
    scores = [[np.nan, 1, 2], [np.nan, 1, 2]]
    result = assay.evaluate(assay.load(identity("FP32", [3])), scores, [0, 2])
    assert (result.accuracy, result.top5) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("words", "samples", "labels"),
    [
        ("no samples", SCORES[:0], None),
        ("no samples", iter([]), None),
        ("199 labels for 200 samples", SCORES, LABELS[1:]),
        ("200 labels for 199 samples", iter(SCORES[1:]), LABELS),
        ("sample 200: there are only 200 labels", itertools.cycle(SCORES), LABELS),
        ("sample 1: the label is 8, but .* classes 0 to 7", SCORES[:2], [7, 8]),
        ("labels: sample 1: .* but is -1", SCORES[:2], [7, -1]),
        ("labels: .*one-hot", SCORES, np.eye(8)[LABELS]),
        ("labels: .*numbers", SCORES[:2], ["cat", "dog"]),
        ("sample 1: .*cannot be stacked", [SCORES[:1], SCORES[:2]], None),
        (r"sample 0: .*shape must be \[\?, 8\]", SCORES[0], None),
        ("np.load", "samples.npy", None),
        ("an array or an iterable", 3, None),
        (r"same length, but theirs are \[200, 1\]", {"x": SCORES, "z": [0]}, None),
    ],
)
def test_refuses_what_does_not_fit(words, samples, labels):
    with pytest.raises(assay.InputError, match=words):
        assay.evaluate(assay.load(identity(shape=(-1, 8))), samples, labels)


def test_shows_progress_only_on_a_terminal_or_on_request(capsys, monkeypatch):
    model = assay.load(identity())
    assay.evaluate(model, SCORES)
    assert capsys.readouterr().err == ""
    assay.evaluate(model, SCORES, progress=True)
    assert "0/200" in capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assay.evaluate(model, SCORES)
    assert "0/200" in capsys.readouterr().err


def test_work_in_flight_is_bounded():
    started, leads = [], []

    def samples():
        for taken in range(5000):
            leads.append(taken - len(started))
            yield SCORES[0]

    with ThreadPoolExecutor(2) as pool:
        assay.evaluate(
            assay.load(identity()), samples(), None, pool, lambda x: started.append(1) or x
        )
    assert len(started) == 5000
    assert max(leads) <= 6 * 64


class Remote(Executor):
    """Pickles its tasks, and is replaced after the twentieth by a worker that knows no model."""

    def __init__(self):
        self.sizes, self.models = [], []

    def submit(self, function, *arguments):
        if len(self.sizes) in (0, 20):
            _workers._prepared.clear()
        message = pickle.dumps((function, arguments))
        self.sizes.append(len(message))
        function, arguments = pickle.loads(message)
        future = Future()
        future.set_result(function(*arguments))
        self.models += [model for model in _workers._prepared.values() if model not in self.models]
        return future


def test_a_worker_prepares_a_model_once_and_most_tasks_travel_without_it():
    remote, samples = Remote(), np.tile(SCORES, (20, 1))
    padded = identity() + b" " * 100_000
    result = assay.evaluate(assay.load(padded), samples, executor=remote)
    assert np.array_equal(result.outputs[0][:, 0], samples)
    assert len(remote.models) == 2
    assert sum(size > len(padded) for size in remote.sizes) < len(remote.sizes) / 3


def test_ctrl_c_cancels_the_tasks_that_wait():
    futures = []

    class Idle(Executor):
        def submit(self, *task):
            futures.append(Future())
            return futures[-1]

    def interrupted():
        yield SCORES[0]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assay.evaluate(assay.load(identity()), interrupted(), executor=Idle())
    assert [future.cancelled() for future in futures] == [True]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_holds_the_file(tmp_path, protocol):
    (tmp_path / "net.tosa").write_bytes(NETWORK.read_bytes())
    model = assay.load(tmp_path / "net.tosa", "reference", 2, "litert")
    (tmp_path / "net.tosa").unlink()
    restored = pickle.loads(pickle.dumps(model, protocol))
    assert repr(restored) == repr(model)
    assert np.array_equal(restored.run(np.load(IMAGE))[0], model.run(np.load(IMAGE))[0])


def test_a_copy_has_the_same_limits_and_the_first_state():
    model = assay.load(running_total())
    model.run([5, 5])
    assert copy.deepcopy(model).run([1, 2])[0].tolist() == [1, 2]
    model = assay.load(identity(shape=[-1]), limits=assay.Limits(tensor_bytes=7))
    with pytest.raises(assay.LimitError, match="limit of 7 bytes"):
        copy.deepcopy(model).run(SCORES[0])
