"""The released commands, flags, JSON keys and Python names. Add to the lists; never take from them.

tests/api/public_names_test.cc does the same for C++ and C.
"""

import inspect
import json
import re

import numpy as np
import pytest
from graphs import IMAGE, NETWORK

import assay
from assay import tosa_reference_model

LIMITS = "--max-file-bytes --max-tensor-bytes --max-nesting --max-loop-iterations"
LIMITS += " --max-run-bytes"
READING = f"--json --arithmetic --level --signature {LIMITS}"
RUNNING = f"{READING} --engine --threads --strict"
INPUTS = "-i --input --random-inputs --seed --quantize --radix"
CHOOSING = "--format --operator --type --layers --like --count --seed --steps --max-case-bytes"
CHOOSING += " --invalid --arithmetic"
TRYING = "--command --runner -o --output --tolerance --timeout --json --junit"
FLAGS = {
    "generate": f"{CHOOSING} -o --output --json",
    "hunt": f"{CHOOSING} {TRYING} --seconds --threads --replay --write-runner",
    "shrink": f"{READING} {INPUTS} {TRYING} --steps",
    "run": f"{RUNNING} {INPUTS} -o --output --dump-all",
    "test": f"{RUNNING} --filter --rtol --atol --operator --verbose --junit",
    **dict.fromkeys(
        ("conv", "deconv", "matmul"), f"{LIMITS} --json --verbose --junit --engine --threads"
    ),
    "audit": f"{READING} --quantize --float -o --output --html",
    "inspect": f"{READING} --layers",
    "bench": f"{RUNNING} {INPUTS} --seconds --layers",
    "convert": f"{READING} --shape",
    "diff": f"{RUNNING} {INPUTS} --steps --against --against-arithmetic --against-engine --rtol "
    "--atol --html --dump-names",
    "export": f"{RUNNING} {INPUTS} --steps -o --output --layer --format --allow-unpredictable",
    "eval": f"{RUNNING} --labels --classes --quantize -o --output",
    "--test_desc=desc.json": "--test_desc --flatbuffer_dir --output_dir --tosa_file --ifm_name "
    "--ifm_file --ofm_name --ofm_file --variable_name --variable_file -p --precise_mode --eval "
    "--initialize_variable_tensor_from_numpy --validate_only --output_tensors --fp_format --engine "
    "--dump_intermediates --tosa_level -l --loglevel -d --debugmask -o --logfile --operator_fbs "
    "--terminate_early -v --version --strict",
}

ARRAY = "name dtype shape file"
PORT = "name index dtype shape quantization"
LAYER = "index name op"
LOCATED = f"{LAYER} location"
FINDING = (
    "layer op tensor tensor_index file status index ours theirs count size max_error own_count "
    "own_max_error undumped matches note where compared location counterpart"
)
CASES = {"": "passed failed skipped cases", "cases": "name status message note seconds"}
HUNT = {
    "": "cases failed skipped seed seconds shrinking_seconds interrupted unlisted skips left_out",
    "findings": "kind summary operator type symptom detail count also index folder replay",
    "coverage": "operator type cases failed skipped",
}
PROBLEM = "mb1ic1ih2oc1kh1"
# By command line, the keys of each object. A list stands for its first entry.
KEYS = {
    "run MODEL -i IMAGE -o out --dump-all": {"outputs": ARRAY, "intermediates": ARRAY},
    "inspect MODEL": {
        "": "format version operators variables tosa_version profiles extensions warnings status "
        "message signatures",
        "inputs": PORT,
        "outputs": PORT,
        "layers": f"{LOCATED} subgraph attributes",
        "layers.inputs": f"{PORT} constant",
        "layers.outputs": f"{PORT} constant",
    },
    "bench MODEL --seconds 0": {
        "": "target threads runs load_ms min_ms median_ms arena_bytes scratch_bytes",
        "layers": f"{LOCATED} kernel ms",
        "operators": "name steps ms",
        "kernels": "name steps ms",
        "layers.layers": LAYER,
    },
    "convert MODEL out.tosa": {"": "file tosa_version fixed_inputs integer_part"},
    "test case": CASES,
    f"conv {PROBLEM}": CASES,
    f"conv --mode=P --max-ms-per-prb=10 {PROBLEM}": {
        "": "problem name options status min_ms median_ms runs gflops kernel"
    },
    "diff MODEL --random-inputs --against dumps": {
        "": "matches unmatched last_agreeing pass passes",
        "first": FINDING,
        "layers": FINDING,
    },
    "diff MODEL -i IMAGE --against MODEL": {
        "layers.counterpart": "layer op tensor tensor_index location"
    },
    "export MODEL -i IMAGE --format cmsis -o out": {
        "": "files integer_part",
        "cases": "folder",
        "cases.layer": LAYER,
        "skipped": "reason",
        "skipped.layer": LAYER,
    },
    "export MODEL -i IMAGE --layer 0-9 -o range": {"cases.last_layer": LAYER},
    "generate --count 1 -o generated": {"": "left_out", "cases": "folder operator type"},
    "hunt --command false --operator ABS --count 1 -o found": HUNT,
    "shrink MODEL -i IMAGE --command false -o found": HUNT,
    "audit MODEL images.npy": {
        "": "findings macs weight_bytes activation_bytes arithmetic samples agreement worst_layers "
        "unmatched unmatched_float",
        "layers": f"{LAYER} subgraph macs weight_bytes activation_bytes sum_bits available_bits "
        "overflow saturated range_used float_layer own_snr_db snr_db",
    },
    "eval MODEL images.npy": {
        "": "samples accuracy top5 threads seconds classes confusions",
        "outputs": ARRAY,
    },
}

# After a star they are given by keyword.
CHOICES = (
    "types=None layers=1 like=None steps=None max_case_bytes=None invalid=False arithmetic='tflm'"
)
SIGNATURES = {
    "generate": f"format=None operators=None count=100 seed=0 * {CHOICES}",
    "hunt": f"run format=None operators=None count=None seed=0 * {CHOICES} seconds=None "
    "tolerance=0 timeout=None executor=None output=None replay=None progress=None",
    "audit": "model data=None float_model=None * arithmetic=None quantize=False output=None",
    "load": "path_or_bytes engine='fast' threads=1 arithmetic='tflm' * level='8k' limits=None "
    "strict=False signature=None",
    "image_folder": "folder model classes=None * crop=1.0 resample='bilinear' normalize='-1..1' "
    "bgr=False",
    "evaluate": "model samples labels=None executor=None preprocess=None * progress=None "
    "classes=None",
    "register_custom_operator": "name function domain=''",
}
ATTRIBUTES = {
    "Session": "run reset",
    "Model": "run reset session inputs outputs tensors layers",
    "TensorInfo": "name signature_name index shape dtype quantization quantize dequantize",
    "Quantization": "scale zero_point axis",
    "Limits": "file_bytes tensor_bytes nesting loop_iterations run_bytes",
}
ERRORS = "GraphError UnpredictableError UnsupportedError FileError InputError LimitError"


@pytest.mark.parametrize("command", FLAGS)
def test_flags(cli, command):
    done = cli(command, "--help")
    assert done.returncode == 0
    declarations = " ".join(re.findall(r"^ +((?:-\w, +)?-[-\w]+)", done.stdout, re.MULTILINE))
    assert set(FLAGS[command].split()) <= set(declarations.replace(",", "").split())


@pytest.mark.parametrize(
    "choice",
    [
        "--engine=fast",
        "--engine=reference",
        "--arithmetic=tflm",
        "--arithmetic=litert",
        "--arithmetic=single-rounding",
        "--arithmetic=cmsis-nn",
        "--arithmetic=tflm-2026.02",
        "--level=8k",
        "--level=none",
    ],
)
def test_choices(cli, choice):
    assert cli("run", NETWORK, "-i", IMAGE, choice).returncode == 0


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    cli("run", NETWORK, "-i", IMAGE, "--dump-all", "-o", folder / "dumps")
    cli("export", NETWORK, "-i", IMAGE, "-o", folder / "case")
    np.save(folder / "images.npy", [np.load(IMAGE)])
    return folder


def keys_at(report, path):
    for key in filter(None, path.split(".")):
        report = report[key][0] if isinstance(report[key], list) else report[key]
    return set(report)


@pytest.mark.parametrize("line", KEYS)
def test_json_keys(cli, folder, line):
    words = [{"MODEL": NETWORK, "IMAGE": IMAGE}.get(word, word) for word in line.split()]
    report = json.loads(cli(*words, "--json", cwd=folder).stdout)
    for path, keys in KEYS[line].items():
        assert set(keys.split()) <= keys_at(report, path), path


def test_json_keys_of_an_audits_findings(suites):
    (finding,) = assay.audit(suites / "as-saved/overflow/model.tflite").findings
    assert {"kind", "layer", "subgraph", "op", "message", "files", "inputs"} <= set(finding)


def test_json_keys_of_quantization(cli, suites):
    done = cli("inspect", suites / "models/mlperf-tiny/kws_ref_model.tflite", "--json")
    keys = keys_at(json.loads(done.stdout), "inputs.quantization")
    assert {"scales", "zero_points", "axis"} <= keys


@pytest.mark.parametrize("name", SIGNATURES)
def test_functions(name):
    positional, keywords = [], set()
    for each in inspect.signature(getattr(assay, name)).parameters.values():
        text = each.name + ("" if each.default is each.empty else f"={each.default!r}")
        keywords.add(text)
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            positional.append(text)
    before, _, after = (part.split() for part in SIGNATURES[name].partition("*"))
    assert positional[: len(before)] == before
    assert set(after) <= keywords


def test_classes_and_the_rest():
    others = {"Error", "Evaluation", "Audit", "Case", "Finding", "ImageFolder", "target"}
    assert {*SIGNATURES, *ATTRIBUTES, *ERRORS.split(), *others} <= set(assay.__all__)
    assert all(hasattr(assay, name) for name in [*assay.__all__, "__version__"])
    for name, attributes in ATTRIBUTES.items():
        assert set(attributes.split()) <= set(dir(getattr(assay, name))), name
    assert all(issubclass(getattr(assay, name), assay.Error) for name in ERRORS.split())

    model, image = assay.load(NETWORK), np.load(IMAGE)
    assert len(model.run({"image": image}, outputs=["scores"])) == 1
    figures = {"outputs", "accuracy", "top5", "class_accuracy", "confusions"}
    assert figures <= set(dir(assay.evaluate(model, [image])))
    assert {"run", "GraphStatus", "ThreadingPolicy"} <= set(dir(tosa_reference_model))
    (finding,) = assay.hunt(lambda *_: [], operators="CEIL", count=1)
    assert {"kind", "summary", "case", "actual", "detail", "count", "folder"} <= set(dir(finding))
    fields = "model inputs outputs format operator type seed index broken_rule save"
    assert set(fields.split()) <= set(dir(finding.case))
