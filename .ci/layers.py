"""Checks that includes follow the layers of docs/architecture.md: layers.py [ROOT]."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

BELOW_API = {"graph", "ops", "formats", "passes", "fusion", "kernels", "runtime", "backends"}
# What each layer may include beside itself and base.
ALLOWED: dict[str, set[str]] = {
    "base": set(),
    "graph": set(),
    "ops": {"graph"},
    "formats": {"graph", "ops"},
    "passes": {"graph", "ops"},
    "fusion": {"graph", "ops", "passes"},
    "kernels": set(),
    "runtime": {"graph", "ops"},
    "backends": BELOW_API - {"formats"},
    "api": BELOW_API,
    "compat": BELOW_API | {"api"},
    "cases": BELOW_API | {"api"},
    "tools": BELOW_API | {"api", "cases"},
    "cli": {"api", "cases", "tools"},
    "python": {"api", "cases", "tools", "cli"},
    "main.cc": {"cli"},
}
# Public headers that only declare vocabulary belong to the lowest layer that implements them.
VOCABULARY = {
    "error.h": "base",
    "options.h": "base",
    "dtype.h": "graph",
    "tensor.h": "graph",
    "custom.h": "ops",
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def layer_of(path: Path) -> str:
    """For a path from the project's root."""
    if path.parts[0] == "include":
        return VOCABULARY.get(path.name, "api")
    return path.parts[1] if path.parts[0] == "src" else path.parts[0]


def may_include(layer: str, header: Path) -> bool:
    if header.parts[0] == "include" and "api" in ALLOWED[layer]:
        return True
    return layer_of(header) in ALLOWED[layer] | {layer, "base"}


def part_of(path: Path) -> str | None:
    """The job of `tools`, or the back end, that a file belongs to."""
    is_inside = len(path.parts) > 3 and layer_of(path) in ("tools", "backends")
    return "/".join(path.parts[1:3]) if is_inside else None


def crosses_parts(path: Path, header: Path) -> bool:
    """Jobs stay apart, and so do back ends. Only `report` sees the results of every job."""
    if layer_of(path) != layer_of(header) or part_of(path) == "tools/report":
        return False
    return part_of(header) not in (None, part_of(path))


def included_by(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """The project's own files, with the line that names each."""
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            places = (folder / match[1] for folder in (file.parent, root / "src", root / "include"))
            if found := next((place for place in places if place.is_file()), None):
                yield number, found.resolve().relative_to(root)


def breaches(root: Path) -> Iterator[str]:
    for folder in ("include", "src", "python"):
        for file in sorted((root / folder).rglob("*")):
            if file.suffix not in (".h", ".hpp", ".cc"):
                continue
            path = file.relative_to(root)
            layer = layer_of(path)
            if layer not in ALLOWED:
                yield f"{path}: {layer} is no layer"
                continue
            for number, header in included_by(root, file):
                if folder == "include" and header.parts[0] != "include":
                    yield f"{path}:{number}: a public header may not include {header}"
                elif not may_include(layer, header):
                    yield f"{path}:{number}: {layer} may not include {header}"
                elif crosses_parts(path, header):
                    yield f"{path}:{number}: {part_of(path) or layer} may not include {header}"


if __name__ == "__main__":
    found = list(breaches(Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()))
    sys.exit("\n".join(found) or None)
