"""--precise_mode gives the float64 results and the bounds that Arm's model left in the suites."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tosa_cases import REFERENCE, cases_of_1x


def departure(ours, arms, scale):
    """Why two arrays differ by more than the order of a float64 sum explains, or None."""
    if (ours.shape, ours.dtype) != (arms.shape, arms.dtype):
        return f"{ours.dtype} {ours.shape} for {arms.dtype} {arms.shape}"
    same = ours == arms
    if arms.dtype == np.float64:
        with np.errstate(invalid="ignore", over="ignore"):
            allowed = 1e-12 * np.fmax(abs(arms), scale) + np.finfo(np.float64).smallest_normal
            near = np.isfinite(arms) & (abs(ours - arms) <= allowed)
        same |= near | (np.isnan(ours) & np.isnan(arms))
    return None if same.all() else f"{ours[~same][0]!r} for {arms[~same][0]!r}"


def test_every_stored_reference_and_bound(cli, suites, tmp_path):
    def check(case):
        folder, description = case
        output = tmp_path / folder.relative_to(suites)
        made = cli("--test_desc", folder / "desc.json", "--output_dir", output, "--precise_mode=1")
        assert made.returncode == 0, made.stderr
        stored = {
            path.name.replace(REFERENCE, ".npy"): path for path in folder.glob(f"*{REFERENCE}")
        }
        assert stored.keys() == {path.name for path in output.iterdir()}, folder
        modes = {rule["mode"] for rule in description["meta"]["compliance"]["tensors"].values()}
        faults = []
        for name, path in stored.items():
            is_sum = modes <= {"DOT_PRODUCT", "FP_SPECIAL"} and f"bounds_{name}" in stored
            scale = np.load(stored[f"bounds_{name}"]) if is_sum else 0
            if fault := departure(np.load(output / name), np.load(path), scale):
                faults.append(f"{folder.name}/{name}: {fault}")
            (output / name).unlink()
        return faults

    valid = [case for case in cases_of_1x(suites) if not case[1]["expected_failure"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = [fault for faults in pool.map(check, valid) for fault in faults]
    assert not faults, "\n".join(faults)
