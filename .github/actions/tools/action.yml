name: Tools
description: The CUDA Toolkit and micromamba, for Linux
runs:
  using: composite
  steps:
    - uses: Jimver/cuda-toolkit@v0.2.36
      with:
        cuda: 13.0.2
        method: network
        sub-packages: '["nvcc", "cudart-dev", "nvrtc-dev", "cccl"]'
        non-cuda-sub-packages: '["libnvjitlink-dev"]'
    - uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
