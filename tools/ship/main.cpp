// Usage: ship_kernels FOLDER ARCH KEYS
// A step of the build. It compiles the common calls on keys of one name, such as f32 or int64, and writes
// their archives.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "blob/shipped.h"
#include "builder/build.h"
#include "common_calls.h"
#include "os/os.h"
#include "spec/error.h"

namespace segsort {
namespace {

void ship(const std::filesystem::path& folder, Arch arch, std::string_view name) {
  std::vector<Spec> specs;
  for (const Type& keys : known_types()) {
    if (shipped_as(keys) == name) std::ranges::copy(common_calls(keys), std::back_inserter(specs));
  }
  require(!specs.empty(), "no keys are shipped as {}", name);
  const std::vector<Arch> archs = parse_archs(&arch, 1);
  const auto compilers = backend::choose_compilers({}, archs, backend::RunsOn::kAnyMachine);
  require(std::ranges::count(compilers->targets(), arch) == 1, "{} has no target sm_{}", compilers->description(),
          arch);

  std::vector<Blob> blobs;
  std::set<std::string> sources;  // which some calls share
  for (const Spec& spec : specs) {
    if (sources.insert(maker_of({spec, archs}).kernels_digest).second)
      blobs.push_back(read_blob(serialize(build({spec, archs}, std::nullopt, Shipped::kIgnore))));
  }
  write_shipped(folder, blobs, compilers->generation());
  fmt::print("{} sets of kernels, by {}\n", blobs.size(), compilers->description());
}

}  // namespace
}  // namespace segsort

int main(int argc, char** argv) try {
  const std::vector<std::string> words = segsort::os::arguments(argc, argv);
  segsort::require(words.size() == 4, "usage: ship_kernels FOLDER ARCH KEYS");
  segsort::ship(segsort::os::path_of(words[1]), std::stoul(words[2]), words[3]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "ship_kernels: %s\n", error.what());
  return 1;
}
