# It takes the driver's SONAME, so a program that links it finds it again by that name. No other program can.
add_library(fake_cuda SHARED compilers.cpp driver.cpp)
set_target_properties(fake_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(fake_cuda PUBLIC .)
target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(fake_cuda
  PRIVATE TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR} TOOLKIT_MINOR=${CUDAToolkit_VERSION_MINOR})

# The library's own objects, on the fake.
set(SEGSORT_ON_FAKE_CUDA segsort_core segsort_cuda_backend fake_cuda PARENT_SCOPE)
