# The package's compiled modules. pip provides nanobind and XLA's headers: see pyproject.toml.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('jaxlib').submodule_search_locations[0])"
  OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_library(python_launching OBJECT native/launcher.cpp native/xla.cpp)
target_include_directories(python_launching PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(python_launching SYSTEM PRIVATE ${jaxlib}/include)
set_target_properties(python_launching PROPERTIES CXX_VISIBILITY_PRESET hidden)

# nanobind's own runtime is a package apart, so that these modules need only Python's stable ABI.
function(add_module name library)
  nanobind_add_module(${name} NB_SUPPRESS_WARNINGS NB_DOMAIN segsort BACKEND_MODULE nanobind_backend native/module.cpp)
  target_compile_definitions(${name} PRIVATE SEGSORT_MODULE=${name})
  target_link_libraries(${name} PRIVATE python_launching ${library})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} DESTINATION segsort)
endfunction()

add_module(_on_gpu segsort_c)
add_module(_on_simulator segsort_c_sim)

# The notices of what is compiled in, where its licence asks for one. XLA's is the project's own.
file(READ ${SEGSORT_XXHASH_INCLUDE}/xxhash.h header)
string(FIND "${header}" "*/" end_of_notice)
string(SUBSTRING "${header}" 0 ${end_of_notice} notice)
file(WRITE ${SKBUILD_METADATA_DIR}/licenses/xxHash.txt "${notice}*/\n")
file(GLOB notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME nanobind.txt)
