"""A model on a whole data set."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from tqdm import tqdm

from . import _assay
from ._errors import InputError
from ._images import ImageFolder
from ._samples import Outputs, Preprocess, naming, rows_of, run_each
from ._workers import Dispatcher


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` found.

    outputs: for each of the model's outputs, those of all samples along a new first axis.
    accuracy: the share of samples, from 0 to 1, whose label is the first maximum of the first
        output. None without labels.
    top5: the share whose label is among the five highest scores. Of equal ones the first is higher.
    class_accuracy: the same as `accuracy` for each class that is among the labels.
    confusions: (label, predicted class, number of samples) for the mistakes, most frequent first.
    """

    outputs: Outputs
    accuracy: float | None
    top5: float | None
    class_accuracy: dict[int, float] = field(default_factory=dict)
    confusions: list[tuple[int, int, int]] = field(default_factory=list)

    def __repr__(self) -> str:
        outputs = ", ".join(f"{array.dtype} {array.shape}" for array in self.outputs)
        return f"Evaluation(accuracy={self.accuracy}, top5={self.top5}, outputs=[{outputs}])"


def evaluate(
    model: _assay.Model,
    samples: Any,
    labels: Any = None,
    executor: Executor | None = None,
    preprocess: Preprocess | None = None,
    *,
    progress: bool | None = None,
    classes: str | os.PathLike[str] | Sequence[str] | None = None,
) -> Evaluation:
    """Runs each sample from the model's first state. An error names the first sample that fails.

    samples: an array whose first axis counts samples, or any iterable. For several inputs, a sample
        is a tuple or a dict by name; or `samples` is a tuple or dict of one array for each. An
        `image_folder` brings its own labels and preprocessing.
    labels: a class for each sample, or the path of a file of them, as `assay eval` takes it.
    classes: the names of the classes, or a file of them, if the labels are names.
    executor: where the samples run. By default, one after another on this thread.
    preprocess: turns a sample into the model's inputs, on the worker.
    progress: whether to show a bar on stderr. By default, if that is a terminal.
    """
    if not isinstance(model, _assay.Model):
        raise InputError(f"the model must come from assay.load, but is a {type(model).__name__}")
    if isinstance(samples, ImageFolder):
        labels = samples.labels if labels is None else labels
        if preprocess is None:
            samples, preprocess = samples.paths, samples.prepare
    rows, count = rows_of(samples, len(model.inputs))
    tally = _Tally(model, None if labels is None else _class_numbers(labels, classes))
    if count is not None:
        tally.check_count(count)
    if executor is None:
        results = run_each(model, rows, preprocess)
    else:
        results = Dispatcher(executor, model, preprocess).run(rows)
    total = count if tally.labels is None else len(tally.labels)
    hidden = None if progress is None else not progress
    with closing(results), tqdm(total=total, unit=" samples", disable=hidden, leave=False) as bar:
        for outputs in results:
            tally.add(outputs)
            bar.update()
    return tally.finish()


def _class_numbers(labels: Any, classes: Any) -> list[int]:
    if isinstance(classes, str | os.PathLike):
        classes = _assay.read_class_names(os.fsencode(classes))
    names = [] if classes is None else [str(name) for name in classes]
    if isinstance(labels, str | os.PathLike):
        return _assay.read_labels(os.fsencode(labels), names)
    if isinstance(labels, Iterable) and not hasattr(labels, "shape"):
        labels = list(labels)
    if names and len(labels) > 0 and all(isinstance(label, str) for label in labels):
        numbers = {name: number for number, name in enumerate(names)}
        if strangers := [label for label in labels if label not in numbers]:
            raise InputError(f"labels: no class is named {str(strangers[0])!r}")
        return [numbers[label] for label in labels]
    try:
        return _assay.labels_of(labels)
    except InputError as error:
        raise InputError(f"labels: {error}") from None


class _Tally:
    """Gathers the samples' outputs in order, and holds them against their labels."""

    def __init__(self, model: _assay.Model, labels: list[int] | None) -> None:
        self.labels = labels
        self._count = 0
        self._columns: list[Outputs] = [[] for _ in model.outputs]
        self._hits = _assay.Hits()
        self._ports = model.outputs

    def check_count(self, count: int) -> None:
        if count == 0:
            raise InputError("there are no samples")
        if self.labels is not None and len(self.labels) != count:
            raise InputError(f"there are {len(self.labels)} labels for {count} samples")

    def add(self, outputs: Outputs) -> None:
        with naming(self._count):
            for column, output in zip(self._columns, outputs, strict=True):
                if column and output.shape != column[0].shape:
                    raise InputError(
                        f"an output's shape is {output.shape}, but was {column[0].shape} before, "
                        "so the outputs cannot be stacked"
                    )
                column.append(output)
            if self.labels is not None:
                if self._count == len(self.labels):
                    raise InputError(f"there are only {len(self.labels)} labels")
                self._hits.add(outputs[0], self._ports[0], self.labels[self._count])
        self._count += 1

    def finish(self) -> Evaluation:
        self.check_count(self._count)
        outputs = [np.stack(column) for column in self._columns]
        if self.labels is None:
            return Evaluation(outputs, None, None)
        verdicts, sizes = self._hits.verdicts, sorted(Counter(self.labels).items())
        mistakes = [(*pair, count) for pair, count in verdicts.items() if pair[0] != pair[1] >= 0]
        return Evaluation(
            outputs,
            self._hits.top1 / self._count,
            self._hits.top5 / self._count,
            {label: verdicts.get((label, label), 0) / size for label, size in sizes},
            sorted(mistakes, key=lambda mistake: -mistake[2]),
        )
