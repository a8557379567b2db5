find_package(fmt REQUIRED)

# Workloads and CUB, compiled once for the benchmark and the large tests.
add_library(workloads STATIC cub_sorts.cu cuda_support.cpp device_data.cu shapes.cpp sorter.cpp top_k.cu)
target_include_directories(workloads PUBLIC .)
target_link_libraries(workloads PUBLIC segsort_c CUDA::cudart fmt::fmt)

if(SEGSORT_BUILD_BENCHMARKS)
  find_package(CLI11 REQUIRED)
  add_executable(segsort_bench main.cpp)
  add_executable(segsort_top_k top_k_main.cpp)
  target_link_libraries(segsort_bench PRIVATE workloads CLI11::CLI11)
  target_link_libraries(segsort_top_k PRIVATE workloads CLI11::CLI11)
  set_source_files_properties(main.cpp top_k_main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise
  add_executable(segsort_latency latency.cpp)
  target_link_libraries(segsort_latency PRIVATE workloads)
endif()
