#!/usr/bin/env bash
# Checks the links of one page of the manual, and runs its ```sh blocks as a reader would.
#   tests/manual.sh FOLDER_OF_SPBENCH PAGE
# shellcheck disable=SC2016 # The backticks are Markdown's.
set -euo pipefail

if (($# != 2)); then
  echo "usage: $0 FOLDER_OF_SPBENCH PAGE" >&2
  exit 2
fi
root=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath -e "$1/spbench")
page=$(realpath -e "$2")

without_code_blocks() { sed '/^```/,/^```$/d' "$1"; }

# The anchors that GitHub gives to a page's headings.
anchors_of() {
  without_code_blocks "$1" | sed -nE 's/^#+ +//p' | tr '[:upper:]' '[:lower:]' | tr -cd 'a-z0-9 _\n-' | tr ' ' -
}

relative_links() {
  without_code_blocks "$page" | { grep -oP '(\]\(|<img src=")\K(?![a-z]+:)[^)"]+' || true; }
}

check_links() {
  local link path target status=0
  while read -r link; do
    path=${link%%#*}
    target=$page
    [[ -z $path ]] || target=$(dirname "$page")/$path
    if [[ ! -e $target ]]; then
      echo "$page: the link $link leads to no file" >&2
      status=1
    elif [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <<<"$(anchors_of "$target")"; then
      echo "$page: the link $link leads to no heading" >&2
      status=1
    fi
  done < <(relative_links)
  return "$status"
}

check_what_the_walkthrough_promises() {
  set -x
  grep -q '<svg' report.html
  grep -q 'CHUNK=' table.tex
  grep -q 'Geometric mean' table.tex
  grep -o 'figures/[a-z0-9-]*\.pdf' "$page" | while read -r figure; do
    grep -q '^%PDF' "$figure"
  done
}

check_links

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir data
cp "$root/data/sample.tns" data
export PATH=${program%/*}:$PATH SPBENCH_DATA=$work/tensors

sed -n '/^```sh$/,/^```$/{/^```/!p}' "$page" >commands.sh
bash -euxo pipefail commands.sh </dev/null

if [[ $page == */walkthrough.md ]]; then
  check_what_the_walkthrough_promises
fi
