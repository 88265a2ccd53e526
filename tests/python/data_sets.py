"""Scores whose accuracy is known, for a model that passes them on."""

import numpy as np


def scores_and_labels(count=200, classes=8):
    """With so few values, most samples have ties."""
    rng = np.random.default_rng(0)
    return rng.integers(-2, 3, (count, classes), np.int8), rng.integers(0, classes, count)


def top1_and_top5(scores, labels):
    best_five = np.argsort(-scores.astype(float), axis=1, kind="stable")[:, :5]
    return np.mean(scores.argmax(1) == labels), np.mean((best_five == labels[:, None]).any(1))
