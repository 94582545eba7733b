#!/usr/bin/env bash
# Builds build/spbench, or the CMake targets given. All its output goes to stderr.
#   SPBENCH_BUILD_DIR   another build folder
#   SPBENCH_CMAKE_ARGS  more words for cmake
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=${SPBENCH_BUILD_DIR:-$root/build}
read -ra arguments <<<"${SPBENCH_CMAKE_ARGS:-}"
if [[ -n ${CONDA_PREFIX:-} ]]; then
  arguments+=("-DCMAKE_PREFIX_PATH=$CONDA_PREFIX")
fi
if [[ ! -e $build/CMakeCache.txt ]] && command -v ninja >/dev/null; then
  arguments+=(-G Ninja)
fi

cmake -S "$root" -B "$build" --log-level=WARNING "${arguments[@]}" </dev/null >&2
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
  --target "${@:-program}" </dev/null >&2
