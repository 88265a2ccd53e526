"""`pytest --assay` runs tests written for Arm's TOSA reference model on Assay."""

import importlib.util
import os
import shlex
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

import pytest

from . import tosa_reference_model


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--assay", action="store_true", help="use Assay in place of Arm's TOSA reference model"
    )


# A conftest.py may import the model, so this cannot wait for pytest_configure.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.assay:
        _stand_in(early_config)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--assay"):
        _stand_in(config)
        config.pluginmanager.register(_GraphCounter(config))


def _stand_in(config: pytest.Config) -> None:
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    # The rest of an installed tosa_tools, such as its serializer, stays Arm's.
    if "tosa_tools" not in sys.modules and importlib.util.find_spec("tosa_tools") is None:
        package = types.ModuleType("tosa_tools")
        package.__path__ = []
        patch.setitem(sys.modules, "tosa_tools", package)
    for name in ("tosa_reference_model", "tosa_tools.tosa_reference_model"):
        patch.setitem(sys.modules, name, tosa_reference_model)
    parent = importlib.import_module("tosa_tools")
    patch.setattr(parent, "tosa_reference_model", tosa_reference_model, raising=False)
    _put_infer_shapes_first(config, patch)


def _put_infer_shapes_first(config: pytest.Config, patch: pytest.MonkeyPatch) -> None:
    """ExecuTorch finds that program by the PATH, which may have Arm's, or not our environment."""
    folder = tempfile.TemporaryDirectory(prefix="assay-")
    config.add_cleanup(folder.cleanup)
    program = Path(folder.name) / "infer_shapes"
    program.write_text(
        f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m assay infer_shapes "$@"\n'
    )
    program.chmod(0o755)
    patch.setenv("PATH", folder.name, prepend=os.pathsep)


class _GraphCounter:
    """Adds up this process's graphs and those of pytest-xdist's workers."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._before = tosa_reference_model.graphs_run
        self._in_workers = 0

    def _count(self) -> int:
        return tosa_reference_model.graphs_run - self._before + self._in_workers

    def pytest_sessionfinish(self) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["assay_graphs"] = self._count()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._in_workers += getattr(node, "workeroutput", {}).get("assay_graphs", 0)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        count = self._count()
        terminalreporter.write_line(f"Assay ran {count} TOSA graph{'' if count == 1 else 's'}")
