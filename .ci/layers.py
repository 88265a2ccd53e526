"""Checks that includes follow the layers of docs/architecture.md: layers.py [ROOT]."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

BELOW_API = {"base", "graph", "ops", "formats", "passes", "kernels", "runtime"}
# What each layer may include beside itself and base.
ALLOWED: dict[str, set[str]] = {
    "base": set(),
    "graph": set(),
    "ops": {"graph"},
    "formats": {"graph", "ops"},
    "passes": {"graph", "ops"},
    "kernels": set(),
    "runtime": BELOW_API - {"formats"},
    "api": BELOW_API,
    "tools": BELOW_API | {"api"},
    "cli": {"api", "tools"},
    "python": {"api", "tools", "cli"},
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


if __name__ == "__main__":
    found = list(breaches(Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()))
    sys.exit("\n".join(found) or None)
