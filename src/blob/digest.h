// A 128-bit hash, against accidents and not against attackers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace segsort {

constexpr std::size_t kDigestSize = 16;

// The bytes of XXH3-128, in its canonical order.
std::string digest_of(std::string_view bytes);

// The bytes and then their digest, and the reverse, which gives none if they have changed.
std::string with_checksum(std::string bytes);
std::optional<std::string_view> without_checksum(std::string_view bytes);

std::string in_hex(std::string_view bytes);

}  // namespace segsort
