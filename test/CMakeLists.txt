if(NOT SEGSORT_BUILD_SIMULATOR)
  message(FATAL_ERROR "The tests need SEGSORT_BUILD_SIMULATOR")
endif()
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)

# Long bodies of assertions compile slowly when optimised, and gain nothing from it.
add_compile_options(-O0)

add_library(test_support OBJECT support/config.cpp support/dispatch.cpp support/input.cpp support/reference.cpp)
target_compile_options(test_support PRIVATE -O2)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/jit_templates)
target_link_libraries(test_support PUBLIC example_support fmt::fmt GTest::gtest_main)

# One suite, compiled once and linked to each library.
add_library(common_tests OBJECT
  common/build_errors_test.cpp
  common/dispatch_errors_test.cpp
  common/float_order_test.cpp
  common/lengths_test.cpp
  common/segments_test.cpp
  common/types_test.cpp)
target_link_libraries(common_tests PUBLIC test_support)

add_executable(sim_tests)
target_link_libraries(sim_tests PRIVATE common_tests test_support on_sim)

add_executable(gpu_tests gpu/large_test.cpp gpu/streams_test.cpp gpu/targets_test.cpp)
set_source_files_properties(gpu/large_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(gpu_tests PRIVATE common_tests test_support on_gpu workloads)

add_executable(unit_tests unit/scratch_test.cpp unit/simulator_test.cpp)
target_link_libraries(unit_tests PRIVATE segsort_core segsort_sim_backend GTest::gtest_main)

# A process runs many tests, so that they share handles.
foreach(program IN ITEMS sim_tests gpu_tests unit_tests)
  add_test(NAME ${program} COMMAND ${program} --gtest_brief=1)
endforeach()

foreach(script IN ITEMS edge_lists install)
  add_test(NAME ${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/${script}_test.sh ${PROJECT_BINARY_DIR})
endforeach()
