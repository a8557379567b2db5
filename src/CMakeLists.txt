find_package(fmt 9 REQUIRED)
add_library(segsort_fmt INTERFACE)
# Its headers alone are slower to compile, but a wheel must bring what it needs.
target_link_libraries(segsort_fmt INTERFACE $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt>)
find_package(Threads REQUIRED)
find_path(SEGSORT_XXHASH_INCLUDE xxhash.h REQUIRED)

set(templates_folder ${PROJECT_SOURCE_DIR}/jit_templates)
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${templates_folder}/*.h ${templates_folder}/*.cuh)
add_custom_command(
  OUTPUT templates.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${templates_folder} -DOUTPUT=templates.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedTemplates.cmake
  DEPENDS ${templates} ${PROJECT_SOURCE_DIR}/cmake/EmbedTemplates.cmake
  VERBATIM)

set(system posix)
if(WIN32)
  set(system windows)
endif()

# All but the back end, compiled once for both libraries.
add_library(segsort_core OBJECT
  api/api.cpp
  api/boundary.cpp
  api/handle.cpp
  blob/blob.cpp
  blob/cache.cpp
  blob/digest.cpp
  builder/build.cpp
  dispatch/argument.cpp
  dispatch/checks.cpp
  dispatch/in_order.cpp
  dispatch/launch.cpp
  dispatch/length_classes.cpp
  dispatch/loader.cpp
  dispatch/regions.cpp
  dispatch/routing.cpp
  dispatch/sampling.cpp
  dispatch/scratch.cpp
  dispatch/segments.cpp
  host/copy.cpp
  host/dispatch.cpp
  host/encoder.cpp
  host/group.cpp
  host/items.cpp
  host/order.cpp
  host/segments.cpp
  host/select.cpp
  host/top_p.cpp
  jit/binary.cpp
  jit/compile.cpp
  jit/dump.cpp
  jit/program.cpp
  jit/prototypes.cpp
  jit/templates_digest.cpp
  os/${system}/files.cpp
  os/${system}/os.cpp
  os/${system}/threads.cpp
  passes/bounds.cpp
  passes/clear.cpp
  passes/copy.cpp
  passes/cumulate.cpp
  passes/fault.cpp
  passes/filter.cpp
  passes/found.cpp
  passes/gaps.cpp
  passes/gather.cpp
  passes/groups.cpp
  passes/long_sort.cpp
  passes/masks.cpp
  passes/pack.cpp
  passes/pick.cpp
  passes/pieces.cpp
  passes/place.cpp
  passes/plan.cpp
  passes/quantiles.cpp
  passes/rank_runs.cpp
  passes/reorder.cpp
  passes/select.cpp
  passes/tally.cpp
  passes/ties.cpp
  passes/top_p.cpp
  spec/arch.cpp
  spec/columns.cpp
  spec/describe.cpp
  spec/operator.cpp
  spec/spec.cpp
  spec/type.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/templates.cpp)
# These use the names of their own kernels unqualified, so they cannot share a unity build.
get_target_property(apart segsort_core SOURCES)
list(FILTER apart INCLUDE REGEX "^passes/|^host/copy")
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(segsort_core PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
target_include_directories(segsort_core PUBLIC . ${templates_folder} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(segsort_core SYSTEM PRIVATE ${SEGSORT_XXHASH_INCLUDE})
target_link_libraries(segsort_core PUBLIC segsort_fmt Threads::Threads ${CMAKE_DL_LIBS})
if(SEGSORT_SHIP_KERNELS)
  find_path(SEGSORT_ZSTD_INCLUDE zstd.h REQUIRED)
  find_library(SEGSORT_ZSTD_LIBRARY zstd REQUIRED)
  target_sources(segsort_core PRIVATE blob/shipped.cpp)
  target_include_directories(segsort_core SYSTEM PRIVATE ${SEGSORT_ZSTD_INCLUDE})
  target_link_libraries(segsort_core PUBLIC ${SEGSORT_ZSTD_LIBRARY})
else()
  target_sources(segsort_core PRIVATE blob/shipped_none.cpp)
endif()
if(WIN32)
  target_compile_definitions(segsort_core PRIVATE "SEGSORT_API=__declspec(dllexport)")
endif()
target_precompile_headers(segsort_core PRIVATE
  <algorithm> <filesystem> <functional> <future> <map> <memory> <optional> <span> <vector> <fmt/format.h>)

function(segsort_add_c_library name)
  segsort_add_library(${name} api/exports.map)
  target_include_directories(${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE segsort_core ${ARGN})
endfunction()

add_library(segsort_cuda_backend OBJECT
  backend/cuda/choice.cpp backend/cuda/compiler.cpp backend/cuda/compiler_libraries.cpp backend/cuda/cubin.cpp
  backend/cuda/device.cpp
  backend/cuda/driver.cpp backend/cuda/toolkit.cpp)
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_include)
target_compile_definitions(segsort_cuda_backend PRIVATE
  SEGSORT_BUILD_TOOLKIT_INCLUDE="${toolkit_include}" SEGSORT_BUILD_TOOLKIT_LIBRARY="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(segsort_cuda_backend PUBLIC segsort_core)
target_include_directories(segsort_cuda_backend SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
segsort_add_c_library(segsort_c segsort_cuda_backend)

if(SEGSORT_BUILD_SIMULATOR)
  if(NOT DEFINED Boost_USE_STATIC_LIBS)
    set(Boost_USE_STATIC_LIBS ON)
  endif()
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
  add_library(segsort_sim_backend OBJECT
    backend/sim/block.cpp backend/sim/compiler.cpp backend/sim/device.cpp backend/sim/fiber.cpp backend/sim/grid.cpp)
  target_link_libraries(segsort_sim_backend PUBLIC segsort_core Boost::context)
  list(TRANSFORM SEGSORT_FIBER_FLAGS REPLACE ".+" "\"\\0\"" OUTPUT_VARIABLE quoted_flags)
  list(JOIN quoted_flags "," quoted_flags)
  target_compile_options(segsort_sim_backend PRIVATE ${SEGSORT_FIBER_FLAGS})
  target_compile_definitions(segsort_sim_backend PRIVATE "SEGSORT_SANITIZER_FLAGS=${quoted_flags}")
  segsort_add_c_library(segsort_c_sim segsort_sim_backend)
endif()
