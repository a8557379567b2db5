find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_library(trials OBJECT check/problem.cpp check/trials.cpp)
target_include_directories(trials PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(trials PUBLIC segsort_fmt)

# It holds the library's own objects, since it reads blobs and the cache without building anything.
add_executable(segsort_command
  build_command.cpp cache_command.cpp check/gpu.cpp check_command.cpp inspect_command.cpp main.cpp)
target_link_libraries(segsort_command PRIVATE segsort_core segsort_cuda_backend trials CLI11::CLI11)
set_source_files_properties(check_command.cpp PROPERTIES COMPILE_DEFINITIONS
  "SEGSORT_PLATFORM=\"${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR} by ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O0>)  # CLI11 is slow to optimise
set_target_properties(segsort_command PROPERTIES OUTPUT_NAME segsort)
if(SKBUILD)
  install(TARGETS segsort_command DESTINATION segsort)
else()
  set_target_properties(segsort_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS segsort_command)
endif()
