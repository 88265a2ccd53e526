#!/bin/sh
# Usage: run.sh [--peer=LIBRARY] MODEL.tflite...
# Builds the benchmark of the CMSIS-NN library in build/onednn, and runs it. The peer is a CMSIS-NN
# that you built for this machine, as a shared library or a static one.
set -e
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/onednn
cmake -S "$root" -B "$build" -DCMAKE_BUILD_TYPE=Release -DASSAY_BUILD_BENCHMARKS=ON >&2
cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" \
  --target assay_cmsis_nn_benchmark >&2
case $1 in --peer=*.a)
  cc -shared -o "$build/peer.so" -Wl,-Bsymbolic,--whole-archive "${1#--peer=}" -Wl,--no-whole-archive
  shift
  set -- "--peer=$build/peer.so" "$@"
esac
exec "$build/bin/assay_cmsis_nn_benchmark" "$@"
