if(NOT SEGSORT_BUILD_SIMULATOR)
  message(FATAL_ERROR "The tests need SEGSORT_BUILD_SIMULATOR")
endif()
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)

# Long bodies of assertions compile slowly when optimised, and gain nothing from it.
add_compile_options(-O0)

# Makes NAME.h, which holds the bytes of FILE in an array NAME.
find_program(SEGSORT_BIN2C bin2c HINTS ${CUDAToolkit_BIN_DIR} REQUIRED)
function(embed name file)
  add_custom_command(OUTPUT ${name}.h COMMAND ${SEGSORT_BIN2C} --const --name ${name} ${file} > ${name}.h DEPENDS ${file})
endfunction()

set(operators ${CMAKE_CURRENT_SOURCE_DIR}/operators/operators.cu)
function(embed_ltoir name arch)
  add_custom_command(OUTPUT ${name}.ltoir DEPENDS ${operators}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=sm_${arch} -dlto -ltoir ${operators} -o ${name}.ltoir)
  embed(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.ltoir)
endfunction()

embed(operators_source ${operators})
embed_ltoir(operators_ltoir 75)
embed_ltoir(newer_ltoir 90)

add_library(test_support OBJECT
  support/config.cpp support/dispatch.cpp support/input.cpp support/operators.cpp support/reference.cpp
  operators_ltoir.h operators_source.h)
target_compile_options(test_support PRIVATE -O2)
target_include_directories(test_support PUBLIC . ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/jit_templates)
target_link_libraries(test_support PUBLIC example_support fmt::fmt GTest::gtest_main)

# One suite, compiled once and linked to each library.
add_library(common_tests OBJECT
  common/build_errors_test.cpp
  common/dispatch_errors_test.cpp
  common/float_order_test.cpp
  common/lengths_test.cpp
  common/operator_errors_test.cpp
  common/operators_test.cpp
  common/segments_test.cpp
  common/types_test.cpp)
target_link_libraries(common_tests PUBLIC test_support)

add_executable(sim_tests)
target_link_libraries(sim_tests PRIVATE common_tests test_support on_sim)

add_executable(gpu_tests gpu/large_test.cpp gpu/operator_targets_test.cpp newer_ltoir.h gpu/streams_test.cpp gpu/targets_test.cpp)
set_source_files_properties(gpu/large_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(gpu_tests PRIVATE common_tests test_support on_gpu workloads)

add_executable(unit_tests unit/scratch_test.cpp unit/simulator_test.cpp)
target_link_libraries(unit_tests PRIVATE segsort_core segsort_sim_backend GTest::gtest_main)

# A process runs many tests, so that they share handles.
foreach(program IN ITEMS sim_tests gpu_tests unit_tests)
  add_test(NAME ${program} COMMAND ${program} --gtest_brief=1)
endforeach()

foreach(example IN ITEMS nearest_points sort_records sort_strings)
  add_test(NAME ${example} COMMAND ${example})
  add_test(NAME ${example}_sim COMMAND ${example}_sim)
  set_tests_properties(${example} PROPERTIES SKIP_REGULAR_EXPRESSION SEGSORT_ERROR_NO_DEVICE)
endforeach()

foreach(script IN ITEMS edge_lists install)
  add_test(NAME ${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/${script}_test.sh ${PROJECT_BINARY_DIR})
endforeach()
