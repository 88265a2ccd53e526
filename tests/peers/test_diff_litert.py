"""`assay diff` with LiteRT as the device, whose tensors are saved raw, by index."""

import json

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema


def dump_tensors(file, image, folder):
    interpreter = litert.Interpreter(
        model_content=file,
        experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image)
    interpreter.invoke()
    folder.mkdir()
    for op in schema.ModelT.InitFromPackedBuf(file).subgraphs[0].operators:
        for index in op.outputs:
            interpreter.get_tensor(index).tofile(folder / f"{index}.bin")


def with_damaged_biases(file, layers):
    model, damaged = schema.ModelT.InitFromPackedBuf(file), bytearray(file)
    graph = model.subgraphs[0]
    for layer in layers:
        bias = model.buffers[graph.tensors[graph.operators[layer].inputs[2]].buffer].data.tobytes()
        assert file.count(bias) == 1
        start = file.index(bias)
        damaged[start : start + len(bias)] = (np.frombuffer(bias, np.int32) + 500).tobytes()
    return bytes(damaged)


@pytest.fixture
def diff(cli, suites, tmp_path):
    def run(network, faults, *flags):
        case = suites / "tflite-goldens" / network
        image, model = np.load(case / "input_0.npy")[0], case / "model.tflite"
        np.save(tmp_path / "image.npy", image)
        dump_tensors(with_damaged_biases(model.read_bytes(), faults), image, tmp_path / "dumps")
        inputs = ("-i", tmp_path / "image.npy", "--against", tmp_path / "dumps")
        return json.loads(cli("diff", model, *inputs, "--json", *flags).stdout)

    return run


@pytest.mark.parametrize(
    "network", ["pretrainedResnet_quant", "vww_96_int8", "mobilenet_v1_0.5_160_quant"]
)
def test_only_the_damaged_layers_are_wrong(diff, network):
    result = diff(network, [2, 5], "--arithmetic", "litert")
    layers = {entry["layer"]: entry["status"] for entry in result["layers"]}
    assert result["first"]["layer"] == 2
    assert [layer for layer, status in layers.items() if status == "wrong"] == [2, 5]
    assert layers[4] == layers[6] == "inherited"
    assert result["matches"] == []


def test_litert_is_recognized(diff):
    assert diff("ad01_int8", [])["matches"][0] == "litert"
