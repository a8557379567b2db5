#!/usr/bin/env bash
# The main builds fit their targets with the newest compilers of CUDA 13, which the extra `cu13` installs.
source "$(dirname "$0")/common.sh"

quietly python3 -m venv tools
quietly tools/bin/pip install --upgrade --target "$build/cuda13" nvidia-{cuda-nvrtc,nvjitlink}==13.*
SEGSORT_CUDA_PATH=$build/cuda13/nvidia/cu13 "$build/bin/target_tests" --gtest_brief=1 --gtest_filter='Main/*:Kernels.*'
