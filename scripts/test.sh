#!/usr/bin/env bash
# Sets up, builds and runs the tests. Its arguments go to ctest.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/setup.sh"
"$root/scripts/build.sh" all
ctest --test-dir "${SPBENCH_BUILD_DIR:-$root/build}" --output-on-failure --no-tests=error \
  --parallel "$(nproc)" "$@"
