# Compiles the kernels that are installed beside the library: a job for each architecture and type of keys.
add_executable(ship_kernels common_calls.cpp main.cpp)
target_link_libraries(ship_kernels PRIVATE segsort_core segsort_cuda_backend)

set(folder $<TARGET_FILE_DIR:segsort_c>/segsort-kernels)
foreach(arch IN LISTS SEGSORT_SHIP_ARCHS)
  foreach(keys IN ITEMS f32 bf16 f16 f64 int8 int16 int32 int64 int128 time)
    add_custom_command(OUTPUT ${keys}.${arch}.done DEPENDS ship_kernels VERBATIM
      COMMENT "Compiling the common kernels for ${keys} keys on sm_${arch}"
      COMMAND ship_kernels ${folder} ${arch} ${keys}
      COMMAND ${CMAKE_COMMAND} -E touch ${keys}.${arch}.done)
    list(APPEND jobs ${keys}.${arch}.done)
  endforeach()
endforeach()

if(jobs)
  add_custom_target(shipped_kernels ALL DEPENDS ${jobs})
  install(DIRECTORY ${folder}
    DESTINATION $<IF:$<BOOL:${SKBUILD}>,segsort,$<IF:$<BOOL:${WIN32}>,${CMAKE_INSTALL_BINDIR},${CMAKE_INSTALL_LIBDIR}>>)
endif()
