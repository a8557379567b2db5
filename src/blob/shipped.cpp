#include "blob/shipped.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <map>

#include "blob/digest.h"
#include "blob/fields.h"
#include "os/files.h"
#include "os/os.h"

namespace segsort {
namespace {

namespace fs = std::filesystem;

using Kernels = std::vector<std::string>;

// Its file ends with a checksum. The digests are not compressed, so that a miss is quick.
struct Archive {
  std::uint32_t generation = 0;
  std::vector<std::string> digests;  // of each entry's source
  std::string compressed;            // all entries' kernels
};

template <class Fields, class A>
void transfer_archive(Fields& fields, A& archive) {
  fields.number(archive.generation);
  fields.list(archive.digests, [&](auto& digest) { fields.text(digest); });
  fields.text(archive.compressed);
}

template <class Fields, class K>
void transfer_kernels_of_entry(Fields& fields, K& kernels) {
  fields.list(kernels, [&](auto& kernel) { fields.text(kernel); });
}

std::string archive_name(const Recipe& recipe, const Maker& maker) {
  return fmt::format("{}.{}.sm_{}.{}", kAlgorithmNames.at(static_cast<std::size_t>(recipe.spec.algorithm)),
                     shipped_as(recipe.spec.key), recipe.archs.front(), maker.backend);
}

std::optional<fs::path> shipped_folder() {
  if (const auto chosen = os::environment("SEGSORT_KERNELS_DIR")) return os::path_of(*chosen);
  // A relative name would make it depend on the working directory.
  const fs::path library = os::library_holding(reinterpret_cast<const void*>(&shipped_folder));
  return library.is_absolute() ? std::optional(library.parent_path() / "segsort-kernels") : std::nullopt;
}

std::size_t size_from_zstd(std::size_t result) {
  if (ZSTD_isError(result) != 0) fail(SEGSORT_ERROR_INTERNAL, "zstd gave: {}", ZSTD_getErrorName(result));
  return result;
}

std::string compress(std::string_view bytes) {
  std::string result(ZSTD_compressBound(bytes.size()), '\0');
  result.resize(
      size_from_zstd(ZSTD_compress(result.data(), result.size(), bytes.data(), bytes.size(), ZSTD_maxCLevel())));
  return result;
}

std::string decompress(std::string_view bytes) {
  std::string result(size_from_zstd(ZSTD_getFrameContentSize(bytes.data(), bytes.size())), '\0');
  size_from_zstd(ZSTD_decompress(result.data(), result.size(), bytes.data(), bytes.size()));
  return result;
}

Archive read_archive(const fs::path& path) {
  const std::string bytes = os::read_file(path);
  const std::optional<std::string_view> checked = without_checksum(bytes);
  if (!checked) fail(SEGSORT_ERROR_BAD_BLOB, "the archive is damaged");
  FieldReader fields(*checked);
  Archive archive;
  transfer_archive(fields, archive);
  return archive;
}

}  // namespace

std::string shipped_as(const Type& keys) {
  return keys.has_nans() ? std::string(keys.name) : fmt::format("int{}", 8 * keys.size);
}

std::optional<Kernels> find_shipped(const Recipe& recipe, const Maker& maker, backend::RunsOn machine) try {
  const std::optional<fs::path> folder = shipped_folder();
  if (!folder) return std::nullopt;
  const Archive archive = read_archive(*folder / archive_name(recipe, maker));
  const auto found = std::ranges::find(archive.digests, maker.kernels_digest);
  if (found == archive.digests.end() || !backend::takes_generation(archive.generation, machine)) return std::nullopt;

  const std::string entries = decompress(archive.compressed);
  FieldReader fields(entries);
  Kernels kernels;
  for (auto entry = archive.digests.begin(); entry <= found; ++entry) {
    kernels.clear();
    transfer_kernels_of_entry(fields, kernels);
  }
  return kernels;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void write_shipped(const fs::path& folder, std::span<const Blob> blobs, std::uint32_t generation) {
  std::map<std::string, std::vector<const Blob*>> by_name;
  for (const Blob& blob : blobs) by_name[archive_name(blob.recipe, blob.maker)].push_back(&blob);
  create_directories(folder);
  for (const auto& [name, members] : by_name) {
    Archive archive{generation};
    FieldWriter entries;
    for (const Blob* blob : members) {
      archive.digests.push_back(blob->maker.kernels_digest);
      transfer_kernels_of_entry(entries, blob->kernels);
    }
    archive.compressed = compress(entries.bytes());
    FieldWriter fields;
    transfer_archive(fields, archive);
    os::replace_file(folder / name, with_checksum(fields.bytes()), os::Access::kUsual);
  }
}

}  // namespace segsort
