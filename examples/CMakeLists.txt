# This folder is also a project of its own, for an installed segsort.
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET segsort::segsort_c)
  project(segsort_examples LANGUAGES C CXX)
  find_package(segsort 0.1 REQUIRED)
  find_package(CUDAToolkit REQUIRED)
endif()
set(CMAKE_CXX_STANDARD 17)

# Code that the examples share with the tests and the benchmark.
add_library(example_support STATIC common/edge_list.c common/graph.c common/support.c)
target_include_directories(example_support PUBLIC . $<TARGET_PROPERTY:segsort::segsort_c,INTERFACE_INCLUDE_DIRECTORIES>)

# A program that links on_gpu or on_sim gets that library and its kind of device memory.
add_library(on_gpu STATIC common/device_cuda.c)
target_link_libraries(on_gpu PUBLIC example_support segsort::segsort_c CUDA::cudart)
if(TARGET segsort::segsort_c_sim)
  add_library(on_sim STATIC common/device_sim.c)
  target_link_libraries(on_sim PUBLIC example_support segsort::segsort_c_sim)
endif()

# NAME runs on the GPU, NAME_sim on the simulator.
foreach(source IN ITEMS from_cccl.c nearest_points.c rank_groups.cpp sort_graph.c sort_records.c sort_strings.c)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE on_gpu)
  if(TARGET on_sim)
    add_executable(${name}_sim ${source})
    target_link_libraries(${name}_sim PRIVATE on_sim)
  endif()
endforeach()

target_link_libraries(from_cccl PRIVATE segsort::segsort_cccl)
if(TARGET on_sim)
  target_link_libraries(from_cccl_sim PRIVATE segsort::segsort_cccl_sim CUDA::toolkit)
endif()

# The simulator has no graphs.
add_executable(top_logits top_logits.c)
target_link_libraries(top_logits PRIVATE on_gpu)
