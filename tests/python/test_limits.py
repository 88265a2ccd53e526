"""Work beyond a limit, or without an end, is refused with a message."""

import resource

import pytest
from graphs import binary, graph, operator, tensor, with_blocks

import assay


@pytest.fixture
def run(cli, tmp_path):
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    def run(model, *flags):
        (tmp_path / "model.json").write_bytes(model)
        command = ["run", tmp_path / "model.json", "--random-inputs", *flags]
        done = cli(*command, preexec_fn=confine, timeout=120)
        return done.returncode, done.stderr

    return run


def block(name, operators, names="cxy", outputs="y"):
    """From the condition c and the number x."""
    tensors = [tensor(each, "BOOL" if each in "cd" else "INT32", [1]) for each in names]
    ends = {"inputs": ["c", "x"], "outputs": list(outputs)}
    return {"name": name, "operators": operators, "tensors": tensors} | ends


def branch(callee, source="x", result="y"):
    return operator("COND_IF", ["c", "c", source], [result], then_graph=callee, else_graph=callee)


def nested(depth, twice=False):
    names = ["main", *(f"level{level}" for level in range(depth))]
    blocks = [
        block(name, [branch(callee, "x", "t"), branch(callee, "t")], "cxty")
        if twice
        else block(name, [branch(callee)])
        for name, callee in zip(names, names[1:], strict=False)
    ]
    return with_blocks([*blocks, block(names[-1], [operator("ABS", ["x"], ["y"])])])


def endless_loop():
    loop = operator("WHILE_LOOP", ["c", "x"], ["d", "y"], cond_graph="cond", body_graph="body")
    copies = [operator("IDENTITY", ["c"], ["d"]), operator("IDENTITY", ["x"], ["y"])]
    return with_blocks(
        [
            block("main", [loop], "cdxy"),
            block("cond", [operator("EQUAL", ["x", "x"], ["d"])], "cdx", "d"),
            block("body", copies, "cdxy", "dy"),
        ]
    )


@pytest.mark.parametrize(
    ("model", "flag", "enough"),
    [
        (binary(), "--max-file-bytes", len(binary())),
        (binary(shape=[100]), "--max-tensor-bytes", 400),
        (binary(shape=[-1, 100]), "--max-tensor-bytes", 400),
        (nested(5), "--max-nesting", 5),
    ],
    ids=["file", "tensor", "open tensor", "nesting"],
)
def test_each_limit_is_adjustable(run, model, flag, enough):
    assert run(model, flag, enough) == (0, "")
    status, message = run(model, flag, enough - 1)
    assert status == 3
    assert f"limit of {enough - 1}" in message


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("model", [endless_loop(), nested(60, twice=True)], ids=["loop", "calls"])
def test_a_run_cannot_go_on_for_ever(run, model, engine):
    status, message = run(model, "--level=none", "--max-loop-iterations=1000", "--engine", engine)
    assert status == 3
    assert "limit of 1000 iterations" in message


@pytest.mark.parametrize("shape", [[1 << 30, 1 << 30], [-1, 1 << 30, 1 << 30]])
def test_a_huge_tensor_is_refused_before_it_is_made(run, shape):
    status, message = run(binary(shape=shape), "--level=none")
    assert status == 3
    assert "exceeds the limit of 4294967296 bytes" in message


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_running_out_of_memory_is_a_message(run, engine):
    tensors = [tensor("a", shape=[30000, 1]), tensor("b", shape=[1, 30000])]
    tensors.append(tensor("y", shape=[30000, 30000]))
    model = graph([operator("ADD", ["a", "b"], ["y"])], tensors, ["a", "b"], ["y"])
    status, message = run(model, "--engine", engine, "--max-run-bytes", 2**40)
    assert status == 3
    assert "out of memory" in message


def test_a_shape_cannot_keep_doubling(run):
    operators = [operator("DIM", ["x"], ["s0"], axis=0)]
    operators += [operator("CONCAT_SHAPE", [f"s{i}"] * 2, [f"s{i + 1}"]) for i in range(30)]
    main = block("main", operators, "cx", "x")
    main["shapes"] = [{"name": f"s{i}", "rank": 2**i} for i in range(31)]
    status, message = run(with_blocks([main], (1, 1)))
    assert status == 1
    assert "a shape has 128 entries" in message


@pytest.mark.parametrize(
    ("blocks", "words"),
    [
        ([block("main", [operator("ADD", ["x", "y"], ["y"])])], "cycle"),
        ([block("main", [operator("ABS", [a], [b]) for a, b in ("ty", "yt")], "cxty")], "cycle"),
        ([block("main", [branch("main")])], "'main' calls itself"),
        (
            [block("main", [branch("a")]), block("a", [branch("b")]), block("b", [branch("a")])],
            "'a' calls itself",
        ),
    ],
)
def test_cycles_are_errors(run, blocks, words):
    status, message = run(with_blocks(blocks))
    assert status == 2
    assert words in message


def test_deep_json_is_refused(run):
    assert run(b'{"version": ' + b"[" * 100_000)[0] == 3


def test_the_limits_apply_to_convolution_problems(cli):
    done = cli("conv", "--max-tensor-bytes=100", "mb1ic4ih8oc1kh1")
    assert "exceeds the limit of 100 bytes" in done.stdout
    assert done.stdout.endswith("0 passed, 0 failed, 1 skipped\n")


def test_the_tensors_that_a_run_holds_at_once_are_limited():
    """Two inputs and their sum take 8 bytes each."""
    assay.load(binary("ADD"), limits=assay.Limits(run_bytes=24)).run([1, 2], [3, 4])
    with pytest.raises(assay.LimitError, match="24 bytes of tensors at once"):
        assay.load(binary("ADD"), limits=assay.Limits(run_bytes=23)).run([1, 2], [3, 4])
