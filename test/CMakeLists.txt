find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
set(CMAKE_UNITY_BUILD OFF)

# Long bodies of assertions compile slowly when optimised, and gain nothing from it.
if(NOT MSVC)
  add_compile_options(-O0)
endif()
# ASan guards the tests' arrays all the same.
if(SEGSORT_SANITIZE MATCHES address)
  add_compile_options(-fno-sanitize=all -g0)
endif()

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
embed(format_1_blob ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/format_1.blob)
embed(format_2_blob ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/format_2.blob)

# Describing and building, which the tests on the fake need too; then all that dispatches.
add_library(test_configs OBJECT
  support/config.cpp support/operators.cpp
  format_1_blob.h format_2_blob.h newer_ltoir.h operators_ltoir.h operators_source.h)
target_include_directories(test_configs PUBLIC . ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/jit_templates)
target_link_libraries(test_configs PUBLIC example_support fmt::fmt GTest::gtest_main)

# Parsing these takes most of the time of a test's compile. Every target that uses them needs the same flags.
target_precompile_headers(test_configs PRIVATE
  <algorithm> <filesystem> <functional> <random> <thread> <fmt/format.h> <gtest/gtest.h>)
function(reuse_headers)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM test_configs)
    target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fPIC>)
  endforeach()
endfunction()

# A process runs many tests, so that they share handles, and all share one cache, which is not the user's.
# LeakSanitizer would guess at the thread-local blocks of simulated kernels, and crash on some addresses.
set(test_environment SEGSORT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache ASAN_OPTIONS=intercept_tls_get_addr=0)
function(segsort_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}")
endfunction()

# `scripts/test --all` adds the tests labelled slow, and `--exhaustive` the rest.
function(segsort_add_labelled_test label name)
  segsort_add_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${label}")
endfunction()

if(WIN32)
  add_subdirectory(windows)
  return()
endif()

add_executable(fake_cuda_tests
  on_fake/backend_test.cpp on_fake/blob_format_test.cpp on_fake/cache_test.cpp on_fake/device.cpp)
target_link_libraries(fake_cuda_tests PRIVATE test_configs ${SEGSORT_ON_FAKE_CUDA})
if(SEGSORT_SHIP_KERNELS)
  target_sources(fake_cuda_tests PRIVATE on_fake/shipped_test.cpp)
endif()
reuse_headers(fake_cuda_tests)
segsort_add_test(fake_cuda_tests fake_cuda_tests --gtest_brief=1)

if(NOT SEGSORT_BUILD_SIMULATOR)
  return()
endif()

add_library(test_support OBJECT
  support/combinations.cpp support/crowd.cpp support/dispatch.cpp support/input.cpp support/reference.cpp
  support/reference_order.cpp support/trace.cpp)
target_compile_options(test_support PRIVATE -O1)
target_link_libraries(test_support PUBLIC test_configs)

# One suite, compiled once and linked to each library.
set(common_tests
  answer_errors bit_range blob bounds build_errors cccl columns combinations copy cpp_wrapper dispatch_errors faults float_order
  groups lengths long_segments nulls operator_errors operators quantiles segments selection threads ties top_k top_p types)
if(SEGSORT_SANITIZE MATCHES thread)
  set(common_tests threads)
endif()
list(TRANSFORM common_tests REPLACE ".+" "common/\\0_test.cpp")
add_library(common_tests OBJECT ${common_tests})
target_link_libraries(common_tests PUBLIC test_support PRIVATE CUDA::toolkit)
target_include_directories(common_tests PRIVATE ${PROJECT_SOURCE_DIR}/bindings/cccl/include)

add_executable(sim_tests sim/host_test.cpp)
target_link_libraries(sim_tests PRIVATE common_tests test_support test_configs on_sim segsort_cccl_sim)
reuse_headers(common_tests sim_tests)

if(SEGSORT_SANITIZE)
  # Sanitized kernels are slow to compile, so these use few handles, and the parts share few of those.
  set(sorts "Segments.*")
  set(others "Threads.*" "Host.*" "Copies.*" "Blobs.*" "Cccl.Blobs*" "BuildErrors.*" "DispatchErrors.*" "Faults.*"
    "Operators.ABroken*" "Selection.Small*" "TopP.NoRow*" "Answers/Groups.Need*")
  set(more_sorts "SizeClasses.EveryKindOfKeys/*" "LongSegments.ThatDefeat*" "CoarseBuckets.TooLong*" "Types.*/i32_bytes256*"
    "Nulls.Keep*" "Nulls.MasksOfBytes*")
  set(more_others "AnswerErrors.*" "OperatorErrors.*" "TopK.Ties*" "Selection.Overlapping*")
  foreach(part IN ITEMS sorts others more_sorts more_others)
    list(JOIN ${part} : filter)
    segsort_add_test(sim_tests_${part} sim_tests --gtest_brief=1 --gtest_filter=${filter})
  endforeach()
  set_tests_properties(sim_tests_more_sorts sim_tests_more_others PROPERTIES LABELS exhaustive)
  return()
endif()

target_sources(sim_tests PRIVATE sim/processes_test.cpp)
if(SEGSORT_BUILD_COMMAND)
  target_sources(sim_tests PRIVATE sim/check_test.cpp)
  target_link_libraries(sim_tests PRIVATE trials)
endif()

# In parts that need few of the same handles, so that they can run side by side. The variants repeat other tests' paths
# with further builds.
set(sizes "SizeClasses.*:LongSegments.*:CoarseBuckets.*")
set(types "Types.*:Halves.*:WideValues.*:Tallies.*:FixedLengths.*:BitRange*")
set(operators "*Operators.*")
set(answers "Columns.*:Quantiles.*:Ranks.*:Unique.*:AnswerErrors.*:TopP.*:Answers/*")
set(combinations "Combinations.*")
set(variants "*Sweep.*:OtherTunings.*:Check.*:Types.*bytes256*:Types.*128*:WithOperators.*bytes256*")
string(APPEND variants ":LongSegments.TooLongForTheRing*/*64*:Operators.SeeNeither*:Types.*bytes37*:Types.*/f64_none*")
foreach(part IN ITEMS sizes types operators answers combinations)
  segsort_add_test(sim_tests_${part} sim_tests --gtest_brief=1 --gtest_filter=${${part}}-${variants})
  set_tests_properties(sim_tests_${part} PROPERTIES COST 100)
endforeach()
segsort_add_test(sim_tests_rest
  sim_tests --gtest_brief=1 --gtest_filter=-${sizes}:${types}:${operators}:${answers}:${combinations}:${variants})
segsort_add_labelled_test(exhaustive sim_tests_variants sim_tests --gtest_brief=1 --gtest_filter=${variants})
set_tests_properties(sim_tests_rest sim_tests_variants PROPERTIES COST 150)
set_tests_properties(sim_tests_combinations PROPERTIES LABELS slow)

add_executable(gpu_tests gpu/contexts_test.cpp gpu/streams_test.cpp)
target_link_libraries(gpu_tests PRIVATE common_tests test_support test_configs on_gpu segsort_cccl cuda_support)

add_executable(unit_tests
  primitives/block_test.cpp primitives/grid_test.cpp primitives/line_test.cpp primitives/octaves_test.cpp
  primitives/selection_test.cpp primitives/spreader_test.cpp primitives/thread_test.cpp primitives/warp_test.cpp
  unit/route_test.cpp unit/scratch_test.cpp unit/simulator_test.cpp unit/sized_struct_test.cpp)
target_include_directories(unit_tests PRIVATE .)
target_compile_options(unit_tests PRIVATE -Wno-unknown-pragmas)
target_link_libraries(unit_tests PRIVATE segsort_core segsort_sim_backend GTest::gtest_main)

add_executable(target_tests gpu/kernels_test.cpp gpu/operator_targets_test.cpp gpu/targets_test.cpp)
target_link_libraries(target_tests
  PRIVATE test_support test_configs segsort_core segsort_cuda_backend on_gpu)

add_executable(large_tests gpu/large_test.cpp gpu/top_k.cu)
target_compile_options(large_tests PRIVATE -O2)
target_link_libraries(large_tests PRIVATE test_support test_configs on_gpu workloads)

reuse_headers(gpu_tests target_tests unit_tests)

segsort_add_test(unit_tests unit_tests --gtest_brief=1)

# These compile whole handles even with no GPU. The simulator runs them too.
set(recompiles "BlobBytes.*:BlobOfFormat*:OperatorErrors.*Prototype*")
segsort_add_test(gpu_tests gpu_tests --gtest_brief=1 --gtest_filter=-${recompiles})
segsort_add_labelled_test(exhaustive gpu_recompiles gpu_tests --gtest_brief=1 --gtest_filter=${recompiles})
segsort_add_labelled_test(slow target_tests target_tests --gtest_brief=1 --gtest_filter=-Exhaustive/*)
segsort_add_labelled_test(exhaustive all_target_tests target_tests --gtest_brief=1 --gtest_filter=Exhaustive/*)
segsort_add_labelled_test(exhaustive large_tests large_tests --gtest_brief=1)

foreach(library IN ITEMS segsort_c segsort_c_sim)
  add_executable(${library}_abi abi/released_abi.c)
  target_link_libraries(${library}_abi PRIVATE ${library})
  segsort_add_test(${library}_abi ${library}_abi)
endforeach()

foreach(release 0.1.0 0.2.0)
  add_executable(program_of_${release} abi/released_program.c)
  target_include_directories(program_of_${release} BEFORE PRIVATE abi/${release})
  target_link_libraries(program_of_${release} PRIVATE segsort_c_sim)
  segsort_add_test(program_of_${release} program_of_${release})
endforeach()

# What the tests that are not slow need.
add_custom_target(quick)
add_dependencies(quick
  fake_cuda_tests gpu_tests program_of_0.1.0 program_of_0.2.0 segsort_c_abi segsort_c_sim_abi sim_tests sort_graph_sim unit_tests)

foreach(example IN ITEMS from_cccl nearest_points rank_groups sort_records sort_strings top_logits)
  segsort_add_test(${example} ${example})
  add_dependencies(quick ${example})
  set_tests_properties(${example} PROPERTIES SKIP_REGULAR_EXPRESSION "SEGSORT_ERROR_NO_DEVICE;There is no GPU")
  if(TARGET ${example}_sim)
    segsort_add_test(${example}_sim ${example}_sim)
    add_dependencies(quick ${example}_sim)
  endif()
endforeach()

set(scripts edge_lists)
if(SEGSORT_BUILD_COMMAND)
  list(APPEND scripts command)
  add_dependencies(quick segsort_command fake_nvrtc)
endif()
foreach(script IN LISTS scripts)
  segsort_add_test(${script} ${CMAKE_CURRENT_SOURCE_DIR}/scripts/${script}_test.sh ${PROJECT_BINARY_DIR})
endforeach()

add_custom_target(slow)
add_dependencies(slow quick target_tests)

# As a new user would, from outside the checkout. These download Python's packages.
function(segsort_add_adoption_test label script)
  segsort_add_labelled_test("adoption;${label}" ${script}
    ${CMAKE_CURRENT_SOURCE_DIR}/adoption/${script}_test.sh ${PROJECT_BINARY_DIR} ${ARGN})
endfunction()
foreach(script IN ITEMS package python rust)
  segsort_add_adoption_test(slow ${script})
endforeach()
segsort_add_adoption_test(slow docs $<TARGET_FILE_DIR:fake_nvrtc>)
segsort_add_labelled_test("adoption;exhaustive" compiled_docs ${CMAKE_CURRENT_SOURCE_DIR}/adoption/docs_test.sh ${PROJECT_BINARY_DIR})
segsort_add_adoption_test(exhaustive newest_cuda)
segsort_add_adoption_test(exhaustive python_on_simulator)
segsort_add_adoption_test(exhaustive subproject)
segsort_add_adoption_test(exhaustive torch_range)
segsort_add_adoption_test(exhaustive wheel)
if(SEGSORT_BUILD_COMMAND)
  segsort_add_adoption_test(exhaustive cuda12 ${CUDAToolkit_LIBRARY_DIR})
endif()
if(SEGSORT_SHIP_KERNELS)
  segsort_add_adoption_test(exhaustive shipped_calls $<TARGET_FILE_DIR:fake_nvrtc>)
  set_tests_properties(shipped_calls PROPERTIES FIXTURES_REQUIRED python_package)
endif()
set_tests_properties(wheel PROPERTIES SKIP_RETURN_CODE 77 COST 50)
set_tests_properties(python PROPERTIES FIXTURES_SETUP python_package COST 1000)
set_tests_properties(compiled_docs docs python_on_simulator PROPERTIES FIXTURES_REQUIRED python_package COST 200)
set_tests_properties(gpu_tests target_tests PROPERTIES COST 50)
