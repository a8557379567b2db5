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

std::string in_hex(std::string_view bytes) {
  const std::span numbers(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return fmt::format("{:02x}", fmt::join(numbers, ""));
}

}  // namespace segsort
