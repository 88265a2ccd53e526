"""TOSA networks against Arm's reference model and IREE, on one thread each.

python benchmarks/arm_model.py
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import (
    TOSA_TOOLS,
    best_times,
    enter_environment,
    print_machine,
    print_summary,
    print_table,
    suite,
)
from iree_peer import IREE, iree_run, output_bytes

# A name, a file and its inputs.
Graph = tuple[str, bytes, Sequence[Any]]
Times = Mapping[str, float]


def suite_graph(folder: Path) -> Graph:
    import numpy as np

    files = json.loads((folder / "desc.json").read_text())["ifm_file"]
    inputs = [np.load(folder / name) for name in files]
    return folder.name, (folder / "model.tosa").read_bytes(), inputs


@contextmanager
def silenced() -> Iterator[None]:
    """Arm's model prints warnings on every run, which would bury the table."""
    sys.stdout.flush()
    with open(os.devnull, "w") as nowhere, open(os.dup(1), "w") as kept:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 1)


@silenced()
def compare(graph: bytes, inputs: Sequence[Any], with_iree: bool) -> tuple[Times, dict[str, bool]]:
    """The times, and whether each peer gives our bits. Arm's model cannot run without loading."""
    from tosa_tools import tosa_reference_model as arm

    import assay
    from assay import tosa_reference_model as stand_in

    plain, strict = assay.load(graph), assay.load(graph, strict=True)
    typed = [x.view(port.dtype) for x, port in zip(inputs, plain.inputs, strict=True)]
    ours = [x.tobytes() for x in stand_in.run(graph, inputs)[0]]
    same = {"arm": ours == [x.tobytes() for x in arm.run(graph, inputs)[0]]}
    contenders: dict[str, Callable[[], object]] = {
        "arm": lambda: arm.run(graph, inputs),
        "stand-in": lambda: stand_in.run(graph, inputs),
        "run": lambda: plain.run(*typed),
        "strict": lambda: strict.run(*typed),
    }
    if with_iree and (iree := iree_run(graph, typed)):
        contenders["iree"] = iree
        same["iree"] = ours == output_bytes(iree())
    return best_times(contenders, rounds=4, turn_seconds=0.15), same


def print_comparison(graphs: Iterable[Graph], with_iree: bool = False) -> list[Times]:
    """Returns the times of each network."""
    results: list[Times] = []

    def row(network: str, graph: bytes, inputs: Sequence[Any]) -> list[str]:
        t, same = compare(graph, inputs, with_iree)
        results.append(t)
        ours = (f"{t[who] * 1e3:.3f} ({t['arm'] / t[who]:.1f}x)" for who in ("stand-in", "run"))
        cost = f"{t['strict'] / t['run'] - 1:+.0%}"
        cells = [network, f"{t['arm'] * 1e3:,.2f}", *ours, cost, "yes" if same["arm"] else "no"]
        if "iree" in t:
            other_bits = "" if same["iree"] else ", other bits"
            cells.append(f"{t['iree'] * 1e3:,.3f} ({t['iree'] / t['run']:.1f}x{other_bits})")
        elif with_iree:
            cells.append("does not compile")
        return cells

    header = ["Network", "Arm's load and run, ms", "Our load and run, ms", "Our run alone, ms"]
    header += ["Cost of strict", "Same bits", *["IREE's run, ms (over ours)"] * with_iree]
    print_table(header, (row(*graph) for graph in graphs))
    print_summary("Loading and running", [t["arm"] / t["stand-in"] for t in results])
    print_summary("Our run alone", [t["arm"] / t["run"] for t in results])
    print_summary("A strict run over a plain one", [t["strict"] / t["run"] for t in results])
    if with_iree:
        print_summary(
            "IREE's run over ours", [t["iree"] / t["run"] for t in results if "iree" in t]
        )
    return results


def suite_tables() -> None:
    results: list[Times] = []
    for kind in ("int", "float"):
        models = sorted((suite("tosa-networks") / kind).glob("*/model.tosa"))
        results += print_comparison(
            (suite_graph(model.parent) for model in models), with_iree=kind == "int"
        )
    print_summary("Loading and running, all networks", [t["arm"] / t["stand-in"] for t in results])


if __name__ == "__main__":
    enter_environment(TOSA_TOOLS, *IREE)
    print_machine()
    suite_tables()
