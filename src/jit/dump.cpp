#include "jit/dump.h"

#include "blob/digest.h"
#include "jit/templates.h"
#include "os/files.h"
#include "os/os.h"
#include "spec/error.h"

namespace segsort {

constexpr const char* kVariable = "SEGSORT_DUMP_DIR";

bool Dump::is_asked_for() { return os::environment(kVariable).has_value(); }

Dump Dump::from_environment(const Recipe& recipe, std::string_view key) {
  constexpr std::size_t kNameBytes = 6;
  Dump dump;
  const std::optional<std::string> root = os::environment(kVariable);
  if (!root) return dump;
  dump.folder_ = std::filesystem::absolute(os::path_of(*root)) / in_hex(key.substr(0, kNameBytes));
  dump.write("description.json", describe(recipe.spec, backend::name(), recipe.archs) + "\n");
  for (const backend::SourceFile& file : templates()) dump.write(file.name, file.text);
  return dump;
}

std::filesystem::path Dump::write(std::string_view name, std::string_view bytes) const try {
  if (!is_on()) return {};
  std::filesystem::path path = folder_ / name;
  create_directories(path.parent_path());
  os::replace_file(path, bytes, os::Access::kUsual);
  return path;
} catch (const std::runtime_error& error) {
  fail(SEGSORT_ERROR_INVALID_ARGUMENT, "{} must name a folder that can be written: {}", kVariable, error.what());
}

}  // namespace segsort
