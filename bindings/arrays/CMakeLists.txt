# The array layer. It is private, and lacks the file for its devices: gpu.cpp or simulator.cpp.
find_package(Boost CONFIG REQUIRED)
find_package(fmt 9 REQUIRED)

add_library(segsort_arrays OBJECT
  array.cpp builds.cpp call.cpp checks.cpp copies.cpp description.cpp dispatch.cpp dispatch_inputs.cpp dispatch_outputs.cpp fill.cpp
  handles.cpp operator.cpp plan.cpp run.cpp staging.cpp)
target_include_directories(segsort_arrays PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(segsort_arrays PUBLIC Boost::headers fmt::fmt-header-only ${CMAKE_DL_LIBS})
set_target_properties(segsort_arrays PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(segsort_arrays PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)  # a false alarm in Boost
