"""Networks in the shape of well-known ones. Each is a function of one input tensor."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import tensorflow as tf
from blocks import Layers, Tensor, hard_sigmoid, hard_swish, swish, upsample

# A stage has a window, an expansion, channels, a number of blocks and the first one's stride.
Stages = Sequence[tuple[int, int, int, int, int]]
MOBILENET_V2: Stages = [
    *[(3, 1, 16, 1, 1), (3, 6, 24, 2, 2), (3, 6, 32, 3, 2), (3, 6, 64, 4, 2)],
    *[(3, 6, 96, 3, 1), (3, 6, 160, 3, 2), (3, 6, 320, 1, 1)],
]
EFFICIENTNET: Stages = [
    *[(3, 1, 16, 1, 1), (3, 6, 24, 2, 2), (5, 6, 40, 2, 2), (3, 6, 80, 3, 2)],
    *[(5, 6, 112, 3, 1), (5, 6, 192, 4, 2), (3, 6, 320, 1, 1)],
]
CLASSES = 90


def backbone(layers: Layers, x: Tensor, stages: Stages, excited: bool = False) -> list[Tensor]:
    """The output of each stage."""
    activation = swish if excited else tf.nn.relu6
    x = activation(layers.conv(x, 32, 3, 2))
    outputs = []
    for size, expansion, channels, blocks, stride in stages:
        for block in range(blocks):
            shape = (size, expansion * x.shape[-1], channels, 1 if block else stride)
            excite = partial(layers.squeeze_and_excite, channels=x.shape[-1] // 4, gate=tf.sigmoid)
            x = layers.bottleneck(x, shape, activation, *([excite] if excited else []))
        outputs.append(x)
    return outputs


def detections(layers: Layers, features: Sequence[Tensor], anchors_at_pixel: int) -> Tensor:
    """The heads of a single-shot detector, and TFLite's operator that decodes and suppresses."""

    def head(width: int) -> Tensor:
        levels = (layers.separable(x, anchors_at_pixel * width) for x in features)
        return tf.concat([tf.reshape(x, [1, -1, width]) for x in levels], 1)

    options = {
        **{"max_detections": "i: 10", "max_classes_per_detection": "i: 1"},
        **{"use_regular_nms": "b: false", "num_classes": f"i: {CLASSES}"},
        **{"nms_score_threshold": "f: 1e-8", "nms_iou_threshold": "f: 0.6"},
        **{"y_scale": "f: 10", "x_scale": "f: 10", "h_scale": "f: 5", "w_scale": "f: 5"},
    }
    attributes = (f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in options.items())
    signature = " ".join(['name: "TFLite_Detection_PostProcess"', *attributes])
    # The converter replaces the body.
    postprocess = tf.function(
        lambda *_: [tf.constant(0.0) for _ in range(4)], experimental_implements=signature
    )
    boxes, scores = head(4), tf.sigmoid(head(CLASSES + 1) - 3)
    anchors = layers.random.uniform(0.1, 0.9, boxes.shape[1:]).astype(np.float32)
    return postprocess(boxes, scores, tf.constant(anchors))


def ssd_lite(x: Tensor) -> Tensor:
    layers = Layers()
    stages = backbone(layers, x, MOBILENET_V2)
    features = [stages[4], tf.nn.relu6(layers.conv(stages[6], 1280))]
    for channels in (512, 256, 256, 128):
        narrow = tf.nn.relu6(layers.conv(features[-1], channels // 2))
        features.append(tf.nn.relu6(layers.separable(narrow, channels, 2)))
    return detections(layers, features, 4)


def early_layers(x: Tensor) -> Tensor:
    """Those of MobileNetV2, which have its largest tensors."""
    return backbone(Layers(), x, MOBILENET_V2[:2])[-1]


def efficientdet(x: Tensor) -> Tensor:
    layers = Layers()
    down = partial(tf.nn.max_pool2d, ksize=3, strides=2, padding="SAME")
    levels = [layers.conv(x, 64) for x in backbone(layers, x, EFFICIENTNET)[2::2]]
    for _ in range(2):
        levels.append(down(levels[-1]))
    for _ in range(3):
        for i in reversed(range(4)):
            coarse = upsample(levels[i + 1], levels[i].shape[1:3])
            levels[i] = layers.separable(tf.nn.relu6(levels[i] + coarse), 64)
        for i in range(1, 5):
            levels[i] = layers.separable(tf.nn.relu6(levels[i] + down(levels[i - 1])), 64)
    return detections(layers, levels, 9)


def yolo(x: Tensor) -> Tensor:
    layers = Layers(explicit_padding=True)

    def conv(x: Tensor, channels: int, size: int = 1, stride: int = 1) -> Tensor:
        return swish(layers.conv(x, channels, size, stride))

    def split_block(x: Tensor, channels: int) -> Tensor:
        kept, y = tf.split(conv(x, channels), 2, -1)
        z = y + conv(conv(y, channels // 2, 3), channels // 2, 3)
        return conv(tf.concat([kept, y, z], -1), channels)

    levels = [conv(x, 16, 3, 2)]
    for channels in (32, 64, 128, 256):
        levels.append(split_block(conv(levels[-1], channels, 3, 2), channels))
    pyramid = [conv(levels[4], 128)]
    for _ in range(3):
        pyramid.append(tf.nn.max_pool2d(pyramid[-1], 5, 1, "SAME"))
    levels[4] = conv(tf.concat(pyramid, -1), 256)
    for i in (3, 2):
        both = tf.concat([upsample(levels[i + 1], levels[i].shape[1:3]), levels[i]], -1)
        levels[i] = split_block(both, levels[i].shape[-1])
    heads = (tf.transpose(layers.conv(conv(x, 64, 3), 144), [0, 3, 1, 2]) for x in levels[2:])
    bins, scores = tf.split(tf.concat([tf.reshape(x, [1, 144, -1]) for x in heads], 2), [64, 80], 1)
    shares = tf.nn.softmax(tf.transpose(tf.reshape(bins, [1, 4, 16, -1]), [0, 1, 3, 2]))
    edges = tf.nn.conv2d(shares, np.linspace(0, 1, 16, dtype="f").reshape(1, 1, 16, 1), 1, "VALID")
    return tf.concat([tf.reshape(edges, [1, 4, -1]), tf.sigmoid(scores)], 1)


def mobilenet_v3(x: Tensor) -> Tensor:
    layers = Layers()

    def excite(x: Tensor) -> Tensor:
        return layers.squeeze_and_excite(x, -(-x.shape[-1] // 32) * 8, hard_sigmoid)

    x = layers.bottleneck(hard_swish(layers.conv(x, 16, 3, 2)), (3, 16, 16, 2), tf.nn.relu, excite)
    for shape in [(3, 72, 24, 2), (3, 88, 24, 1)]:
        x = layers.bottleneck(x, shape, tf.nn.relu)
    late = [(96, 40, 2), (240, 40, 1), (240, 40, 1), (120, 48, 1), (144, 48, 1), (288, 96, 2)]
    for inner, channels, stride in [*late, (576, 96, 1), (576, 96, 1)]:
        x = layers.bottleneck(x, (5, inner, channels, stride), hard_swish, excite)
    x = tf.reduce_mean(hard_swish(layers.conv(x, 576)), [1, 2])
    return layers.classifier(hard_swish(layers.dense(x, 1024)))


def efficientnet(x: Tensor) -> Tensor:
    layers = Layers()
    x = backbone(layers, x, EFFICIENTNET, excited=True)[-1]
    return layers.classifier(tf.reduce_mean(swish(layers.conv(x, 1280)), [1, 2]))


def bert(tokens: Tensor) -> Tensor:
    layers = Layers()
    x = tf.gather(layers.weights([1000, 256], 1), tokens)
    x = layers.layer_norm(x + layers.weights(x.shape, 0.3))
    for _ in range(2):
        x = layers.layer_norm(x + layers.attention(x, 4))
        x = layers.layer_norm(x + layers.feed_forward(x))
    return tf.tanh(layers.dense(x[:, 0], 256))


def torch_vit(x: Tensor) -> Tensor:
    layers = Layers()
    patches = tf.reshape(layers.conv(tf.transpose(x, [0, 2, 3, 1]), 192, 16, 16), [1, -1, 192])
    x = tf.concat([layers.weights([1, 1, 192], 1), patches], 1)
    x += layers.weights(x.shape, 0.3)
    for _ in range(3):
        x += layers.attention(layers.torch_layer_norm(x), 3)
        x += layers.feed_forward(layers.torch_layer_norm(x))
    return layers.dense(layers.torch_layer_norm(x)[:, 0], 1000)


def torch_shufflenet(x: Tensor) -> Tensor:
    """Its tensors are NCHW between the convolutions."""
    layers = Layers(explicit_padding=True)
    channels_last = partial(tf.transpose, perm=[0, 2, 3, 1])
    channels_first = partial(tf.transpose, perm=[0, 3, 1, 2])

    def branch(x: Tensor, channels: int, stride: int) -> Tensor:
        x = layers.depthwise(tf.nn.relu(layers.conv(channels_last(x), channels)), 3, stride)
        return channels_first(tf.nn.relu(layers.conv(x, channels)))

    def shuffle(halves: Sequence[Tensor]) -> Tensor:
        x = tf.concat(halves, 1)
        pairs = tf.transpose(tf.reshape(x, [1, 2, -1, *x.shape[2:]]), [0, 2, 1, 3, 4])
        return tf.reshape(pairs, x.shape)

    x, padding = layers.padded(tf.nn.relu(layers.conv(channels_last(x), 24, 3, 2)), 3)
    x = channels_first(tf.nn.max_pool2d(x, 3, 2, padding))
    for channels, blocks in [(58, 3), (116, 7), (232, 3)]:
        x = shuffle([branch(x, channels, 2), branch(x, channels, 2)])
        for _ in range(blocks):
            x = shuffle([x[:, :channels], branch(x[:, channels:], channels, 1)])
    x = tf.nn.relu(layers.conv(channels_last(x), 1024))
    return layers.classifier(tf.reduce_mean(x, [1, 2]))


def unet(x: Tensor) -> Tensor:
    layers = Layers()
    skips = []
    for channels in (16, 32, 64):
        skips.append(tf.nn.leaky_relu(layers.conv(x, channels, 3)))
        x = tf.nn.avg_pool2d(skips[-1], 2, 2, "VALID")
    for skip in reversed(skips[1:]):
        weights = layers.weights([2, 2, skip.shape[-1], x.shape[-1]], x.shape[-1] ** -0.5)
        x = tf.concat([tf.nn.conv2d_transpose(x, weights, skip.shape, 2), skip], -1)
        x = tf.nn.leaky_relu(layers.conv(x, skip.shape[-1], 3))
    return tf.nn.softmax(tf.image.resize(layers.conv(x, 4), skips[0].shape[1:3]))


def audio_gru(frames: Tensor) -> Tensor:
    """A convolution over time, and a GRU that is unrolled."""
    layers = Layers()
    x = tf.nn.relu(tf.nn.conv1d(frames, layers.weights([5, 40, 64], 0.1), 2, "VALID"))
    recurrent, bias = layers.weights([96, 288], 0.1), layers.weights([288], 0.1)
    state = tf.tanh(layers.dense(x[:, 0], 96))
    for weighed in tf.unstack(layers.dense(x, 288), axis=1):
        new, old = tf.split(weighed, 3, 1), tf.split(state @ recurrent + bias, 3, 1)
        update, reset = tf.sigmoid(new[0] + old[0]), tf.sigmoid(new[1] + old[1])
        state = update * state + (1 - update) * tf.tanh(new[2] + reset * old[2])
    return tf.nn.softmax(layers.dense(state, 12))
