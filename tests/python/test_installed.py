"""What `cmake --install` gives, used from other projects after it has been moved."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from graphs import EXAMPLES, IMAGE, NETWORK

import assay


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, check=False, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout.decode()


@pytest.fixture(scope="module")
def moved(prefix, tmp_path_factory):
    return shutil.copytree(prefix, tmp_path_factory.mktemp("moved") / "to here", symlinks=True)


def build(example, prefix, folder):
    flags = [
        f"-DCMAKE_{language}_FLAGS=-Wall -Wextra -pedantic -Werror" for language in ("C", "CXX")
    ]
    output_of(
        "cmake", "-S", EXAMPLES / example, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", *flags
    )
    output_of("cmake", "--build", folder)


def test_the_program_runs(moved):
    assert "scores" in output_of(moved / "bin/assay", "run", NETWORK, "-i", IMAGE)


def test_it_carries_what_it_links(moved):
    for binary in (moved / "bin/assay", *moved.glob("lib*/libassay*.so")):
        for line in output_of("ldd", binary).splitlines():
            if "libhwy" in line or "libfmt" in line:
                assert Path(line.split(" => ")[1].rpartition(" (")[0]).is_relative_to(moved)


def test_it_carries_the_licence_of_each_library_that_it_carries(moved):
    module = Path(assay.__file__).parent
    for libraries, licenses in (moved, moved / "share/doc/assay"), (module, module):
        for name in ("hwy", "fmt"):
            if any(libraries.rglob(f"lib{name}.*")):
                assert any((licenses / "licenses" / name).glob("LICENSE*"))


def test_a_plain_c_project_builds_and_runs(moved, tmp_path):
    build("c", moved, tmp_path)
    frames = np.stack([np.load(IMAGE), np.zeros((1, 32, 32, 1), np.int8)])
    model = assay.load(NETWORK, "reference")
    assert output_of(tmp_path / "golden", NETWORK, input=frames.tobytes()).splitlines() == [
        "input image: int8 1 32 32 1",
        "output scores: int8 1 1 1 4",
        *(model.run(frame)[0].tobytes().hex(" ") for frame in frames),
    ]


def test_firmware_for_cmsis_nn_builds_and_runs(moved, tmp_path):
    build("cmsis_nn", moved, tmp_path)
    # The scores are 32 and -32 steps of 1/32, and 256 / (1 + exp(-2)) is 225.48.
    assert output_of(tmp_path / "stripes").splitlines() == [
        "horizontal 225/256, vertical 31/256",
        "horizontal 31/256, vertical 225/256",
    ]


def test_a_cpp_project_builds_and_catches_errors(moved, tmp_path):
    build("cpp", moved, tmp_path)
    assert ": class 3, " in output_of(tmp_path / "classify", NETWORK, IMAGE)
    result = subprocess.run([tmp_path / "classify", NETWORK, "missing.npy"], capture_output=True)
    assert result.returncode == 1 and b"missing.npy: cannot read" in result.stderr
