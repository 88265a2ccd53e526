"""What the checks against Arm's tools share."""

import json
import random
from collections import defaultdict
from pathlib import Path

import pytest

REFERENCE = ".tosa_tools.runner.tosa_refmodel_compliance_sut_run.npy"


def arm_file(name):
    """A program or the schema, from the installed tosa-tools."""
    return Path(next(iter(pytest.importorskip("tosa_tools").__path__))) / "bin" / name


def cases_of_1x(suites):
    """(folder, description) for every case of tosa-1.0 and tosa-1.1."""
    paths = sorted(suites.glob("tosa-1.[01]/**/desc.json"))
    assert paths, f"{suites} lacks tosa-1.0 and tosa-1.1"
    return [(path.parent, json.loads(path.read_text())) for path in paths]


def one_of_each(cases, kind, seed=0):
    """One case, drawn at random, for each value of `kind(folder, description)`."""
    groups = defaultdict(list)
    for case in cases:
        groups[kind(*case)].append(case)
    draw = random.Random(seed)
    return [draw.choice(group) for group in groups.values()]
