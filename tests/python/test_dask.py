"""`evaluate` on a cluster of two processes, over TCP on the loopback interface."""

import os
import signal

import numpy as np
import pytest
from graphs import NETWORK

import assay

distributed = pytest.importorskip("distributed", reason="the extra [dask] is not installed")

IMAGES = np.random.default_rng(0).integers(-128, 128, (600, 32, 32, 1), np.int8)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def model():
    return assay.load(NETWORK)


@pytest.fixture(scope="module")
def expected(model):
    return np.stack([model.run(image)[0] for image in IMAGES])


def test_both_workers_share_the_samples(client, model, expected, tmp_path):
    def sign_in(image):
        (tmp_path / str(os.getpid())).touch()
        return image

    labels = expected.reshape(len(IMAGES), -1).argmax(1)
    result = assay.evaluate(model, IMAGES, labels, client.get_executor(), sign_in)
    assert np.array_equal(result.outputs[0], expected)
    assert result.accuracy == 1
    assert set(map(int, os.listdir(tmp_path))) == set(client.run(os.getpid).values())


def test_a_failing_sample_is_named(client, model):
    with pytest.raises(assay.InputError, match="^sample 99: .*shape must be"):
        assay.evaluate(model, [*IMAGES[:99], IMAGES[0, :5]], executor=client.get_executor())


def test_a_worker_killed_midway_changes_nothing(client, model, expected, tmp_path):
    victim = tmp_path / "victim"

    def die_once(numbered):
        index, image = numbered
        if index == 250 and not victim.exists():
            victim.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return image

    workers = set(client.run(os.getpid).values())
    result = assay.evaluate(model, enumerate(IMAGES), None, client.get_executor(), die_once)
    assert int(victim.read_text()) in workers
    assert np.array_equal(result.outputs[0], expected)


def test_a_hunt_survives_crashes_on_the_workers(client):
    def run(model, inputs):
        if inputs[0].shape[-1] > 4:
            os.abort()
        return assay.load(model).run(*inputs)

    (finding,) = assay.hunt(run, operators="CEIL", count=40, executor=client.get_executor())
    assert (finding.kind, finding.case.inputs[0].shape) == ("crash", (5,))
