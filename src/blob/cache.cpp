#include "blob/cache.h"

#include <algorithm>
#include <charconv>

#include "blob/digest.h"
#include "os/files.h"
#include "os/os.h"

namespace segsort {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kDefaultCapacity = std::uintmax_t{256} << 20;
constexpr std::string_view kExtension = ".segsort";

std::optional<fs::path> default_folder() {
  if (const auto folder = os::environment("SEGSORT_CACHE_DIR")) return os::path_of(*folder);
  const std::optional<fs::path> caches = os::user_cache_folder();
  return caches ? std::optional(*caches / "segsort") : std::nullopt;
}

std::uintmax_t configured_capacity() {
  const std::string text = os::environment("SEGSORT_CACHE_MAX_BYTES").value_or("");
  std::uintmax_t capacity = kDefaultCapacity;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, capacity).ptr == end ? capacity : kDefaultCapacity;
}

// A file that is being written has a suffix after this.
bool is_ours(std::string_view name) {
  constexpr std::size_t kDigits = 2 * kDigestSize;
  return name.find_first_not_of("0123456789abcdef") == kDigits && name.substr(kDigits).starts_with(kExtension);
}

// The system's own clock for files is too coarse to order uses.
void mark_used(const fs::path& path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

}  // namespace

std::optional<Cache> Cache::open(const char* folder) {
  const std::optional<fs::path> path = folder != nullptr ? os::path_of(folder) : default_folder();
  return path ? std::optional(Cache(*path, configured_capacity())) : std::nullopt;
}

fs::path Cache::path_of(std::string_view key) const { return folder_ / in_hex(key).append(kExtension); }

std::optional<std::string> Cache::find(std::string_view key) const try {
  std::string bytes = os::read_private_file(path_of(key), capacity_);
  mark_used(path_of(key));
  return bytes;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void Cache::store(std::string_view key, std::string_view bytes) const try {
  if (bytes.size() > capacity_) return;
  os::create_private_folders(folder_);
  os::replace_file(path_of(key), bytes, os::Access::kOwner);
  mark_used(path_of(key));
  shrink_to(capacity_);
} catch (const std::runtime_error&) {
  // The next build compiles again.
}

std::vector<Cache::File> Cache::files() const {
  std::vector<File> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
    if (!is_ours(os::text_of(entry->path().filename()))) continue;
    std::error_code gone;
    const std::uintmax_t size = entry->file_size(gone);
    if (!gone) found.push_back({entry->path(), size, entry->last_write_time(gone)});
  }
  std::ranges::sort(found, std::greater(), &File::last_used);
  return found;
}

void Cache::shrink_to(std::uintmax_t bytes) const {
  std::uintmax_t total = 0;
  for (const File& file : files()) {
    total += std::max<std::uintmax_t>(file.size, 1);
    std::error_code ignored;
    if (total > bytes) fs::remove(file.path, ignored);
  }
}

}  // namespace segsort
