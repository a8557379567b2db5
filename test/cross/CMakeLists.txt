# Builds segsort for another system. Debian's libraries are for this one, so it takes their headers and GoogleTest's
# source, and has find_package() see those.
cmake_minimum_required(VERSION 3.25)
project(cross LANGUAGES C CXX)

set(SEGSORT_XXHASH_INCLUDE ${PROJECT_BINARY_DIR}/headers CACHE PATH "")
file(MAKE_DIRECTORY ${SEGSORT_XXHASH_INCLUDE})
foreach(name IN ITEMS CLI fmt xxhash.h)
  file(CREATE_LINK /usr/include/${name} ${SEGSORT_XXHASH_INCLUDE}/${name} SYMBOLIC)
endforeach()
foreach(name IN ITEMS CLI11 fmt)
  add_library(${name}::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name}::${name} INTERFACE ${SEGSORT_XXHASH_INCLUDE})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)

set(BUILD_GMOCK OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)

foreach(name IN ITEMS cli11 fmt gtest)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${name}-config.cmake "")
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${name}-config-version.cmake "set(PACKAGE_VERSION_COMPATIBLE ON)")
endforeach()
set(CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})

set(SEGSORT_BUILD_SIMULATOR OFF CACHE BOOL "")
set(SEGSORT_BUILD_TESTS ON)
set(SEGSORT_BUILD_COMMAND ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_subdirectory(../.. segsort)
