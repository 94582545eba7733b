#!/usr/bin/env bash
# The kernels must have no data race, and one must show once their counters are not atomic.
set -uo pipefail
export TSAN_OPTIONS="halt_on_error=1 ignore_interceptors_accesses=1 exitcode=66"

# Some versions of ThreadSanitizer cannot start if addresses are randomised widely.
races=(setarch --addr-no-randomize "$1")
setarch --addr-no-randomize true 2>/dev/null || races=("$1")

output=$("${races[@]}" 2>&1)
status=$?
echo "$output"
if [[ $output != started* ]]; then
  echo "skipped, since ThreadSanitizer cannot start here"
  exit 77
fi
((status == 0)) || exit 1
[[ $output == *locks=* ]] || { echo "no kernel took locks" && exit 1; }

"${races[@]}" '-D__atomic_fetch_add(p,n,order)=((*(p)+=(n))-(n))' >/dev/null 2>&1
(($? == 66)) || { echo "a counter that is not atomic went unnoticed" && exit 1; }
