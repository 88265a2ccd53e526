import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def program():
    """The `assay` under test: ASSAY_PROGRAM, or else the one on the PATH."""
    path = os.environ.get("ASSAY_PROGRAM") or shutil.which("assay")
    assert path, "install the package, or set ASSAY_PROGRAM"
    return Path(path).absolute()


@pytest.fixture(scope="session")
def cli(program):
    def run(*arguments, **options):
        command = [program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def suites():
    if not os.environ.get("ASSAY_SUITES"):
        pytest.skip("ASSAY_SUITES does not name the folder of the unpacked suites")
    return Path(os.environ["ASSAY_SUITES"])


@pytest.fixture(scope="session")
def prefix():
    if not os.environ.get("ASSAY_PREFIX"):
        pytest.skip("ASSAY_PREFIX does not name the folder that `cmake --install` filled")
    return Path(os.environ["ASSAY_PREFIX"])
