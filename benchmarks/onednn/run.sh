#!/bin/sh
# Installs oneDNN into build/onednn, builds the benchmark there and runs it with these arguments.
set -e
root=$(cd "$(dirname "$0")/../.." && pwd)
cmake -S "$root" -B "$root/build/onednn" -DCMAKE_BUILD_TYPE=Release -DASSAY_BUILD_BENCHMARKS=ON >&2
cmake --build "$root/build/onednn" --parallel "$(getconf _NPROCESSORS_ONLN)" \
  --target assay_onednn_benchmark >&2
exec "$root/build/onednn/bin/assay_onednn_benchmark" "$@"
