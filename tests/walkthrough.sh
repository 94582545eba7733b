#!/usr/bin/env bash
# Runs the shell blocks of docs/walkthrough.md as a reader would, and looks for what it promises.
#   tests/walkthrough.sh FOLDER_OF_SPBENCH
set -euo pipefail

manual=$(cd "$(dirname "$0")/../docs" && pwd)/walkthrough.md
export PATH=$1:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```sh$/,/^```$/{/^```/!p}' "$manual" >commands.sh
bash -euxo pipefail commands.sh

grep -q '<svg' report.html
grep -q 'CHUNK=' table.tex
grep -q 'Geometric mean' table.tex
grep -o 'figures/[a-z0-9-]*\.pdf' "$manual" | while read -r figure; do
  grep -q '^%PDF' "$figure"
done
