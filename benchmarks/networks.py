"""Whole networks against LiteRT's XNNPACK, OpenVINO and Arm's TOSA model: time, errors and memory.

python benchmarks/networks.py [--avx2] [--chart docs/speed.svg] [--table NAME]...
"""

import argparse
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

import arm_model
from harness import (
    LITERT,
    TOSA_TOOLS,
    allow_only_avx2,
    best_times,
    compile_source,
    enter_environment,
    print_machine,
    print_summary,
    print_table,
)
from iree_peer import IREE
from network_families import as_tosa, generated_network, path_of, random_input, write_models
from network_memory import arena_and_scratch, peak_bytes
from tflite_peers import (
    Network,
    Runtime,
    assay_runtime,
    golden_network,
    openvino_runtime,
    practice_network,
    xnnpack_runtime,
)

OPENVINO = "openvino==2026.5.1"

MOBILENET = "tf2_mobilenet_v2_1.0_224_ptq"
DEEPLAB = "deeplabv3_mnv2_dm05_pascal_quant"
MOVENET = "movenet_single_pose_lightning_ptq"
SMALL_MOBILENET = "mobilenet_v1_0.5_160_quant"
QUANTIZED = [
    "ad01_int8",
    "kws_ref_model",
    "pretrainedResnet_quant",
    "pretrainedResnet_large_int8",
    "str_ww_ref_model",
    "vww_96_int8",
    MOBILENET,
    SMALL_MOBILENET,
    DEEPLAB,
    MOVENET,
    "dtln_noise_suppression",
    "micro_speech_quantized",
]
THREADED = [MOBILENET, SMALL_MOBILENET, DEEPLAB, MOVENET]
FLOAT = ["pretrainedResnet", "vww_96_float"]
OPEN_BATCH = ["ad01_int8", "kws_ref_model", "pretrainedResnet_quant", "vww_96_int8"]
GENERATED = [
    *["ssd_lite_int8", "efficientdet_int8", "yolo_int8", "mobilenet_v3_int8", "efficientnet_int8"],
    *["bert_int8", "torch_vit_int8", "torch_shufflenet_int8", "unet_int8", "audio_gru_int8"],
]
STREAMING = ["okay_nabu", "keyword_scrambled", "micro_speech_lstm", "trained_lstm_int8"]
INT16 = ["efficientnet_int16", "audio_gru_int16"]
DYNAMIC = ["mobilenet_v3_dynamic", "bert_dynamic", "audio_gru_dynamic"]

Times = Mapping[str, float]


def time_on(network: Network, runtimes: Mapping[str, Runtime]) -> Times:
    x = network.inputs[0]
    return best_times({name: run.bind(x) for name, run in runtimes.items()}, rounds=60)


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.{1 if seconds < 1e-4 else 0}f}"


def multiply_add_limit() -> float | None:
    """In a second, on one core. It is measured only for AVX2, and AVX-512 with VNNI."""
    import assay

    if assay.target() not in ("AVX2", "AVX3_DL"):
        return None
    program = compile_source("multiply_add_limit")
    return float(subprocess.run([program, assay.target()], check=True, capture_output=True).stdout)


def print_race(
    networks: Iterable[Network],
    *,
    openvino: bool = False,
    threads: int = 1,
    floats: bool = False,
    limit: float | None = None,
) -> dict[str, Times]:
    """Assay against XNNPACK, and if asked against `openvino`, which runs on one thread.

    Sums of `floats` have no one right result, so their wrong outputs are not counted.
    """
    runners = ["Assay", "XNNPACK", *(["OpenVINO"] if openvino else [])]
    contests = {"Over XNNPACK": ["XNNPACK"]}
    if openvino:
        contests["Over the faster peer"] = ["XNNPACK", "OpenVINO"]
    results: dict[str, Times] = {}

    def ratio(times: Times, peers: Sequence[str]) -> float:
        return min(times[who] for who in peers if who in times) / times["Assay"]

    def row(network: Network) -> list[str]:
        makers = {"Assay": assay_runtime, "XNNPACK": xnnpack_runtime}
        runtimes = {who: make(network, threads) for who, make in makers.items()}
        if openvino and (runtime := openvino_runtime(network)):
            runtimes["OpenVINO"] = runtime
        shares = {
            who: "" if floats else f" ({network.wrong_share(run):.1%})"
            for who, run in runtimes.items()
        }
        times = results[network.name] = time_on(network, runtimes)
        cells = {who: microseconds(times[who]) + shares[who] for who in runtimes}
        return [
            network.name,
            *(cells.get(who, "does not load") for who in runners),
            *(f"{ratio(times, peers):.2f}x" for peers in contests.values()),
            *([f"{network.multiply_adds() / times['Assay'] / limit:.0%}"] if limit else []),
        ]

    wrong = "" if floats else ", and in brackets the share of outputs that are wrong"
    print(f"Microseconds on {'one thread' if threads == 1 else f'{threads} threads'}{wrong}.\n")
    header = ["Network", *runners, *contests, *(["Of the limit"] if limit else [])]
    print_table(header, map(row, networks))
    for column, peers in contests.items():
        print_summary(column, [ratio(times, peers) for times in results.values()])
    return results


def quantized_table(chart: str | None) -> None:
    limit = multiply_add_limit()
    results = print_race(map(golden_network, QUANTIZED), openvino=True, limit=limit)
    if limit:
        print(f"The limit is {limit / 1e9:.0f} billion multiply-adds a second.\n")
    if chart:
        draw_chart(results, chart)


def draw_chart(results: Mapping[str, Times], path: str) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    colours = {"Assay": "#1f6feb", "XNNPACK": "#8b949e", "OpenVINO": "#d0a215"}
    for place, (who, colour) in enumerate(colours.items()):
        speeds = {i: t["XNNPACK"] / t[who] for i, t in enumerate(results.values()) if who in t}
        rows = [i + 0.27 * (place - 1) for i in speeds]
        bars = axes.barh(rows, list(speeds.values()), 0.27, color=colour, label=who)
        if who == "Assay":
            axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.set_yticks(range(len(results)), list(results))
    axes.invert_yaxis()
    axes.set_xlabel("Speed on one thread, with XNNPACK as 1")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path)


def threads_and_floats_table() -> None:
    print_race(map(golden_network, THREADED), threads=2)
    print_race(map(golden_network, FLOAT), floats=True)


def families_tables() -> None:
    write_models(GENERATED + INT16 + DYNAMIC)
    print_race([*map(generated_network, GENERATED), *map(golden_network, STREAMING)], openvino=True)
    print_race(map(generated_network, INT16))
    print_race(
        [*map(generated_network, DYNAMIC), practice_network("slow-hybrid-conv-a")], floats=True
    )


def families_tosa_table() -> None:
    write_models(GENERATED)
    graphs = {n.name: (as_tosa(n), n.inputs[:1]) for n in map(generated_network, GENERATED)}
    arm_model.print_comparison((n, g, list(x)) for n, (g, x) in graphs.items() if g)
    if left_out := [name for name, (graph, _) in graphs.items() if not graph]:
        print(f"TOSA cannot express: {', '.join(left_out)}.\n")


def cache_table() -> None:
    import assay

    name, heights = "early_layers_int8", (16, 32, 224, 896)
    write_models([name])
    model = assay.load(path_of(name))
    inputs = {height: random_input("int8", [1, height, 224, 3]) for height in heights}
    times = best_times({str(h): partial(model.session().run, x) for h, x in inputs.items()}, 30)
    rows = (
        [h, f"{h // 2 * 112 * 96 / 1e3:,.0f}", f"{times[str(h)] / h * 1e6:.2f}"] for h in heights
    )
    print_table(["Rows", "Largest tensor, kB", "µs for each row"], rows)


def memory_tables() -> None:
    def arena_row(network: Network) -> list[str]:
        live = network.live_bytes()
        tensors, scratch = arena_and_scratch(network)
        sizes = (f"{size / 1e3:,.1f}" for size in (live, tensors, scratch))
        return [network.name, *sizes, f"{tensors / live:.2f}"]

    def peak_row(network: Network) -> list[str]:
        peaks = (f"{peak_bytes(runtime, network) / 1e6:.1f}" for runtime in ("assay", "xnnpack"))
        return [network.name, *peaks]

    header = ["Network", "Alive at once, kB", "Arena's tensors, kB", "Scratch, kB", "Ratio"]
    print_table(header, (arena_row(golden_network(name)) for name in QUANTIZED))
    header = ["Network", "Assay's peak, MB", "LiteRT's peak, MB"]
    print_table(header, (peak_row(golden_network(name)) for name in (MOBILENET, DEEPLAB)))


def batch_table() -> None:
    import numpy as np

    def run_each(run: Callable[[object], object], images: Sequence[object]) -> None:
        for image in images:
            run(image)

    def rows() -> Iterator[list[str]]:
        for network in map(golden_network, OPEN_BATCH):
            run = assay_runtime(network).run
            images = [network.inputs[i % len(network.inputs)].copy() for i in range(10)]
            batch = np.concatenate(images)
            times = best_times({"1": partial(run_each, run, images), "10": partial(run, batch)}, 30)
            yield [network.name, *(microseconds(seconds / 10) for seconds in times.values())]

    print_table(["Network", "Ten runs of one, µs for each", "One run of ten, µs for each"], rows())


def main() -> None:
    tables: dict[str, Callable[[], None]] = {
        "quantized": lambda: quantized_table(arguments.chart),
        "threads-and-floats": threads_and_floats_table,
        "families": families_tables,
        "families-tosa": families_tosa_table,
        "tosa": arm_model.suite_tables,
        "memory": memory_tables,
        "batch": batch_table,
        "cache": cache_table,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="default: all")
    parser.add_argument("--chart", help="an image file for the first table")
    parser.add_argument("--avx2", action="store_true", help="hide newer instruction sets")
    arguments = parser.parse_args()
    # OpenVINO's only dependency beside NumPy is its telemetry.
    enter_environment(LITERT, TOSA_TOOLS, *IREE, "matplotlib", without_dependencies=[OPENVINO])
    if arguments.avx2:
        allow_only_avx2()
    print_machine()
    for name in arguments.table or tables:
        tables[name]()


if __name__ == "__main__":
    main()
