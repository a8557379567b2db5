// A 128-bit hash, against accidents and not against attackers.
#pragma once

#include <string>
#include <string_view>

namespace segsort {

constexpr std::size_t kDigestSize = 16;

// The bytes of XXH3-128, in its canonical order.
std::string digest_of(std::string_view bytes);

std::string in_hex(std::string_view bytes);

}  // namespace segsort
