# Run as a script: writes OUTPUT, a C++ file that holds the text of every file under FOLDER.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.h ${FOLDER}/*.cuh)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  # MSVC limits the length of one literal.
  string(REPLACE "\n\n" "\n)template\" R\"template(\n" text "${text}")
  string(APPEND entries "    {\"${name}\", R\"template(${text})template\"},\n")
endforeach()

file(WRITE ${OUTPUT} "// Generated from jit_templates/.
#include \"jit/templates.h\"

std::span<const segsort::backend::SourceFile> segsort::templates() {
  static constexpr backend::SourceFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
