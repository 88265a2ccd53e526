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


@pytest.mark.parametrize(
    ("driver", "given", "full"),
    [
        ("deconv", "ic2oc3iw4kw3sw2pw1", "g1mb2ic2iw4oc3ow7kw3sw2pw1dw0"),
        ("deconv", "ic2oc3iw4ow6kw3sw2dw1", "g1mb2ic2iw4oc3ow6kw3sw2pw2dw1"),
        ("matmul", '2x1x3x4:1x5x4x6_n"a name"', "2x1x3x4:1x5x4x6:2x5x3x6"),
    ],
)
def test_fills_in_a_descriptor(cli, driver, given, full):
    done = cli(driver, "--mode=CP", "--fix-times-per-prb=1", "--json", given)
    assert json.loads(done.stdout)["problem"] == full


@pytest.mark.parametrize(
    "arguments",
    [
        ("matmul", "2x3:4x5"),
        ("matmul", "2x2x3:3x3x5"),
        ("matmul", "2x3:3x5:2x6"),
        ("matmul", "3:3"),
        ("matmul", "--dir=BWD_D", "2x3:3x5"),
        ("matmul", "--conv", "2x3:3x5"),
        ("matmul", "--perf-template=%tmie%", "2x3:3x5"),
        ("matmul", "--perf-template=%time", "2x3:3x5"),
        ("deconv", "ic1oc1iw1kw1pw1"),
        ("deconv", "--bia_mask=2", SHAPE),
    ],
)
def test_usage_errors_of_the_other_drivers(cli, arguments):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (3, "")


def test_prints_benchdnns_counts(cli):
    arguments = ("--dt=f32,f64", "--bia-dt=undef,f32", "--bia_mask=1,2", "2x3:3x5")
    assert cli("matmul", "--summary=benchdnn", *arguments).stdout.splitlines()[-1] == (
        "tests:6 passed:3 skipped:3 mistrusted:0 unimplemented:0 invalid_arguments:0 failed:0 "
        "listed:0"
    )


def perf_fields(cli, template, *arguments):
    done = cli(*arguments, "--mode=P", "--fix-times-per-prb=5", f"--perf-template={template}")
    return [line.split(",") for line in done.stdout.splitlines() if line.startswith("perf,")]


def test_fills_in_a_perf_template(cli):
    template = "perf,%idx%,%driver%,%name%,%desc%,%sdt%,%ops%,%Kops%,%ibytes%,%obytes%,%tag%,"
    template += "%-time%,%0time%,%+time%,%-Gflops%"
    first, second = perf_fields(cli, template, "matmul", "--dt=f32,s8:s8:s32", "10x30:30x20n1")
    sizes = ["matmul", "1", "10x30:30x20_n1"]
    assert first[1:11] == ["0", *sizes, "f32:f32:f32", "12000", "12", "3600", "800", ""]
    assert second[1:11] == ["1", *sizes, "s8:s8:s32", "12000", "12", "900", "800", ""]
    least, mean, most, gflops = map(float, first[11:])
    assert 0 < least <= mean <= most
    assert gflops == pytest.approx(12000 / least / 1e6, rel=1e-4)


def test_has_benchdnns_own_templates(cli):
    (usual,) = perf_fields(cli, "def", "deconv", "--dt=s8", SHAPE)
    assert (len(usual), usual[1], usual[3]) == (11, "cpu", "small")
    assert usual[4] == "--mode=P --deconv --dt=s8 mb1ic8ih6oc8oh6kh3ph1nsmall"
    (csv,) = perf_fields(cli, "csv", "conv", "--attr-post-ops=relu", SHAPE)
    assert csv[4:12] == [
        "FWD_B",
        "f32:f32:f32",
        "f32",
        "any",
        "any",
        "any",
        "direct",
        "--attr-post-ops=relu",
    ]
    assert len(csv) == 19
