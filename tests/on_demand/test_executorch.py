"""ExecuTorch's own TOSA pipelines, under `pytest --assay`. docs/migrating.md has the commands."""

import pytest
import torch
from executorch.backends.arm.test.tester.test_pipeline import TosaPipelineFP, TosaPipelineINT

from assay import tosa_reference_model


@pytest.mark.parametrize("pipeline", [TosaPipelineINT, TosaPipelineFP])
def test_a_network_matches_pytorch(pipeline):
    torch.manual_seed(0)
    layers = [torch.nn.Conv2d(3, 8, 3, padding=1), torch.nn.ReLU(), torch.nn.MaxPool2d(2)]
    network = torch.nn.Sequential(*layers).eval()
    before = tosa_reference_model.graphs_run
    pipeline(network, (torch.randn(1, 3, 16, 16),), aten_op=[], exir_op=[]).run()
    assert tosa_reference_model.graphs_run > before, "no graph reached Assay: pass --assay"
