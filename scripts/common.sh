# Sourced by the other scripts.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

library_packages=(g++ cmake ninja-build libfmt-dev libxxhash-dev libboost-context-dev)
development_packages=("${library_packages[@]}" libgtest-dev libcli11-dev libzstd-dev ccache python3 python3-dev python3-venv git pkg-config bindgen)

# Installs those of the Debian packages that are missing. Elsewhere CMake will name what it lacks.
install_packages() {
  command -v dpkg-query > /dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2> /dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" > /dev/null
}

# Runs one of the project's scripts, and says how long it took.
stage() {
  local start=$SECONDS
  "$root/$1" "${@:2}"
  echo "==== $*: $((SECONDS - start)) s, $SECONDS s in all"
}

# build PRESET TARGET...
build() {
  local preset=$1
  shift
  if command -v ccache > /dev/null; then
    export CMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache CCACHE_SLOPPINESS=pch_defines,time_macros
  fi
  cmake -S "$root" --preset "$preset" --log-level=WARNING > /dev/null
  cmake --build "$root/build/$preset" --target "$@"
}

build_for_development() {
  install_packages "${development_packages[@]}"
  build dev "$@"
}

# from_conda FOLDER PACKAGE...
# Makes an environment of conda-forge's packages, unless it is there. Fails if micromamba is not installed.
from_conda() {
  local folder=$1
  shift
  [[ ! -d $folder/conda-meta ]] || return 0
  command -v micromamba > /dev/null || return 1
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
}

# configure_for NAME COMPILER_PREFIX CMAKE_OPTION...
# Configures build/NAME for another system, unoptimised, as test/cross/ describes.
configure_for() {
  local name=$1 prefix=$2 nvcc
  shift 2
  nvcc=$(command -v nvcc || echo "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc")
  cmake -S "$root/test/cross" -B "$root/build/$name" -G Ninja --log-level=WARNING -DHOST_TOOLKIT="${nvcc%/bin/nvcc}" \
    -DCMAKE_C_COMPILER="$prefix-gcc" -DCMAKE_CXX_COMPILER="$prefix-g++" "$@" > /dev/null
}
