# A shared library that exports only the symbols that match its map, is installed, and is known as segsort::NAME.
function(segsort_add_library name exports)
  add_library(${name} SHARED)
  add_library(segsort::${name} ALIAS ${name})
  cmake_path(ABSOLUTE_PATH exports)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
  if(SKBUILD)
    install(TARGETS ${name} DESTINATION segsort)  # a wheel holds no links
  else()
    set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
    install(TARGETS ${name} EXPORT segsort)
  endif()
endfunction()
