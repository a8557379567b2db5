# It takes the driver's SONAME, so a program that links it finds it again by that name. No other program can.
add_library(fake_cuda SHARED compilers.cpp driver.cpp)
set_target_properties(fake_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(fake_cuda PUBLIC .)
target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# These are empty. They have the compilers' names, and lead to the fake.
file(CONFIGURE OUTPUT empty.c CONTENT "extern int nothing;")
foreach(name IN ITEMS nvrtc nvJitLink)
  add_library(fake_${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  set_target_properties(fake_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(fake_${name} PUBLIC fake_cuda)
  target_link_options(fake_${name} PUBLIC LINKER:--no-as-needed)
endforeach()

# The library's own objects, on the fake.
set(SEGSORT_ON_FAKE_CUDA segsort_core segsort_cuda_backend fake_nvrtc fake_nvJitLink PARENT_SCOPE)
