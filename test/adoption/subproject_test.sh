#!/usr/bin/env bash
# A project can hold segsort's sources, by FetchContent from a git URL or by add_subdirectory.
source "$(dirname "$0")/common.sh"

publish
mkdir user
cp -r origin/examples/{common,rank_groups.cpp} user
cat > user/CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)
if(URL)
  include(FetchContent)
  FetchContent_Declare(segsort GIT_REPOSITORY ${URL} GIT_TAG main
    SOURCE_DIR ${CMAKE_SOURCE_DIR}/segsort BINARY_DIR ${CMAKE_BINARY_DIR}/segsort)
  FetchContent_MakeAvailable(segsort)
else()
  add_subdirectory(segsort)
endif()
if(CMAKE_BUILD_TYPE OR CMAKE_CXX_STANDARD OR CPACK_GENERATOR)
  message(FATAL_ERROR "segsort has changed this project's settings")
endif()

add_executable(on_sim rank_groups.cpp common/support.c common/device_sim.c)
target_link_libraries(on_sim PRIVATE segsort::segsort_c_sim)
find_package(CUDAToolkit REQUIRED)
add_executable(on_gpu rank_groups.cpp common/support.c common/device_cuda.c)
target_link_libraries(on_gpu PRIVATE segsort::segsort_c CUDA::cudart)
END

# The second route finds the sources that the first fetched, and so compiles little.
for url in "$SEGSORT_URL" ""; do
  rm -f built/on_sim built/on_gpu
  quietly cmake --fresh -S user -B built -G Ninja -DURL="$url"
  quietly cmake --build built
  expect 0 "1, 0, 1" built/on_sim
  ! has_gpu || expect 0 "1, 0, 1" built/on_gpu
done
