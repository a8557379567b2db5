#include <fmt/format.h>

#include "blob/cache.h"
#include "commands.h"
#include "os/paths.h"
#include "spec/error.h"

namespace segsort::command {
namespace {

Cache open_cache(const std::optional<std::string>& folder) {
  const std::optional<Cache> cache = Cache::open(folder ? folder->c_str() : nullptr);
  require(cache.has_value(), "there is no cache: the user has no folder for one, so set SEGSORT_CACHE_DIR");
  return *cache;
}

}  // namespace

void cache_info(const std::optional<std::string>& folder) {
  const Cache cache = open_cache(folder);
  const std::vector<Cache::File> files = cache.files();
  std::uintmax_t bytes = 0;
  for (const Cache::File& file : files) bytes += file.size;
  fmt::print("folder: {}\nentries: {}\nbytes: {}\nlimit: {}\n", os::text_of(cache.folder()), files.size(), bytes,
             cache.capacity());
}

void cache_clear(const std::optional<std::string>& folder) {
  const Cache cache = open_cache(folder);
  const std::vector<Cache::File> files = cache.files();
  for (const Cache::File& file : files) std::filesystem::remove(file.path);
  fmt::print("removed {} entries from {}\n", files.size(), os::text_of(cache.folder()));
}

}  // namespace segsort::command
