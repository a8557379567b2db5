find_package(CLI11 REQUIRED)

# It holds the library's own objects, since it reads blobs and the cache without building anything.
add_executable(segsort_command build_command.cpp cache_command.cpp inspect_command.cpp main.cpp)
target_link_libraries(segsort_command
  PRIVATE segsort_core segsort_cuda_backend CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise
set_target_properties(segsort_command PROPERTIES OUTPUT_NAME segsort INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS segsort_command)
