#!/usr/bin/env bash
# Runs clang-tidy on every source and test. scripts/test.sh must have made the build first.
# If pip has built in that folder too, this covers the Python binding, but not nanobind itself.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${SPBENCH_BUILD_DIR:-build}

# These files are older than the checks that .clang-tidy makes only warnings. Their findings are
# products of small constants, and calls that only one thread makes.
older='/(worker_process|gated_command|streamer|mul\.kernel|cursor\.kernel|emulator/nvrtc|kernel_instances'
older+='|(api|generate|jit|levels|mttkrp)_test)\.[ch]pp:'

status=0
output=$(sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" |
  grep -v /site-packages/ |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet --config-file=.clang-tidy -p "$build" 2>&1) ||
  status=$?
if ((status != 0)); then
  echo "$output"
  exit 1
fi
! grep ': warning: ' <<<"$output" | grep -vE "$older"
