"""PyTorch's tensors as inputs: `pip install torch`, then `pytest` on this file."""

import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import assay

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IMAGE = torch.from_numpy(np.load(EXAMPLES / "triangle.npy"))
FORMS = {
    "plain": IMAGE,
    "strided": IMAGE.permute(0, 3, 2, 1).contiguous().permute(0, 3, 2, 1),
    "with gradients": IMAGE.float().requires_grad_() * 1,
    "parameter": torch.nn.Parameter(IMAGE.half()),
    "bfloat16": IMAGE.bfloat16().requires_grad_(),
}


@pytest.mark.parametrize("tensor", FORMS.values(), ids=FORMS)
def test_runs_and_evaluates(tensor):
    model = assay.load(EXAMPLES / "shapes.tosa")
    assert np.array_equal(model.run(tensor)[0], model.run(IMAGE.numpy())[0])
    samples, labels = torch.cat([tensor, tensor]), torch.tensor([3, 0])
    assert assay.evaluate(model, samples, labels).accuracy == 0.5
    with ProcessPoolExecutor(2) as pool:
        assert (
            assay.evaluate(model, torch.utils.data.DataLoader(samples), labels, pool).accuracy
            == 0.5
        )


def test_tensors_in_flight_hold_no_files():
    model, limits = assay.load(EXAMPLES / "shapes.tosa"), resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, limits[1]))
    try:
        with ProcessPoolExecutor(2) as pool:
            result = assay.evaluate(model, [IMAGE] * 600, [3] * 600, pool, torch.clone)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert result.accuracy == 1
