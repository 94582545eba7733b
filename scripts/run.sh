#!/usr/bin/env bash
# Sets up and builds, then benchmarks the sample in data/, or passes its arguments on to spbench.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/setup.sh"
"$root/scripts/build.sh"
program=${SPBENCH_BUILD_DIR:-$root/build}/spbench

if (($# == 0)); then
  set -- run --tns "$root/data/sample.tns"
elif [[ $1 != --help && $1 != -h && $1 != --version && ($1 == -* || $1 == *[./]*) ]]; then
  # An option or a file with no command before it is meant for `run`.
  set -- run "$@"
fi
exec "$program" "$@"
