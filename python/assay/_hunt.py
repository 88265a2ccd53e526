"""Generated cases on the user's own function."""

import json
import os
import warnings
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray
from tqdm import tqdm

from . import _assay
from ._errors import InputError
from ._generate import Case, Names, Path, case_options, whole_number
from ._trials import Children, Implementation, Remote


@dataclass(frozen=True, eq=False)
class Finding:
    """A failure, shrunk to the simplest case that still fails in the same way.

    kind: "wrong" outputs; "refused" with an exception; a "crash"; a "timeout"; or an "overrun",
        if the function has changed its inputs.
    summary: one line that says what is special about the case.
    case, actual: the shrunk case, and the outputs that the function gave for it, if any.
    detail: the first wrong value, or the exception's traceback.
    count: how many cases of its operator failed with the same symptom.
    folder: where it is saved, if the hunt has an `output`.
    """

    kind: str
    summary: str
    case: Case = field(repr=False)
    actual: list[NDArray[Any]] | None = field(repr=False)
    detail: str = field(repr=False)
    count: int = field(repr=False)
    folder: str | None = field(repr=False)


class Findings(list[Finding]):
    """A list, whose `report` has what `assay hunt --json` prints, such as the coverage."""

    report: dict[str, Any]


def hunt(
    run: Implementation,
    format: str | None = None,
    operators: Names = None,
    count: int | None = None,
    seed: int = 0,
    *,
    types: Names = None,
    layers: int = 1,
    like: Path | bytes | None = None,
    steps: int | None = None,
    max_case_bytes: int | None = None,
    invalid: bool = False,
    arithmetic: str = "tflm",
    seconds: float | None = None,
    tolerance: int = 0,
    timeout: float | None = None,
    executor: Executor | None = None,
    output: Path | None = None,
    replay: Path | None = None,
    progress: bool | None = None,
) -> Findings:
    """Calls `run(model, inputs)` on the cases of `generate`, and shrinks those that it gets wrong.

    run: takes a model's bytes and a list of arrays, and returns the list of outputs. It is called
        in child processes. It refuses a case by raising an exception, as it must an invalid one.
    count, seconds: when to stop trying cases. Without either, after 1000. Ctrl-C stops early, and
        still returns the findings so far.
    tolerance: the steps by which an integer may be off. Floats are judged as by `assay test`.
    timeout: the seconds for one case. By default they follow from how long the others take.
    executor: where the cases run. By default, in a child for each core.
    output: a folder that gets one for each finding.
    replay: such a finding's folder. Only its case is then run.
    progress: whether to show a bar on stderr. By default, if that is a terminal.
    """
    if not callable(run):
        raise InputError(f"run must be a function, but is a {type(run).__name__}")
    cases = case_options(
        format, operators, types, layers, like, seed, steps, max_case_bytes, invalid, arithmetic
    )
    workers = Children(run, os.cpu_count() or 1) if executor is None else Remote(run, executor)
    hidden = None if progress is None else not progress
    with closing(workers), tqdm(unit=" cases", disable=hidden, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        text, arrays = _assay.hunt(
            workers,
            getattr(run, "__name__", "run").replace("<lambda>", "run"),
            cases,
            None if count is None else whole_number("count", count),
            seconds,
            whole_number("tolerance", tolerance),
            timeout,
            os.fsencode(output or ""),
            os.fsencode(replay or ""),
            show,
        )
    findings = Findings()
    findings.report = report = json.loads(text)
    for entry, (case, actual) in zip(report["findings"], arrays, strict=True):
        facts = entry["detail"], entry["count"], entry["folder"] or None
        findings.append(
            Finding(entry["kind"], entry["summary"], Case(*case), actual or None, *facts)
        )
    if report["interrupted"]:
        warnings.warn(f"the hunt was interrupted after {report['cases']} cases", stacklevel=2)
    return findings
