#!/usr/bin/env bash
# Fills a folder with a small file of each form, for the fuzzer to start from. Needs build/spbench.
set -euo pipefail

program=$(cd "$(dirname "$0")/../.." && pwd)/build/spbench
mkdir -p "$1"
cd "$1"

entries=$'1 1 1 2\n1 1 3 4.000000\n1 2 2 1.5\n3 2 3 -8e1\n'
market='%%MatrixMarket matrix'
printf '%s' "$entries" >frostt.tns
printf '3\n3 2 3\n%s' "$entries" >parti
printf '# note\n3 4\n3 2 3\n%s' "$entries" >extended
printf 'sptensor indices-start-at-one\n3\n3 2 3\n4\n%s' "$entries" >sptensor
printf '%s coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n' "$market" >pattern
printf '%s array real skew-symmetric\n3 3\n1\n2\n3\n' "$market" >array
printf '\xef\xbb\xbfi;j;v\r\n0;1;"1,5"\r\n;;\r\n2;1.0;1D3 // c\r\n2;1;nan' >sheet
# The fuzzer reads a file as an operand if its length is a multiple of 7.
printf 'ktensor\n2\n2 1\n1\n3\nmatrix\n2\n2 1\n1\n0.5\nmatrix\n2\n1 1\n44444\n' >ktensor
for name in t.bin t.ttx t.mtx.gz t.tns.zst t.tns.xz t.bin.bz2; do
  "$program" convert --quiet frostt.tns "$name"
done
tar --blocking-factor 1 -cf t.tar frostt.tns
cmake -E tar cf t.zip --format=zip frostt.tns parti
