"""Runs the examples of README.md and docs/.

A block that follows the line `<!-- tested -->`, or `<!-- tested: status 1 -->`, is run and must end
with that status. One that follows `<!-- output -->` is what the block before it prints, with `...`
for any text. A page's blocks run in order, in a folder that starts with examples/ and suites/.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MARK = re.compile(r"<!-- (?:tested|output)")
BLOCK = re.compile(
    r"^<!-- (?P<role>tested|output)(?:: status (?P<status>\d+))? -->\n+"
    r"```(?P<language>\w*)\n(?P<text>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if MARK.search(page.read_text())
]
LINK = '-I"$ASSAY_PREFIX/include" -L"$ASSAY_PREFIX/lib" -Wl,-rpath,"$ASSAY_PREFIX/lib" -lassay'
COMPILE = f"-Wall -Wextra -Werror -Wno-missing-field-initializers -o example {LINK} && ./example"
LANGUAGES = {
    "sh": ("example.sh", "bash -euo pipefail example.sh"),
    "python": ("example.py", "python example.py"),
    "c": ("example.c", f"cc -std=c99 -pedantic example.c {COMPILE}"),
    "cpp": ("example.cc", f"c++ -std=c++20 example.cc {COMPILE}"),
}


@pytest.fixture
def shell(program, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join(
        [str(program.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    return lambda command: subprocess.run(
        ["bash", "-c", command],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )


def matches(shown, printed):
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_do_what_the_page_says(page, shell, tmp_path, request):
    blocks = list(BLOCK.finditer(page.read_text()))
    assert len(blocks) == len(MARK.findall(page.read_text())), "a mark has no block after it"
    if any("suites/" in block["text"] for block in blocks):
        (tmp_path / "suites").symlink_to(request.getfixturevalue("suites").absolute())
    if any(
        block["language"] in ("c", "cpp") or "ASSAY_PREFIX" in block["text"] for block in blocks
    ):
        request.getfixturevalue("prefix")
    printed = ""
    for block in blocks:
        if block["role"] == "output":
            assert matches(block["text"], printed), f"shown:\n{block['text']}printed:\n{printed}"
            continue
        file, command = LANGUAGES[block["language"]]
        (tmp_path / file).write_text(block["text"])
        result = shell(command)
        assert result.returncode == int(block["status"] or 0), block["text"] + result.stderr
        printed = result.stdout


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    links = [
        (page, *link)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
        for link in re.findall(r"]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
    ]
    assert len(links) > 50
    for page, file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page, file, anchor)
