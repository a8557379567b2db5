#include "blob/digest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#ifndef __clang_analyzer__  // which would analyse all of xxHash
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

namespace segsort {

std::string digest_of(std::string_view bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return {std::begin(canonical.digest), std::end(canonical.digest)};
}

std::string with_checksum(std::string bytes) {
  bytes += digest_of(bytes);
  return bytes;
}

std::optional<std::string_view> without_checksum(std::string_view bytes) {
  if (bytes.size() < kDigestSize) return std::nullopt;
  const std::string_view checked = bytes.substr(0, bytes.size() - kDigestSize);
  return bytes.ends_with(digest_of(checked)) ? std::optional(checked) : std::nullopt;
}

std::string in_hex(std::string_view bytes) {
  const std::span numbers(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return fmt::format("{:02x}", fmt::join(numbers, ""));
}

}  // namespace segsort
