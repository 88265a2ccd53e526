import os

from . import _assay


def load(
    path_or_bytes: str | os.PathLike[str] | bytes | bytearray | memoryview,
    engine: str = "fast",
    threads: int = 1,
    arithmetic: str = "tflm",
    *,
    level: str = "8k",
    limits: _assay.Limits | None = None,
    strict: bool = False,
    signature: str | None = None,
) -> _assay.Model:
    """Reads, checks and prepares a TOSA graph (binary, JSON or MLIR) or a .tflite model.

    engine: "fast" or "reference".
    threads: how many work on one run.
    arithmetic: whose integers a .tflite model gives: "tflm", "cmsis-nn", "tflm-2026.02",
        "litert" or "single-rounding".
    level: the TOSA level to check: "8k" or "none".
    strict: whether the fast engine reports every failed REQUIRE, and both engines a sum of a
        .tflite model that overflows.
    signature: which signature of a .tflite model runs, or which function of an MLIR file. By
        default, the first subgraph, or `main`.
    """
    options = _assay.Options(
        engine, threads, arithmetic, level, strict=bool(strict), signature=signature or ""
    )
    if limits is not None:
        options.limits = limits
    if isinstance(path_or_bytes, bytes | bytearray | memoryview):
        return _assay.load_bytes(bytes(path_or_bytes), options)
    return _assay.load_file(os.fsencode(path_or_bytes), options)
