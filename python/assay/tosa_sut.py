"""Assay as a system under test: `tosa_verif_run_tests --sut-module assay.tosa_sut`.

It judges the fast engine. Other flags of `assay --test_desc` go through the runner, as in
`--sut-module-args assay.tosa_sut:--engine=reference`.
"""

import os
from typing import Any

from tosa_tools.runner.tosa_test_runner import TosaTestRunner

from . import _assay


class TosaSUTRunner(TosaTestRunner):  # type: ignore[misc]
    def runTestGraph(self) -> tuple[Any, str | None]:
        flags = ["--test_desc", self.descFile, "--tosa_level", self.args.tosa_level]
        command = ["assay", *flags, "--engine=fast", *self.runnerArgs]
        status, message = _assay.run_command([os.fsencode(word) for word in command])
        return TosaTestRunner.TosaGraphResult(status), message or None
