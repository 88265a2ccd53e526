"""The check of includes in .ci/lint can fail."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / ".ci" / "layers.py"
HEADERS = ["src/graph/a.h", "src/formats/a.h", "src/api/a.h", "include/assay/model.h"]
HEADERS += ["src/kernels/a.h", "src/tools/run/a.h", "src/backends/cpu/a.h"]


def check(root, path, line):
    for name in [*HEADERS, path]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"#include <vector>\n{line if name == path else ''}\n")
    return subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True)


def test_a_report_may_include_a_job(tmp_path):
    assert check(tmp_path, "src/tools/report/b.cc", '#include "tools/run/a.h"').returncode == 0


def test_a_lower_layer_may_be_included(tmp_path):
    assert check(tmp_path, "src/ops/b.cc", '#include "graph/a.h"').returncode == 0


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/kernels/conv/b.cc", '#include "graph/a.h"'),
        ("src/runtime/b.h", "# include <formats/a.h>"),
        ("src/ops/b.cc", '#include "../formats/a.h"'),
        ("src/ops/b.cc", '#include "assay/model.h"'),
        ("src/cli/b.cc", '#include "formats/a.h"'),
        ("python/bindings/b.cc", '#include "graph/a.h"'),
        ("include/assay/b.h", '#include "api/a.h"'),
        ("src/fusion/b.cc", '#include "kernels/a.h"'),
        ("src/runtime/b.cc", '#include "kernels/a.h"'),
        ("src/cases/b.cc", '#include "tools/run/a.h"'),
        ("src/tools/diff/b.cc", '#include "tools/run/a.h"'),
        ("src/tools/b.cc", '#include "tools/run/a.h"'),
        ("src/backends/reference/b.cc", '#include "backends/cpu/a.h"'),
        ("src/unlisted/b.cc", ""),
    ],
)
def test_a_breach_is_named(tmp_path, path, line):
    done = check(tmp_path, path, line)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{path}:")
    assert done.stderr.count("\n") == 1
