# Builds and tests on every system. GitHub's runners have no GPU.
name: Build
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/tools
      - run: scripts/check-everything

  wheel:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/tools
      - run: scripts/wheel build/dist
      - run: test/adoption/wheel_test.sh build build/dist
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
          path: build/dist

  msvc:
    runs-on: windows-2022
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: Jimver/cuda-toolkit@v0.2.36
        with:
          cuda: 13.0.2
          method: network
          sub-packages: '["nvcc", "crt", "nvvm", "cudart", "nvrtc", "nvrtc_dev", "nvjitlink", "thrust"]'
      - run: vcpkg install --triplet x64-windows-static-md cli11 fmt gtest xxhash
      - run: >
          cmake -S . -B build -DSEGSORT_BUILD_COMMAND=ON -DSEGSORT_BUILD_TESTS=ON
          -DCMAKE_TOOLCHAIN_FILE="$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DVCPKG_TARGET_TRIPLET=x64-windows-static-md
      - run: cmake --build build --config Release --parallel
      - run: PATH=$(cygpath "$CUDA_PATH")/bin/x64:$PATH ctest --test-dir build -C Release --output-on-failure
      - run: build/bin/Release/segsort build --arch 90 --keys f32 --offsets i32 -o sort.blob
