#!/usr/bin/env bash
# Installs the Debian packages that the build needs, and any others given as arguments. Under conda,
# or with no way to be root, it installs nothing and names what is missing.
set -euo pipefail

say() { echo "setup: $*" >&2; }

root=$(cd "$(dirname "$0")/.." && pwd)
packages=(g++ cmake ninja-build pkg-config catch2 libarchive-dev libcli11-dev libfast-float-dev
  libfmt-dev libhwloc-dev libisal-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
  libtomlplusplus-dev libsuitesparse-dev python3 "$@")
optional=(libcairo2-dev fonts-liberation libopenblas0-pthread libeigen3-dev
  libgraphblas-dev librsb-dev)
# Debian has three builds of libcurl that exclude each other, and any will do.
pkg-config --exists libcurl 2>/dev/null || packages+=(libcurl4-openssl-dev)

if [[ -n ${CONDA_PREFIX:-} ]]; then
  missing=()
  while read -r package; do
    compgen -G "$CONDA_PREFIX/conda-meta/$package-[0-9]*.json" >/dev/null || missing+=("$package")
  done < <(sed -n '/^dependencies:/,$s/^  - \([a-z0-9_-]*\).*/\1/p' "$root/environment.yml")
  if ((${#missing[@]} > 0)); then
    say "installing nothing under conda; this environment lacks: ${missing[*]}"
    say "environment.yml has them all. Going on, in case the system has them."
  fi
  exit 0
fi

if ! command -v apt-get >/dev/null; then
  say "installing nothing without apt; the build needs the likes of: ${packages[*]}"
  exit 0
fi

missing=()
for package in "${packages[@]}" "${optional[@]}"; do
  # shellcheck disable=SC2016 # The field is dpkg's to expand.
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0
say "missing packages: ${missing[*]}"

as_root=()
if ((EUID != 0)); then
  if command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    as_root=(sudo)
  else
    say "installing nothing, since there is no way to be root. Ask for them, or use environment.yml."
    say "Going on, in case they are installed in another way."
    exit 0
  fi
fi

say "installing them with apt-get"
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
"${apt[@]}" update </dev/null >&2 || say "some package lists are out of date"
wanted=()
for package in "${missing[@]}"; do
  if [[ " ${optional[*]} " == *" $package "* ]] && ! apt-cache show "$package" &>/dev/null; then
    say "going on without $package, which is optional and which this system does not offer"
  else
    wanted+=("$package")
  fi
done
"${apt[@]}" install -y --no-install-recommends "${wanted[@]}" </dev/null >&2
