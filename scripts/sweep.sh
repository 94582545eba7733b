#!/usr/bin/env bash
# From nothing to a report: builds spbench, runs a suite and draws it. Run it again to resume.
#   scripts/sweep.sh SUITE FOLDER [OPTIONS OF RUN]     SUITE is a suite's name or a TOML file.
#   SPBENCH         a program to use, in place of building one
#   SPBENCH_SHARD   I/N, to run only that share
# The exit code is the run's, or else the report's.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 SUITE FOLDER [OPTIONS OF RUN]" >&2
  exit 2
fi
suite=$1 folder=$2
shift 2

if [[ -z ${SPBENCH:-} ]]; then
  root=$(cd "$(dirname "$0")/.." && pwd)
  "$root/scripts/setup.sh"
  "$root/scripts/build.sh"
  SPBENCH=${SPBENCH_BUILD_DIR:-$root/build}/spbench
fi

run=(-o "$folder/results.json") report=()
if [[ -n ${SPBENCH_SHARD:-} ]]; then
  run=(--shard "$SPBENCH_SHARD" -o "$folder/results-${SPBENCH_SHARD/\//-of-}.json")
  report=(--merge-hosts)
fi

mkdir -p "$folder"
code=0
"$SPBENCH" run --config "$suite" --resume "${run[@]}" "$@" || code=$?
# A bad tensor leaves the others' results, and each shard draws all that exist so far.
"$SPBENCH" report "$folder" "${report[@]}" -o "$folder/report.html" || code=$((code > 0 ? code : $?))
exit "$code"
