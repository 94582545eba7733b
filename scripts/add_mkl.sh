#!/usr/bin/env bash
# Downloads Intel oneMKL from PyPI into build-mkl/, and builds spbench with it. MKL is for x86-64
# only, and comes under Intel's own licence.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/setup.sh" python3-venv
python3 -m venv "$root/build-mkl"
# These two are all of mkl-devel that spbench uses: it needs neither TBB nor Intel's OpenMP.
"$root/build-mkl/bin/pip" install --quiet --disable-pip-version-check --no-deps mkl mkl-include
"$root/scripts/build.sh"
