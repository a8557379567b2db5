# Settings for every target of the project.
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:/utf-8;/Zc:preprocessor>")
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off>")
endif()

if(SEGSORT_SANITIZE)
  set(sanitizer_flags -fsanitize=${SEGSORT_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_options(${sanitizer_flags})
  # The fake driver leaves out the arguments that it ignores.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  add_link_options(${sanitizer_flags})
  # For code that runs on fibers. To ThreadSanitizer a grid is the one host thread that runs it, and the calls of its
  # fibers would tangle that thread's record of its stack.
  set(SEGSORT_FIBER_FLAGS ${sanitizer_flags})
  if(SEGSORT_SANITIZE MATCHES thread)
    list(APPEND SEGSORT_FIBER_FLAGS --param=tsan-instrument-func-entry-exit=0)
  endif()
endif()
