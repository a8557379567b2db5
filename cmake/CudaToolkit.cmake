# The parts of the CUDA Toolkit that the project uses.
find_package(CUDAToolkit 13.0 REQUIRED)

# Only the benchmark and the tests use nvcc.
macro(segsort_enable_nvcc)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to compile CUB for")
  set(CMAKE_CUDA_STANDARD 17)  # the newest that CMake 3.25.1 can ask of nvcc
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
endmacro()
