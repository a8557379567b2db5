# Code that the examples share with the tests and the benchmark.
add_library(example_support STATIC common/graph.c common/support.c)
target_include_directories(example_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)

# A program that links on_gpu or on_sim gets that library and its kind of device memory.
add_library(on_gpu STATIC common/device_cuda.c)
target_link_libraries(on_gpu PUBLIC example_support segsort_c CUDA::cudart)
if(SEGSORT_BUILD_SIMULATOR)
  add_library(on_sim STATIC common/device_sim.c)
  target_link_libraries(on_sim PUBLIC example_support segsort_c_sim)
endif()

# NAME runs on the GPU, NAME_sim on the simulator.
function(segsort_add_example name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE on_gpu)
  if(SEGSORT_BUILD_SIMULATOR)
    add_executable(${name}_sim ${name}.c)
    target_link_libraries(${name}_sim PRIVATE on_sim)
  endif()
endfunction()

foreach(example IN ITEMS nearest_points sort_graph sort_records sort_strings)
  segsort_add_example(${example})
endforeach()

# The simulator has no graphs.
add_executable(top_logits top_logits.c)
target_link_libraries(top_logits PRIVATE on_gpu)
