#!/usr/bin/env bash
# Builds a wheel in dist/ that carries its libraries, so that its user needs only a C++ compiler.
# PYTHON picks the interpreter that it is for. Its arguments go to `pip wheel`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/setup.sh" python3-dev python3-venv
"${PYTHON:-python3}" -m venv "$work/tools"
export PATH=$work/tools/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet auditwheel patchelf

# The libraries that spbench only races against would make the wheel many times as large.
settings=()
for part in SPBENCH_CUDA SPBENCH_MPI GRAPHBLAS_HEADERS RSB_HEADERS MKL_HEADERS; do
  settings+=("--config-settings=cmake.define.$part=OFF")
done
settings+=(--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON)
pip wheel --no-deps --wheel-dir "$work/plain" "${settings[@]}" "$@" "$root"

# OpenMP's runtime comes with the compiler. A plugin must share it, so the wheel has no second one.
auditwheel repair --exclude libgomp.so.1 --wheel-dir "$root/dist" "$work"/plain/*.whl
