# Stands in for CMake's module in a cross build, for which no toolkit is installed. Headers and programs are this
# machine's, from HOST_TOOLKIT, and the runtime is CUDART.
set(CUDAToolkit_FOUND ON)
set(CUDAToolkit_INCLUDE_DIRS ${HOST_TOOLKIT}/include)
set(CUDAToolkit_BIN_DIR ${HOST_TOOLKIT}/bin)
set(CUDAToolkit_NVCC_EXECUTABLE ${HOST_TOOLKIT}/bin/nvcc)
set(CUDAToolkit_LIBRARY_DIR ${CMAKE_BINARY_DIR}/no-toolkit)
foreach(name IN ITEMS toolkit cudart)
  add_library(CUDA::${name} INTERFACE IMPORTED)
  target_include_directories(CUDA::${name} INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
endforeach()
target_link_libraries(CUDA::cudart INTERFACE ${CUDART})
