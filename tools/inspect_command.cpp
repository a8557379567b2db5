#include <fmt/format.h>

#include "builder/build.h"
#include "commands.h"
#include "os/paths.h"
#include "spec/error.h"

namespace segsort::command {

// Nothing in the blob is compiled or run.
void inspect(const std::string& path) try {
  const std::string bytes = bytes_of_blob_file(os::path_of(path));
  const Blob blob = read_blob(bytes);
  const std::string& backend = blob.maker.backend;
  fmt::print(
      R"({{"format": {}, "bytes": {}, "library_version": {}, "needs_rebuild": {}, "description": {}}})"
      "\n",
      kBlobFormat, bytes.size(), blob.maker.version, blob.maker != maker_of(blob.recipe),
      describe(blob.recipe.spec, backend == "cuda" || backend == "simulator" ? backend : "unknown", blob.recipe.archs));
} catch (const Error& error) {
  fail(error.status(), "{}: {}", path, error.what());
}

}  // namespace segsort::command
