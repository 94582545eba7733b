#!/usr/bin/env bash
# Is this checkout of spbench slower than another revision? Builds both, and gates.
#   scripts/gate_branch.sh [REVISION [OPTIONS OF GATE]]     The revision is main by default.
#   SPBENCH_GATE_RUN   the arguments of `spbench run`, in place of the generated workload
# The exit code is the gate's.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
revision=$(git -C "$root" rev-parse --verify "${1:-main}^{commit}")
work=$root/build-gate
old=$work/$revision

"$root/scripts/setup.sh"
if [[ ! -d $old ]]; then
  rm -rf "$work/unpacking"
  mkdir -p "$work/unpacking"
  git -C "$root" archive "$revision" | tar -x -C "$work/unpacking"
  mv "$work/unpacking" "$old"
fi
# Built alike, whatever build/ was configured with.
export SPBENCH_CMAKE_ARGS="-DSPBENCH_TESTS=OFF ${SPBENCH_CMAKE_ARGS:-}"
SPBENCH_BUILD_DIR=$old/build "$old/scripts/build.sh"
SPBENCH_BUILD_DIR=$work/new "$root/scripts/build.sh"

quoted() { printf "'%s'" "${1//\'/\'\\\'\'}"; }

if [[ -z ${SPBENCH_GATE_RUN:-} ]]; then
  "$work/new/spbench" gen --like uber --scale 0.1 --quiet -o "$work/uber.tns"
  SPBENCH_GATE_RUN="$(quoted "$work/uber.tns") --op spmv,spmm --variant rows,slim --threads 1 --min-time 0.03"
fi
exec "$work/new/spbench" gate \
  --old "$(quoted "$old/build/spbench") run $SPBENCH_GATE_RUN" \
  --new "$(quoted "$work/new/spbench") run $SPBENCH_GATE_RUN" "${@:2}"
