# The package's compiled modules. pip provides nanobind and XLA's headers: see pyproject.toml.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('jaxlib').submodule_search_locations[0])"
  OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_subdirectory(../arrays arrays)

# What knows nothing of Python is compiled once for both modules.
add_library(python_frameworks OBJECT native/torch_operators.cpp native/torch_tensors.cpp native/xla.cpp)
target_include_directories(python_frameworks SYSTEM PRIVATE ${jaxlib}/include)
target_link_libraries(python_frameworks PUBLIC segsort_arrays)
set_target_properties(python_frameworks PROPERTIES CXX_VISIBILITY_PRESET hidden)

# nanobind's own runtime is a package apart, so that these modules need only Python's stable ABI.
function(add_module name library devices)
  nanobind_add_module(${name} NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN segsort BACKEND_MODULE nanobind_backend
    native/module.cpp native/torch_eager.cpp native/torch_gates.cpp ../arrays/${devices}.cpp)
  target_compile_definitions(${name} PRIVATE SEGSORT_MODULE=${name})
  target_link_libraries(${name} PRIVATE python_frameworks segsort_arrays ${library})
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} DESTINATION segsort)
endfunction()

add_module(_on_gpu segsort_c gpu)
add_module(_on_simulator segsort_c_sim simulator)

# The notices of what is compiled in, where its licence asks for one. XLA's is the project's own.
function(keep_notice name header end)
  file(READ ${header} text)
  string(FIND "${text}" "${end}" length)
  string(SUBSTRING "${text}" 0 ${length} notice)
  file(WRITE ${SKBUILD_METADATA_DIR}/licenses/${name}.txt "${notice}")
endfunction()
keep_notice(xxHash ${SEGSORT_XXHASH_INCLUDE}/xxhash.h "*/")
find_file(cli11_header CLI/CLI.hpp REQUIRED)
keep_notice(CLI11 ${cli11_header} "#pragma once")
file(GLOB notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME nanobind.txt)
if(SEGSORT_ZSTD_NOTICE)
  install(FILES ${SEGSORT_ZSTD_NOTICE} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME zstd.txt)
endif()
