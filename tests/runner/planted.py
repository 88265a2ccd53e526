"""What the tests of the runner share, on a PC and on emulated boards."""

import json
from pathlib import Path

POOL = Path(__file__).with_name("planted_pool.c")
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2"]


def hunt_pools(cli, runner, folder, *flags):
    pools = ["--operator", "MAX_POOL_2D", "--type", "int8", "--count", 1500]
    done = cli("hunt", "--runner", runner, *pools, "-o", folder, "--json", *flags)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def assert_finds_planted_faults(cli, runner, folder):
    report = hunt_pools(cli, runner, folder, "--timeout", 1)
    assert (report["cases"], report["skipped"]) == (1500, 0)
    summaries = {each["summary"].split(": ")[1].split(";")[0]: each for each in report["findings"]}
    for kind, start, end in [
        ("wrong", "", "SAME, filter_w 3, stride_w 2, width 3"),
        ("overrun", "writes past the output", "with channels 7"),
        ("overrun", "writes past a scratch buffer", "with channels 6"),
        ("overrun", "changes the input", "with channels 9"),
        ("refused", "returns status -2", "filter_h 4"),
        ("crash", "", "with batch 4, channels 3"),
        ("timeout", "does not end", "with stride_h 5"),
    ]:
        alike = [text for text, each in summaries.items() if each["kind"] == kind]
        assert any(text.startswith(start) and text.endswith(end) for text in alike), list(summaries)
        assert len(alike) <= 5
    wrong = next(each for each in report["findings"] if each["kind"] == "wrong")
    assert cli("hunt", "--replay", wrong["folder"], "--runner", runner).returncode == 1
