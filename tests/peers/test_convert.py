"""What `assay convert` writes, as Arm's tools see it."""

import json
import os
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

tosa_tools = pytest.importorskip("tosa_tools")
TOOLS = Path(next(iter(tosa_tools.__path__))) / "bin"


def read_tensor(path):
    if path.exists():
        return np.load(path)
    text = json.loads(path.with_suffix(".json").read_text())
    return np.array(text["data"], text["type"])


def valid_cases(suite):
    for path in sorted(suite.rglob("desc.json")):
        description = json.loads(path.read_text())
        if not description["expected_failure"]:
            yield path.parent, description


def run_in_arms_model(graph, description, inputs, folder):
    """Its outputs, or what it said."""
    names = [f"input-{i}.npy" for i in range(len(inputs))]
    for name, array in zip(names, inputs, strict=True):
        np.save(folder / name, array)
    outputs = [f"output-{i}.npy" for i in range(len(description["ofm_name"]))]
    case = {"tosa_file": graph.name, "ifm_file": names, "ofm_file": outputs}
    case |= {key: description[key] for key in ("ifm_name", "ofm_name")}
    (folder / "desc.json").write_text(json.dumps(case))
    command = [TOOLS / "tosa_reference_model", "--test_desc", folder / "desc.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return [np.load(folder / name) for name in outputs] if done.returncode == 0 else done.stderr


def same_integers(theirs, stored):
    """Old cases keep narrow integers in wider arrays, and 1.x keeps unsigned ones as signed."""
    return np.array_equal(theirs.ravel(), stored.ravel().astype(theirs.dtype))


def convert_and_run(cli, case, description, folder):
    """Returns "float", "same", or the operator that stands in the way."""
    stored = [read_tensor(case / name) for name in description["expected_result_file"]]
    files = zip(description["ifm_name"], description["ifm_file"], strict=True)
    inputs = {name: read_tensor(case / file) for name, file in files}
    if any(array.dtype.kind == "f" for array in [*stored, *inputs.values()]):
        return "float"
    graph = folder / "converted.tosa"
    done = cli("convert", case / "desc.json", graph)
    if "cannot express" in done.stderr:
        assert done.returncode == 3
        return done.stderr.split("(")[1].split()[0]
    assert done.returncode == 0, done.stderr

    declared = {
        port["name"]: port for port in json.loads(cli("inspect", "--json", graph).stdout)["inputs"]
    }
    held_as = {"int4": "int8", "int48": "int64"}
    arrays = [
        array.astype(held_as.get(port["dtype"], port["dtype"])).reshape(port["shape"])
        for array, port in ((array, declared[name]) for name, array in inputs.items())
    ]
    theirs = run_in_arms_model(graph, description, arrays, folder)
    assert isinstance(theirs, list), f"{case}: {theirs}"
    assert all(map(same_integers, theirs, stored)), case
    return "same"


@pytest.mark.parametrize(
    ("suite", "refused"),
    [("tosa-0.30", {"FULLY_CONNECTED": 6}), ("tosa-0.80", {"FULLY_CONNECTED": 4})],
)
def test_old_integer_cases_give_their_stored_results(cli, suites, tmp_path, suite, refused):
    def check(numbered):
        number, (case, description) = numbered
        (tmp_path / str(number)).mkdir()
        return convert_and_run(cli, case, description, tmp_path / str(number))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = Counter(pool.map(check, enumerate(valid_cases(suites / suite))))
    print(outcomes)
    assert outcomes.pop("same") > 500
    del outcomes["float"]
    assert outcomes == refused


@pytest.mark.parametrize("suite", ["tosa-1.0", "tosa-1.1"])
@pytest.mark.parametrize("extension", ["tosa", "json"])
def test_arms_model_runs_a_rewritten_graph_like_the_original(
    cli, suites, tmp_path, suite, extension
):
    """On the first binary case of each operator."""
    cases = {}
    for case, description in valid_cases(suites / suite):
        if description["tosa_file"].endswith(".tosa"):
            cases.setdefault(case.parent.name, case)
    assert len(cases) > 50
    for operator, case in cases.items():
        graph = tmp_path / operator / f"converted.{extension}"
        assert cli("convert", case / "desc.json", graph).returncode == 0
        results = []
        for flags in ([], ["--tosa_file", graph, "--operator_fbs", TOOLS / "tosa.fbs"]):
            folder = graph.parent / str(len(results))
            folder.mkdir()
            command = [TOOLS / "tosa_reference_model", "--test_desc", case / "desc.json"]
            subprocess.run(
                [*command, "--output_dir", folder, *flags], check=True, capture_output=True
            )
            results.append({path.name: path.read_bytes() for path in folder.iterdir()})
        assert results[0]
        assert results[0] == results[1], case
