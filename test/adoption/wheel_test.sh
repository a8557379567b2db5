#!/usr/bin/env bash
# Usage: wheel_test.sh BUILD [WHAT_SCRIPTS_WHEEL_MADE]
# The wheel for PyPI, made from the sdist, needs nothing of this machine but its C library. One that this makes
# itself has no kernels, which take too long to compile.
dist=${2:+$(realpath "$2")}
source "$(dirname "$0")/common.sh"

if [[ -z $dist ]]; then
  command -v micromamba > /dev/null || exit 77
  dist=$PWD/dist
  SEGSORT_SHIP_ARCHS="" quietly "$source_dir/scripts/wheel" "$dist"
fi
wheel=$(echo "$dist"/segsort-*-cp311-abi3-*manylinux_2_28_*.whl)
python3 -m zipfile --extract "$wheel" unpacked
ls unpacked/segsort-*.dist-info/licenses/{CLI11.txt,LICENSE,nanobind.txt,xxHash.txt,zstd.txt} > /dev/null
if readelf --dynamic unpacked/segsort/{*.so,segsort} | grep -E 'PATH.*(\[|:)/'; then fail "a library names a folder of this machine"; fi

(($(stat --format %s "$wheel") < 40000000)) || fail "the wheel is over 40 MB"

if (($# > 1)); then
  quietly python3 -m venv plain
  quietly plain/bin/pip install "$wheel"
  SEGSORT_CUDA_PATH=$PWD/nowhere plain/bin/python -c 'import segsort; segsort.Sorter("bfloat16", "topk", archs=[90])'
fi

for major in 12 13; do
  quietly python3 -m venv "cu$major"
  quietly "cu$major/bin/pip" install "${wheel}[cu$major]"
  quietly "cu$major/bin/segsort" build --no-cache --arch 80 --keys u8 -o blob
  for simulator in 0 1; do
    SEGSORT_SIMULATOR=$simulator SEGSORT_CACHE_MAX_BYTES=0 LD_PRELOAD=$source_dir/build/manylinux/old/lib/libstdc++.so.6 \
      "cu$major/bin/python" "$source_dir/test/adoption/use_wheel.py" "$major"
    [[ $major == 13 ]] || break
  done
done
