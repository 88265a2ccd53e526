"""Runs randomly damaged models of the suites. Each must end in time, with a result or a message."""

import argparse
import collections
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS = 20
MEMORY = 2 << 30
KINDS = ("tosa-*/**/*.tosa", "tosa-*/**/test.json", "tflite-*/**/*.tflite", "models/**/*.tflite")
NUMBERS = (0, 1, 2, 3, 7, 255, 4096, 1 << 16, 1 << 24, (1 << 31) - 1, -1, -2, -(1 << 31))


def position(rng, file):
    """A large file is mostly weights, with its structure at one end."""
    distance = rng.randrange(min(len(file), rng.choice((2000, 50000, len(file)))))
    return rng.choice((distance, len(file) - 1 - distance))


def flip_bit(rng, file, at):
    file[at] ^= 1 << rng.randrange(8)


def set_byte(rng, file, at):
    file[at] = rng.randrange(256)


def set_number(rng, file, at):
    if file.startswith(b"{"):
        at = next((i for i in range(at, len(file)) if file[i] in b"0123456789"), at)
        file[at : at + 1] = b"%d" % rng.choice(NUMBERS)
    else:
        file[at & ~3 : (at & ~3) + 4] = rng.choice(NUMBERS).to_bytes(4, "little", signed=True)


def cut(rng, file, at):
    del file[at + 1 : at + rng.choice((2, 16, len(file)))]


def damaged(rng, path):
    file = bytearray(path.read_bytes())
    (damage,) = rng.choices((flip_bit, set_byte, set_number, cut), weights=(3, 2, 4, 1))
    for _ in range(rng.choice((1, 1, 2, 4, 8))):
        damage(rng, file, position(rng, file))
    return file


def set_limits():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    # Processor time, so that a busy machine does not fail a model.
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS + 1))


def outcome(program, path):
    """The exit status if it is a proper end, or else what went wrong."""
    command = [program, "run", path, "--random-inputs"]
    done = subprocess.run(
        command, capture_output=True, preexec_fn=set_limits, timeout=50 * SECONDS, check=False
    )
    if done.returncode < 0:
        return signal.Signals(-done.returncode).name
    if done.returncode > 3 or b"internal error" in done.stderr:
        return done.stderr.decode(errors="replace")
    if done.returncode > 0 and not done.stderr.startswith(b"assay: "):
        return "no message"
    return done.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="assay")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    suites = Path(os.environ.get("ASSAY_SUITES", "build/suites"))
    kinds = [sorted(suites.glob(pattern)) for pattern in KINDS]
    if not all(kinds):
        sys.exit(f"The suites are not unpacked in {suites}")

    rng = random.Random(arguments.seed)
    folder = Path(tempfile.mkdtemp(prefix="damaged-"))
    statuses = collections.Counter()
    for number in range(arguments.count):
        source = rng.choice(rng.choices(kinds, weights=(7, 3, 8, 2))[0])
        path = folder / f"{number}{source.suffix}"
        path.write_bytes(damaged(rng, source))
        result = outcome(arguments.program, path)
        if isinstance(result, str):
            print(f"FAIL {path}, from {source}: {result}", flush=True)
        else:
            statuses[result] += 1
            path.unlink()
    failures = arguments.count - statuses.total()
    print(f"Exit statuses: {dict(sorted(statuses.items()))}; {failures} failed")
    if failures:
        sys.exit(1)
    folder.rmdir()


if __name__ == "__main__":
    main()
