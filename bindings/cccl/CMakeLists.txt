add_library(segsort_cccl_objects OBJECT description.cpp segmented_sort.cpp)
target_include_directories(segsort_cccl_objects PRIVATE include ${PROJECT_SOURCE_DIR}/include)
target_include_directories(segsort_cccl_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# The headers have a folder of their own, so that they hide CCCL's only from programs that ask for it.
set(installed_headers ${CMAKE_INSTALL_INCLUDEDIR}/segsort/compat)
install(DIRECTORY include/ DESTINATION ${installed_headers})

function(segsort_add_cccl_library name library)
  segsort_add_library(${name} exports.map)
  target_link_libraries(${name} PRIVATE segsort_cccl_objects ${library})
  target_include_directories(${name} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${installed_headers}>)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN WINDOWS_EXPORT_ALL_SYMBOLS ON)
endfunction()

segsort_add_cccl_library(segsort_cccl segsort_c)
if(SEGSORT_BUILD_SIMULATOR)
  segsort_add_cccl_library(segsort_cccl_sim segsort_c_sim)
endif()
