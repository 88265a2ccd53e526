"""Makes shapes.tflite, an int8 network that tells the four shapes of drawings.py apart.

It needs TensorFlow:

    python examples/make_tflite.py
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
from drawings import CLASSES, SIZE, draw


def main() -> None:
    tf.keras.utils.set_random_seed(0)
    labels = np.arange(2000) % len(CLASSES)
    images = np.concatenate([draw(label) for label in labels]).astype(np.float32) / 128
    layers = tf.keras.layers
    network = tf.keras.Sequential(
        [
            layers.Input((SIZE, SIZE, 1), name="image"),
            layers.Conv2D(8, 3, strides=2, padding="same", activation="relu"),
            layers.DepthwiseConv2D(3, strides=2, padding="same", activation="relu"),
            layers.Conv2D(16, 3, strides=2, padding="same", activation="relu"),
            layers.Conv2D(len(CLASSES), 4),
        ]
    )
    network.compile("adam", tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    network.fit(images, labels.reshape(-1, 1, 1), epochs=20, verbose=0)

    # With both ends of the range among the samples, the input's integers are the drawing's own.
    images[0, 0, :2, 0] = -1, 127 / 128
    converter = tf.lite.TFLiteConverter.from_keras_model(network)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[None]] for image in images[:200])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    (Path(__file__).parent / "shapes.tflite").write_bytes(converter.convert())


if __name__ == "__main__":
    main()
