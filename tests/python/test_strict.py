"""`--strict` and `strict=True`, as users meet them. tests/backends has the bounds themselves."""

import pickle

import numpy as np
import pytest
from graphs import binary

import assay
from assay import tosa_reference_model

TOO_LARGE = [np.array([1, 2**31 - 1], np.int32), np.array([1, 1], np.int32)]


def message_of(**options):
    with pytest.raises(assay.UnpredictableError) as raised:
        assay.load(binary("ADD"), **options).run(*TOO_LARGE)
    return str(raised.value)


def test_the_fast_engine_gives_the_reference_engines_message():
    assert message_of(strict=True) == message_of(engine="reference")


def test_without_it_the_sum_wraps():
    assert assay.load(binary("ADD")).run(*TOO_LARGE)[0].tolist() == [2, -(2**31)]


def test_a_pickled_model_stays_strict():
    model = pickle.loads(pickle.dumps(assay.load(binary("ADD"), strict=True)))
    with pytest.raises(assay.UnpredictableError):
        model.run(*TOO_LARGE)


def test_the_stand_in_is_strict_by_default():
    _, status = tosa_reference_model.run(binary("ADD"), TOO_LARGE)
    assert status == tosa_reference_model.GraphStatus.TOSA_UNPREDICTABLE


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_reports_the_overflow_of_a_tflite_sum(cli, suites, engine):
    folder = suites / "as-saved" / "overflow"
    command = ["run", folder / "model.tflite", "-i", folder / "input.npy", "--engine", engine]
    assert cli(*command).returncode == 0
    done = cli(*command, "--strict")
    assert done.returncode == 1
    assert "layer 0" in done.stderr and "32 bits" in done.stderr


def test_a_pickle_of_format_1_which_has_no_such_option_opens():
    before_graph = b"\x80\x03cassay._assay\nModel\nC\tthe modelB"
    after_graph = (
        b"cassay._assay\nOptions\n(X\t\x00\x00\x00refe"
        b"renceK\x02X\x04\x00\x00\x00tflmX\x02\x00\x00\x008kcassay._a"
        b"ssay\nLimits\n(\x8a\x05\x00\x00\x00\x00\x04\x8a\x05\x00\x00\x00\x00\x01K\tJ\x80\x96"
        b"\x98\x00tRcassay._assay\nFloats\nK\x00\x85RtR\x87"
        b"R."
    )
    graph = binary("ADD")
    model = pickle.loads(before_graph + len(graph).to_bytes(4, "little") + graph + after_graph)
    assert "engine='reference', threads=2" in repr(model)
    assert model.run([1, 2], [3, 4])[0].tolist() == [4, 6]
