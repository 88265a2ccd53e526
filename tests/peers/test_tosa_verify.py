"""`assay test` and tosa_verify draw the line between right and wrong at the same place.

A correct result is moved, one representable value at a time, until tosa_verify rejects it. The
last result that it accepts and the first that it rejects are then given to `assay test`, as the
output of a graph that only returns its inputs.
"""

import json
import shutil
import subprocess

import numpy as np
import pytest
from tosa_cases import REFERENCE, arm_file, cases_of_1x, one_of_each

MODES = [
    "EXACT",
    "ULP",
    "ABS_ERROR",
    "PRECOMPUTED",
    "MAX_RELATIVE",
    "REDUCE_PRODUCT",
    "DOT_PRODUCT",
    "FP_SPECIAL",
    "RESCALE_INEXACT",
    "FROM_BLOCK",
]

# Bits, and the code of the highest magnitude that is no NaN.
SIGN_AND_MAGNITUDE = {
    "FP32": (32, 0x7F800000),
    "FP16": (16, 0x7C00),
    "BF16": (16, 0x7F80),
    "FP8E5M2": (8, 0x7C),
    "FP8E4M3": (8, 0x7E),
}
INTEGER_BITS = {"INT8": 8, "INT16": 16, "INT32": 32, "MXINT8": 8}
TYPES = {*SIGN_AND_MAGNITUDE, *INTEGER_BITS}


def moved(array, tosa_type, where, steps):
    """`array` with the elements at `where` that many representable values higher."""
    codes = array.reshape(-1).view(f"u{array.itemsize}").astype(np.int64)
    if tosa_type in SIGN_AND_MAGNITUDE:
        bits, top = SIGN_AND_MAGNITUDE[tosa_type]
        sign = 1 << (bits - 1)
        rank = np.where(codes[where] & sign, sign - codes[where], codes[where])
        rank = np.clip(rank + steps, -top, top)
        codes[where] = np.where(rank < 0, sign - rank, rank)
    else:
        codes[where] += steps
    return codes.astype(f"u{array.itemsize}").view(array.dtype).reshape(array.shape)


class Candidate:
    """The first output of a case, with its scales if it has any, in a case of its own."""

    def __init__(self, cli, source, description, folder):
        made = cli("--test_desc", source / "desc.json", "--output_dir", folder)
        assert made.returncode == 0, made.stderr
        rules = description["meta"]["compliance"]["tensors"]
        first = description["ofm_name"][0]
        scales = rules[first].get("scale_tensor_name")
        self.names = [first, scales] if scales else [first]
        self.type = rules[first]["data_type"]
        self.folder = folder
        self.files = [f"{name}.npy" for name in self.names]
        self.correct = np.load(folder / self.files[0])
        for stored in source.glob(f"*{REFERENCE}"):
            shutil.copy(stored, folder)

        tensors = [
            {"name": name, "type": rules[name]["data_type"], "shape": rules[name]["shape"]}
            for name in self.names
        ]
        block = {"name": "main", "tensors": tensors, "inputs": self.names, "outputs": self.names}
        graph = {
            "version": {"_major": 1, "_minor": 1, "_patch": 0},
            "regions": [{"name": "main", "blocks": [block]}],
        }
        (folder / "graph.json").write_text(json.dumps(graph))
        ports = {f"{end}_name": self.names for end in ("ifm", "ofm")}
        ports |= {f"{end}_file": self.files for end in ("ifm", "ofm")}
        (folder / "desc.json").write_text(
            json.dumps({**description, **ports, "tosa_file": "graph.json"})
        )

    def write(self, where, steps):
        # NumPy would give opaque elements a header that tosa_verify does not take.
        path = self.folder / self.files[0]
        values = moved(self.correct, self.type, where, steps) if steps else self.correct
        path.write_bytes(path.read_bytes()[: -values.nbytes] + values.tobytes())

    def passes_arm(self):
        command = [arm_file("tosa_verify"), "--test_desc", "desc.json", "--ofm_name", self.names[0]]
        command += ["--imp_result_file", ",".join(self.files)]
        command += ["--ref_result_file", ",".join(name + REFERENCE for name in self.names)]
        if (self.folder / f"bounds_{self.names[0]}{REFERENCE}").exists():
            command += ["--bnd_result_file", f"bounds_{self.names[0]}{REFERENCE}"]
        verified = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert verified.returncode in (0, 2), verified.stderr
        return verified.returncode == 0

    def find_edge(self, where, direction):
        """The most steps that Arm accepts, and the fewest that it rejects, or None."""

        def passes(steps):
            self.write(where, direction * steps)
            return self.passes_arm()

        assert passes(0)
        inside, outside = 0, 1
        while passes(outside):
            if outside >= 1 << (8 * self.correct.itemsize):
                return direction * outside, None
            inside, outside = outside, outside * 8
        while outside - inside > 1:
            middle = (inside + outside) // 2
            inside, outside = (middle, outside) if passes(middle) else (inside, middle)
        return direction * inside, direction * outside


def first_rule(description):
    return description["meta"]["compliance"]["tensors"][description["ofm_name"][0]]


def kind_of_rule(_folder, description):
    rule = first_rule(description)
    info = rule.get(f"{rule['mode'].lower()}_info", {})
    flags = (info.get("unsigned_data"), info.get("s", 0) >= 3, "scale_tensor_name" in rule)
    return rule["data_type"], tuple(info), flags


@pytest.fixture(scope="module")
def valid_cases(suites):
    arm_file("tosa_verify")
    return [
        (folder, description)
        for folder, description in cases_of_1x(suites)
        if not description["expected_failure"]
        and first_rule(description)["data_type"] in TYPES
        and np.prod(first_rule(description)["shape"]) < 5000
    ]


@pytest.mark.parametrize("mode", MODES)
def test_both_judges_have_the_same_edge(cli, valid_cases, tmp_path, mode):
    cases = [case for case in valid_cases if first_rule(case[1])["mode"] == mode]
    draw = np.random.default_rng(0)
    rejections = 0
    for number, (source, description) in enumerate(one_of_each(cases, kind_of_rule)):
        candidate = Candidate(cli, source, description, tmp_path / str(number))
        one = [draw.integers(candidate.correct.size)]
        # Moving every element meets the dot products' limits on bias and variance.
        for where, direction in ((one, 1), (one, -1), (slice(None), 1)):
            inside, outside = candidate.find_edge(where, direction)
            for steps, status in ((inside, 0), (outside, 1)):
                if steps is None:
                    continue
                candidate.write(where, steps)
                judged = cli("test", candidate.folder)
                assert judged.returncode == status, f"{source.name} {where} {steps} {judged.stdout}"
                assert (f": {mode} " in judged.stdout) == (status == 1), judged.stdout
                rejections += status
    assert rejections > 0
