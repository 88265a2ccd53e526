"""`assay audit` and `assay.audit`."""

import itertools
import json
import struct
from html.parser import HTMLParser

import numpy as np
import pytest
from graphs import IMAGE, NETWORK

import assay

TFLITE = NETWORK.with_suffix(".tflite")
PAIRS = {
    "pretrainedResnet_quant": "pretrainedResnet",
    "vww_96_int8": "vww_96_float",
    "kws_ref_model": "kws_ref_model_float32",
}


def of_kind(report, kind):
    return [each["layer"] for each in report["findings"] if each["kind"] == kind]


def with_scale(file, tensor, factor):
    """The file with one tensor's scale changed, which no other tensor may have."""
    scale = tensor.quantization.scale
    old, new = (struct.pack("<If", 1, each) for each in (scale, scale * factor))
    assert file.count(old) == 1
    return file.replace(old, new)


def smooth_samples(port, count=12):
    """Blocks of 4 by 4, in the middle of the input's range."""
    _, height, width, channels = port.shape
    blocks = np.random.default_rng(0).normal(
        0, 25, (count, height // 4 + 1, width // 4 + 1, channels)
    )
    values = blocks.repeat(4, 1).repeat(4, 2)[:, :height, :width]
    return np.clip(values + max(0, port.quantization.zero_point), -128, 127).astype(np.int8)


def test_a_sound_model_has_no_finding_and_writes_nothing(cli, tmp_path):
    done = cli("audit", TFLITE, "--arithmetic", "cmsis-nn", "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["findings"]) == (0, [])
    assert not list(tmp_path.iterdir())
    assert assay.audit(assay.load(TFLITE, arithmetic="cmsis-nn")) == json.loads(done.stdout)


def test_costs_in_both_formats():
    tosa, tflite = assay.audit(NETWORK), assay.audit(TFLITE.read_bytes())
    assert tflite.layers[0].macs == 16 * 16 * 8 * 3 * 3
    sums = assay.load(NETWORK).tensors[0]
    assert (tosa.layers[0].op, tosa.layers[0].macs) == ("CONV2D", np.prod(sums.shape) * 3 * 3)
    assert tflite.activation_bytes == max(32 * 32, 8 * 8 * 8) + 16 * 16 * 8
    assert tflite.layers[0].weight_bytes == 8 * 3 * 3 + 8 * 4


# MLPerf Tiny's paper rounds these to 2.7, 7.5 and 12.5 million. The peaks are the largest pairs of
# tensors, and for the ResNet a skip connection beside them.
@pytest.mark.parametrize(
    ("name", "macs", "peak"),
    [
        ("kws_ref_model", 25 * 5 * 64 * (40 + 4 * (9 + 64)) + 64 * 12, 2 * 25 * 5 * 64),
        ("ad01_int8", 2 * 640 * 128 + 6 * 128 * 128 + 2 * 128 * 8, 640 + 128),
        ("vww_96_int8", 7_489_664, 48 * 48 * (8 + 16)),
        ("pretrainedResnet_quant", 12_501_632, 3 * 32 * 32 * 16),
    ],
)
def test_costs(suites, name, macs, peak):
    report = assay.audit(suites / f"models/mlperf-tiny/{name}.tflite")
    assert (report.macs, report.activation_bytes) == (macs, peak)
    assert sum(layer.macs for layer in report.layers) == macs


def test_compressed_weights_count_as_they_are_stored(suites):
    cases = suites / "tflite-arithmetics"
    # The buffers of the indices, the bias, and the tables with their header.
    assert (
        assay.audit(cases / "conv_2d/int8_lut_decode_00/model.tflite").weight_bytes == 27 + 8 + 24
    )
    report = assay.audit(cases / "depthwise_conv_2d/int8_lut_metadata_00/model.tflite")
    assert 63 + 48 < report.weight_bytes != 72 + 48


def test_every_fault_that_a_device_shows(suites):
    folders = [*suites.glob("kernel-faults/cmsis-*"), *suites.glob("kernel-faults/tflm-cmsis-*")]
    assert len(folders) == 22
    for folder in folders:
        findings = assay.audit(folder / "model.tflite", arithmetic="cmsis-nn").findings
        messages = [each.message for each in findings if each.kind == "device-fault"]
        assert bool(messages) == ("long-row" not in folder.name), folder.name
        assert all(
            "CMSIS-NN" in each and "cores" in each and "To avoid" in each for each in messages
        )
        assert not of_kind(assay.audit(folder / "model.tflite"), "device-fault"), folder.name


def test_mlperf_tinys_models_meet_no_fault(suites):
    # The float one has int8 weights, which TFLite Micro refuses.
    files = [
        each for each in suites.glob("models/mlperf-tiny/*.tflite") if "float32" not in each.name
    ]
    assert len(files) == 8
    for file in files:
        assert assay.audit(file, arithmetic="cmsis-nn").findings == [], file.name


@pytest.mark.parametrize("name", ["overflow/model", "other/conv_overflow"])
def test_an_overflow_comes_with_its_input(cli, suites, tmp_path, name):
    model = suites / f"as-saved/{name}.tflite"
    done = cli("audit", model, "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, of_kind(report, "overflow")) == (1, [0])
    assert report["layers"][0]["sum_bits"] > report["layers"][0]["available_bits"] == 32
    (file,) = report["findings"][-1]["files"]
    assert cli("run", model, "-i", tmp_path / file, "--strict").returncode == 1
    for format in ("tosa", "cmsis"):
        refused = cli(
            "export", model, "-i", tmp_path / file, "--format", format, "-o", tmp_path / "v"
        )
        assert refused.returncode != 0
        assert not (tmp_path / "v").exists()


def test_generated_layers_overflow_on_the_input_that_is_given_for_them():
    shown = set()
    kinds = {"tflite": ["SUM", "ADD", "SVDF"], "tosa": ["ADD", "REDUCE_SUM", "RESCALE"]}
    for format, operators in kinds.items():
        for case in assay.generate(format, operators, 60, max_case_bytes=2000):
            model = assay.load(case.model, strict=True)
            for finding in assay.audit(case.model).findings:
                if len(finding.get("inputs", [])) == len(model.inputs):
                    with pytest.raises(assay.UnpredictableError):
                        model.run(*finding.inputs)
                    shown.add((format, case.operator))
    assert shown >= {
        ("tflite", "ADD"),
        ("tosa", "ADD"),
        ("tosa", "REDUCE_SUM"),
        ("tosa", "RESCALE"),
    }


def test_the_state_of_an_svdf_is_part_of_that_input(suites):
    report = assay.audit(suites / "models/tflite-micro/keyword_scrambled.tflite")
    assert [(each.op, len(each.inputs)) for each in report.findings] == 7 * [("SVDF", 2)]


def test_saturation_and_range_are_those_of_the_tensors():
    model, images = assay.load(TFLITE), np.stack([np.load(IMAGE), ~np.load(IMAGE)])
    spoiled = with_scale(TFLITE.read_bytes(), model.tensors[1], 1 / 8)
    assert not of_kind(assay.audit(TFLITE, images[:1]), "saturation")
    report = assay.audit(spoiled, images)
    assert 1 in of_kind(report, "saturation")
    model = assay.load(spoiled)
    values = np.stack([model.run(x, outputs=[model.tensors[1]])[0] for x in images]).astype(int)
    assert report.layers[1].saturated == pytest.approx((values == 127).mean())
    assert report.layers[1].range_used == (np.ptp(values) + 1) / 256


@pytest.mark.parametrize("name", PAIRS)
def test_against_the_float_original(suites, name):
    files = [suites / f"models/mlperf-tiny/{each}.tflite" for each in (name, PAIRS[name])]
    model, original = map(assay.load, files)
    data = smooth_samples(model.inputs[0])
    report = assay.audit(files[0], data, files[1])
    assert report.unmatched == report.unmatched_float == []
    assert [layer.float_layer for layer in report.layers] == list(range(len(model.tensors)))

    reals = model.inputs[0].dequantize(data)
    same = [
        model.run(x)[0].argmax() == original.run(y)[0].argmax()
        for x, y in zip(data, reals, strict=True)
    ]
    assert report.agreement == pytest.approx(np.mean(same))
    ours = model.tensors[4].dequantize(
        np.stack([model.run(x, outputs=[model.tensors[4]])[0] for x in data])
    )
    theirs = np.stack([original.run(x, outputs=[original.tensors[4]])[0] for x in reals])
    ratio = np.square(theirs, dtype=float).sum() / np.square(ours - theirs, dtype=float).sum()
    assert report.layers[4].snr_db == pytest.approx(10 * np.log10(ratio), abs=0.01)

    for layer, factor in itertools.product((1, 4, 5), (1 / 8, 16)):
        spoiled = with_scale(files[0].read_bytes(), model.tensors[layer], factor)
        report = assay.audit(spoiled, reals, original)
        assert report.worst_layers[0] == of_kind(report, "inaccurate")[0] == layer


def test_layers_without_a_match_are_named(suites):
    tiny = suites / "models/mlperf-tiny"
    model = assay.load(tiny / "pretrainedResnet_large_int8.tflite")
    report = assay.audit(
        model, smooth_samples(model.inputs[0], 1), tiny / "pretrainedResnet.tflite"
    )
    assert {0, 1, 14} <= {layer.index for layer in report.unmatched}
    assert "No float layer matches 0 (CONV_2D)" in str(report)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--float", TFLITE], "needs data"),
        (["images.npy", "--float", TFLITE], "no float input"),
        (["missing.npy"], "missing.npy"),
        (["reals.npy"], "--quantize"),
    ],
)
def test_mistakes(cli, tmp_path, flags, message):
    np.save(tmp_path / "images.npy", [np.load(IMAGE)])
    np.save(tmp_path / "reals.npy", [np.load(IMAGE) / 300])
    done = cli("audit", TFLITE, *flags, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert message in done.stderr


def test_the_page_has_plots_and_keeps_names_as_text(cli, tmp_path):
    model = tmp_path / "<script>&.tflite"
    model.write_bytes(TFLITE.read_bytes())
    np.save(tmp_path / "images.npy", [np.load(IMAGE)])
    assert (
        cli("audit", model, tmp_path / "images.npy", "--html", tmp_path / "a.html").returncode == 0
    )
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed((tmp_path / "a.html").read_text())
    assert "script" not in tags
    assert tags.count("svg") >= 5
    assert tags.count("tr") == 1 + len(assay.load(TFLITE).tensors)


def test_diff_tells_a_forgetful_lstm_from_a_faulty_device(cli, suites, tmp_path):
    file = suites / "models/tflite-micro/dtln_noise_suppression.tflite"
    model = assay.load(file)
    steps = np.random.default_rng(0).integers(-128, 128, (3, 1, 1, 257), np.int8)
    np.save(tmp_path / "steps.npy", steps)
    # Such a device gives what a first run does.
    (tmp_path / "dumps").mkdir()
    for tensor, values in zip(
        model.tensors, model.run(steps[2], outputs=model.tensors), strict=True
    ):
        np.save(tmp_path / f"dumps/{tensor.index}.npy", values)
    flags = ["diff", file, "-i", "steps.npy", "--steps", 3, "--against", "dumps", "--json"]
    assert json.loads(cli(*flags, cwd=tmp_path).stdout)["matches"] == ["cmsis-nn"]
    assert cli(*flags, "--arithmetic", "cmsis-nn", cwd=tmp_path).returncode == 0
