"""Writes the networks of architectures.py as quantized .tflite files, with TensorFlow's converter.

python benchmarks/families/convert.py FOLDER NAME...

A name is an architecture and a quantization, as in `bert_int8`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import architectures
import numpy as np
import tensorflow as tf

INPUTS = {
    "ssd_lite": tf.TensorSpec([1, 300, 300, 3]),
    "early_layers": tf.TensorSpec([1, None, 224, 3]),
    "efficientdet": tf.TensorSpec([1, 320, 320, 3]),
    "yolo": tf.TensorSpec([1, 256, 256, 3]),
    "mobilenet_v3": tf.TensorSpec([1, 224, 224, 3]),
    "efficientnet": tf.TensorSpec([1, 224, 224, 3]),
    "bert": tf.TensorSpec([1, 128], tf.int32),
    "torch_vit": tf.TensorSpec([1, 3, 224, 224]),
    "torch_shufflenet": tf.TensorSpec([1, 3, 224, 224]),
    "unet": tf.TensorSpec([1, 128, 128, 3]),
    "audio_gru": tf.TensorSpec([1, 49, 40]),
}
OPERATORS = {
    "int8": tf.lite.OpsSet.TFLITE_BUILTINS_INT8,
    "int16": tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
}


def convert(architecture: str, quantization: str) -> bytes:
    """`quantization` is the type of the activations, or "dynamic" if they stay floats."""
    port = INPUTS[architecture]
    module = tf.Module()
    module.run = tf.function(getattr(architectures, architecture), [port], autograph=False)
    with TemporaryDirectory() as folder:
        tf.saved_model.save(module, folder, module.run)
        return quantize(tf.lite.TFLiteConverter.from_saved_model(folder), port, quantization)


def quantize(converter: Any, port: Any, quantization: str) -> bytes:
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.allow_custom_ops = True
    if quantization != "dynamic":
        random = np.random.default_rng(0)
        lowest, highest = (-1, 1) if port.dtype.is_floating else (0, 1000)
        samples = random.uniform(lowest, highest, (2, 1, *(size or 32 for size in port.shape)))
        converter.representative_dataset = lambda: map(list, samples.astype(port.dtype.name))
        converter.target_spec.supported_ops = [OPERATORS[quantization]]
        converter.inference_input_type = converter.inference_output_type = tf.as_dtype(quantization)
    return bytes(converter.convert())


if __name__ == "__main__":
    for name in sys.argv[2:]:
        architecture, _, quantization = name.rpartition("_")
        (Path(sys.argv[1]) / f"{name}.tflite").write_bytes(convert(architecture, quantization))
