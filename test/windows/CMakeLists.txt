# What Windows can test with no GPU: the ABI, and builds by the real compilers.
add_executable(build_tests
  ../common/build_errors_test.cpp ../common/operator_errors_test.cpp
  ../support/dispatch.cpp ../support/input.cpp ../support/reference.cpp ../support/reference_order.cpp)
target_link_libraries(build_tests PRIVATE test_configs on_gpu)
reuse_headers(build_tests)
segsort_add_test(build_tests build_tests --gtest_brief=1)

if(NOT MSVC)  # it checks types with GNU's extensions
  add_executable(segsort_c_abi ../abi/released_abi.c)
  target_link_libraries(segsort_c_abi PRIVATE segsort_c)
  segsort_add_test(segsort_c_abi segsort_c_abi)
endif()
