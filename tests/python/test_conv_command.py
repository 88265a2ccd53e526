import json
import shlex

import pytest

SHAPE = 'mb1ic8ih6oc8kh3ph1n"small"'


def test_checks_and_counts_skips(cli):
    done = cli("conv", "--engine=cpu", "--dt=f32,s8,f64", "--threads", 2, SHAPE)
    skip, last = done.stdout.splitlines()
    assert (done.returncode, last) == (0, "2 passed, 0 failed, 1 skipped")
    command, reason = skip.removeprefix("SKIP assay ").split(": ", 1)
    assert "f64 is not supported" in reason
    assert cli(*shlex.split(command)).stdout == f"{skip}\n0 passed, 0 failed, 1 skipped\n"


def test_warns_of_an_option_after_the_last_problem(cli):
    assert "'--dt=s8' has no effect" in cli("conv", SHAPE, "--dt=s8").stderr
    assert cli("conv", "--dt=s8", SHAPE, "--mode=C").stderr == ""


def test_times_as_text_and_as_json_lines(cli):
    arguments = ("conv", "--mode=P", "--max-ms-per-prb=1", "--dt=f32,s8", SHAPE)
    assert cli(*arguments).stdout.count("GFLOP/s") == 2
    lines = [json.loads(line) for line in cli(*arguments, "--json").stdout.splitlines()]
    assert [line["options"] for line in lines] == ["--dt=f32", "--dt=s8"]
    for line in lines:
        assert line["problem"] == "g1mb1ic8ih6iw6oc8oh6ow6kh3kw3sh1sw1ph1pw1dh0dw0"
        assert 0 < line["min_ms"] <= line["median_ms"]
        assert line["kernel"] not in ("", "reference")


@pytest.mark.parametrize(
    "arguments",
    [(), ("--dt=f33", SHAPE), ("ic3oc4iw2kw5",), ("--batch=absent",), ("--match=z", SHAPE)],
)
def test_usage_errors(cli, arguments):
    done = cli("conv", *arguments)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr.startswith("assay: error: ")
