#!/usr/bin/env bash
# Runs clang-tidy on every source and test. scripts/test.sh must have made the build first.
# If pip has built in that folder too, this covers the Python binding, but not nanobind itself.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${SPBENCH_BUILD_DIR:-build}

sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" |
  grep -v /site-packages/ |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet --config-file=.clang-tidy -p "$build" 2>&1 |
  { grep -v ' warnings\? generated\.$' || true; }
