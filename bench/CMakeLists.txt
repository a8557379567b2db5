find_package(fmt REQUIRED)

add_library(cuda_support STATIC cuda_support.cpp)
target_include_directories(cuda_support PUBLIC .)
target_link_libraries(cuda_support PUBLIC segsort_c CUDA::cudart fmt::fmt)

# Workloads and CUB, compiled once for the benchmark and the large tests.
add_library(workloads STATIC cub_sorts.cu device_data.cu library.cpp measure.cpp shapes.cpp sorter.cpp)
target_link_libraries(workloads PUBLIC cuda_support ${CMAKE_DL_LIBS})

if(SEGSORT_BUILD_BENCHMARKS)
  find_package(CLI11 REQUIRED)
  function(segsort_add_benchmark name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE workloads example_support CLI11::CLI11)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise
  endfunction()
  segsort_add_benchmark(segsort_bench main.cpp)
  segsort_add_benchmark(segsort_users users_main.cpp)
  add_executable(segsort_latency latency.cpp)
  target_link_libraries(segsort_latency PRIVATE workloads)
endif()
