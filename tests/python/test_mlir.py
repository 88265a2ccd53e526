"""MLIR as a model: what the suite `tosa-mlir` does not reach."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from graphs import IMAGE, NETWORK
from mlir_texts import INT, chain, constant, function

import assay

EVERY_FORM = (Path(__file__).parents[1] / "fuzz/seeds/mlir/custom").read_text()
ABS = function(f"%0 = tosa.abs %x : ({INT}) -> {INT}\nreturn %0 : {INT}")


def load(text, **options):
    return assay.load(text.encode(), **options)


def values_of(literal, tensor):
    return load(
        function(constant("%0", literal, tensor) + f"return %0 : {tensor}", "", tensor)
    ).run()[0]


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("converted", [False, True])
def test_calls_captures_and_state(cli, tmp_path, engine, converted):
    path = tmp_path / "model.mlir"
    path.write_text(EVERY_FORM)
    if converted:
        assert cli("convert", path, path).returncode == 0
    model = pickle.loads(pickle.dumps(assay.load(path, engine=engine)))
    assert [(port.name, port.shape) for port in model.inputs] == [("x", (-1, 4)), ("input_1", ())]
    x = np.int32([[5, -6, 7, 8], [0, 9, -9, 3]])
    first = (x + np.int32([1, 2, 3, 4])) ^ x
    np.testing.assert_array_equal(model.run(x, True), [first, x])
    np.testing.assert_array_equal(model.run(x, False)[0], np.maximum(x, first.max(0)))
    located = {layer.op: layer.location for layer in model.layers}
    assert located["ADD"] == 'loc(callsite("f"("net.py":3:4) at "outer"))'
    assert (located["BITWISE_XOR"], located["MAXIMUM"]) == ('loc("net.py":3:4)', None)


@pytest.mark.parametrize(
    "saved",
    [lambda text: "\ufeff" + text, lambda text: "// RUN: opt\n\n" + text.replace("\n", "\r\n")],
)
def test_as_users_save_it(saved):
    assert load(saved(ABS)).run([-1, 2, -3, 4])[0].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("literal", "tensor", "expected"),
    [
        ('"0x0501"', "tensor<9xi1>", [1, 0, 1, 0, 0, 0, 0, 0, 1]),
        ('"0x010001"', "tensor<3xi1>", [1, 0, 1]),
        ('"0xFF"', "tensor<9xi1>", [1] * 9),
        ("true", "tensor<3xi1>", [1] * 3),
        ('"0x0F0708"', "tensor<3xi4>", [-1, 7, -8]),
        ('"0xFEFFFFFFFFFF"', "tensor<2xi48>", [-2, -2]),
        ("[255, -128, 0x7F]", "tensor<3xi8>", [-1, -128, 127]),
        ("[0xFC00, 1.00048828125, -2.5e-1]", "tensor<3xf16>", [-np.inf, 1, -0.25]),
        ("[[1], [200]]", "tensor<2x1xui8>", [[1], [200]]),
    ],
)
def test_constants(literal, tensor, expected):
    assert values_of(literal, tensor).tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ABS.replace("%x :", "%y :"), "line 2, column 15: '%y' is not defined"),
        (ABS.replace(") -> tensor", ") - tensor"), "line 2, column 36: expected '->'"),
        (ABS.replace("%0 =", "%0:2 ="), "line 2, column 1: it names 2 results"),
        (ABS.replace("%0", "%x"), "line 2, column 1: '%x' is defined twice"),
        (ABS[:-3], "line 3, column 26: expected an operation, but found the end of the file"),
        (ABS + ABS, "defines 'main' twice"),
        (function(constant("%0", "[1, 2]")), "line 2, column 38: the list must have the 4 entries"),
        (
            function(constant("%0", "256", "tensor<i8>")),
            "column 38: '256' is no number of the type i8",
        ),
        (function(constant("%0", '"0x0G"')), "column 38: the string has a letter that is no hex"),
        (function(constant("%0", '"0x0102"')), "must have 16 bytes, but has 2"),
    ],
)
def test_errors_have_their_place(text, message):
    with pytest.raises(assay.FileError, match=re.escape(message)):
        load(text)


def test_arithmetic_on_unsigned_types_is_not_taken_as_signed():
    with pytest.raises(assay.UnsupportedError, match="unsigned"):
        load(chain(("maximum", 3), tensor="tensor<4xui8>"))
    cast = "%0 = tosa.cast %x : (tensor<2xui8>) -> tensor<2xi32>\nreturn %0 : tensor<2xi32>"
    model = load(function(cast, "%x: tensor<2xui8>", "tensor<2xi32>"))
    assert model.run(np.uint8([200, 1]))[0].tolist() == [200, 1]


def test_a_cast_that_a_pass_has_left_without_effect():
    assert load(ABS.replace("abs", "cast")).run([-1, 2, -3, 4])[0].tolist() == [-1, 2, -3, 4]


def doubling_calls(depth):
    calls = [
        f"%0 = call @f{i + 1}(%x) : ({INT}) -> {INT}\n%1 = call @f{i + 1}(%0) : ({INT}) -> {INT}\n"
        f"return %1 : {INT}"
        for i in range(depth)
    ]
    text = "".join(function(body, name=f"f{i}") for i, body in enumerate(calls))
    return text.replace("@f0", "@main") + ABS.replace("main", f"f{depth}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("module {" * 100_000, "nest deeper"),
        ("module attributes {a = " + "[" * 100_000, "nest deeper"),
        (ABS.replace("4x", "1x" * 1000), "dimensions"),
        (doubling_calls(60), "calls inlined"),
        (function(constant("%0", 1, "tensor<1000000x1000000xi8>")), "limit of"),
    ],
    ids=["regions", "lists", "rank", "calls", "splat"],
)
def test_limits(text, message):
    with pytest.raises(assay.LimitError, match=message):
        load(text)


def test_a_signature_chooses_the_function(cli, tmp_path):
    text = ABS.replace("main", "size") + ABS.replace("main", "flip").replace("abs", "bitwise_not")
    assert load(text, signature="flip").run([0, 1, 2, 3])[0].tolist() == [-1, -2, -3, -4]
    with pytest.raises(assay.InputError, match="'flip', 'size' with --signature"):
        load(text)
    (tmp_path / "m.mlir").write_text(text.replace("size", "main"))
    listed = json.loads(cli("inspect", tmp_path / "m.mlir", "--json").stdout)["signatures"]
    assert [each["name"] for each in listed] == ["flip", "main"]


def test_every_cut_of_bytecode_is_refused(suites):
    file = (suites / "tosa-mlir/llvm22-bytecode-syntax_dense_resource/model.mlirbc").read_bytes()
    for size in range(len(file)):
        with pytest.raises(assay.Error):
            assay.load(file[:size])


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("llvm19-bytecode-before_tosa_1", "before TOSA 1.0"),
        ("llvm19-custom-before_tosa_1", "before TOSA 1.0"),
        ("llvm22-custom-elided_constant", "elided"),
        ("llvm22-custom-other_dialect", "'arith.addi' is of another dialect"),
        ("llvm24-bytecode-unregistered_custom", "custom operator 'twice'"),
    ],
)
def test_refusals_name_their_cause(cli, suites, case, cause):
    done = cli("run", suites / f"tosa-mlir/refuse-{case}", "--random-inputs")
    assert (done.returncode, cause in done.stderr) == (3, True)


def test_a_case_fails_on_a_spoiled_value(cli, tmp_path):
    (tmp_path / "model.mlir").write_text(ABS)
    np.save(tmp_path / "input_0.npy", np.int32([-1, 2, -3, 4]))
    for last, status in [(4, 0), (5, 1)]:
        np.save(tmp_path / "expected_0.npy", np.int32([1, 2, 3, last]))
        assert cli("test", tmp_path).returncode == status


@pytest.mark.parametrize("flags", [[], ["--layers", 6], ["--steps", 2], ["--like", NETWORK]])
def test_generated_cases_are_read_back(cli, tmp_path, flags):
    assert (
        cli("generate", "--format", "mlir", "--count", 120, *flags, "-o", tmp_path).returncode == 0
    )
    assert len(list(tmp_path.glob("*/model.mlir"))) == 120
    assert "120 passed, 0 failed" in cli("test", tmp_path).stdout


def swaps_operands(model, inputs):
    return assay.load(model.replace(b"tosa.maximum", b"tosa.minimum")).run(*inputs)


def test_a_hunt_saves_and_replays_mlir(tmp_path):
    choices = {"operators": ["MAXIMUM", "ABS"], "types": "int32", "count": 30}
    (finding,) = assay.hunt(swaps_operands, "mlir", **choices, output=tmp_path)
    assert (finding.kind, finding.case.format) == ("wrong", "mlir")
    (saved,) = tmp_path.glob("*/model.mlir")
    assert len(assay.hunt(swaps_operands, replay=saved.parent)) == 1


def test_locations_survive_and_are_shown(cli, suites, tmp_path):
    source = suites / "as-saved/compiler/located.tosa"
    for name in ("a.mlir", "b.json", "c.tosa"):
        assert cli("convert", source, tmp_path / name).returncode == 0
        source = tmp_path / name
        done = cli("run", source, "--random-inputs", "--strict")
        assert (done.returncode, 'loc("block3.attn.div")' in done.stderr) == (1, True)
    (tmp_path / "m.mlir").write_text(chain(("add", 1)))
    for command in (["inspect", "--layers"], ["bench", "--seconds=0"]):
        assert 'at loc("step0")' in cli(*command, tmp_path / "m.mlir").stdout


def test_names_and_locations_stay_text(cli, tmp_path):
    odd = 'loc(") }\n%9 = "\\é'
    cli("convert", NETWORK, tmp_path / "m.json")
    document = json.loads((tmp_path / "m.json").read_text())
    block = document["regions"][0]["blocks"][0]
    for operator in block["operators"]:
        operator["location"] = {"text": odd}
    text = json.dumps(document).replace(json.dumps(block["inputs"][0]), json.dumps(odd))
    (tmp_path / "m.json").write_text(text)
    assert cli("convert", tmp_path / "m.json", tmp_path / "m.mlir").returncode == 0
    model = assay.load(tmp_path / "m.mlir")
    assert model.inputs[0].name == odd
    np.testing.assert_array_equal(
        model.run(np.load(IMAGE)), assay.load(NETWORK).run(np.load(IMAGE))
    )


def test_bytecode_is_not_written_and_other_names_are_binary(cli, tmp_path):
    done = cli("convert", NETWORK, tmp_path / "m.mlirbc")
    assert (done.returncode, list(tmp_path.iterdir())) == (3, [])
    assert cli("convert", NETWORK, tmp_path / "m.mlir.bin").returncode == 0
    assert (tmp_path / "m.mlir.bin").read_bytes()[4:8] == b"TOSA"


@pytest.mark.parametrize(
    "name", ["mlperf-tiny/kws_ref_model", "mlperf-tiny/pretrainedResnet_quant"]
)
def test_an_unknown_batch_of_a_tflite_model_is_kept(cli, suites, tmp_path, name):
    source = suites / f"models/{name}.tflite"
    assert (
        json.loads(cli("convert", source, tmp_path / "m.mlir", "--json").stdout)["fixed_inputs"]
        == []
    )
    model = assay.load(tmp_path / "m.mlir")
    assert model.inputs[0].shape[0] == -1
    images = np.random.default_rng(0).integers(-128, 128, (5, *model.inputs[0].shape[1:]), np.int8)
    np.testing.assert_array_equal(model.run(images), assay.load(source).run(images))


def test_shape_fixes_unknown_dimensions(cli, tmp_path):
    source, target = tmp_path / "m.mlir", tmp_path / "m.tosa"
    source.write_text(EVERY_FORM)
    for shape in ("x=3x4", "3,4", "arg0=3x?"):
        assert cli("convert", source, target, "--shape", shape).returncode == 0
        assert assay.load(target).outputs[0].shape == (3, 4)
    for shape, cause in [
        ("x=3x5", "declared as"),
        ("y=3x4", "no input 'y'"),
        ("x=0x4", "1 to"),
        ("x=a", "such as"),
    ]:
        done = cli("convert", source, target, "--shape", shape)
        assert (done.returncode, cause in done.stderr) == (3, True)
