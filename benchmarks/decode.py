"""A language model's decode step, against the time that one core needs to read its weights.

python benchmarks/decode.py
"""

import ctypes
from functools import partial

from harness import best_times, compile_source, enter_environment, print_machine, print_table
from language_model import Decoder

CACHE_LENGTH = 256


def row(element: str) -> list[str]:
    import numpy as np

    import assay

    decoder = Decoder(element, CACHE_LENGTH)
    file = decoder.write()
    fast, reference = (assay.load(file, engine=each).session() for each in ("fast", "reference"))
    for position in range(2):
        inputs = np.array([[position + 7]], np.int32), np.array([[position]], np.int32)
        ours, right = fast.run(*inputs)[0], reference.run(*inputs)[0]
        # In int8, a float's last bit may move a later value by a whole step.
        allowed = (1e-4 if element == "f32" else 0.1) * np.abs(right).max()
        np.testing.assert_allclose(ours, right, rtol=0, atol=allowed)
    del reference

    read = ctypes.CDLL(str(compile_source("read_memory", "-shared", "-fPIC"))).read_memory
    read.argtypes = [ctypes.c_void_p, *[ctypes.c_size_t] * 3]
    memory = np.ones(decoder.weight_bytes, np.uint8)
    readers = {
        f"{streams} {hint}": partial(read, memory.ctypes.data, memory.size, streams, hint)
        for streams in (2, 4, 8)
        for hint in range(3)
    }
    times = best_times({"step": partial(fast.run, *inputs), **readers}, rounds=20)
    reading = min(times[name] for name in readers)
    megabytes = (f"{size / 1e6:.0f}" for size in (decoder.weight_bytes, decoder.cache_bytes))
    milliseconds = (f"{seconds * 1e3:.2f}" for seconds in (times["step"], reading))
    return [element, *megabytes, *milliseconds, f"{reading / times['step']:.0%}"]


if __name__ == "__main__":
    enter_environment()
    print_machine()
    header = ["Type", "Weights, MB", "Caches, MB", "A step, ms", "Reading the weights, ms", "Share"]
    print_table(header, map(row, ("f32", "i8")))
