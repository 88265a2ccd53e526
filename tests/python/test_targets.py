import json
import os

from graphs import IMAGE, NETWORK


def test_assay_target_forces_an_instruction_set(cli):
    def bench(target):
        return cli("bench", NETWORK, "--json", env=os.environ | {"ASSAY_TARGET": target})

    refusal = bench("MMX")
    assert refusal.returncode == 3
    results = set()
    for target in refusal.stderr.strip().partition("choose from ")[2].split(", "):
        assert json.loads(bench(target.lower()).stdout)["target"] == target
        environment = os.environ | {"ASSAY_TARGET": target}
        results.add(cli("run", NETWORK, "-i", IMAGE, env=environment).stdout)
    assert results == {cli("run", NETWORK, "-i", IMAGE, "--engine", "reference").stdout}
