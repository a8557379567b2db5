#include <fmt/format.h>

#include <array>

#include "spec/spec.h"

namespace segsort {
namespace {

constexpr std::array kNanOrders{"greatest", "last", "first", "total_order"};
constexpr std::array kIndices{"none", "in_segment", "in_array"};

std::string describe(const Type& type) {
  if (!type.exists()) return "null";
  return fmt::format(R"({{"type": "{}", "size": {}, "alignment": {}}})", type.name, type.size, type.alignment);
}

}  // namespace

std::string describe(const Spec& spec, std::string_view backend, std::span<const Arch> archs) {
  return fmt::format(
      R"({{"backend": "{}", "archs": [{}], "algorithm": "sort", "keys": {}, "values": {}, "offsets": {}, )"
      R"("index": "{}", "order": "{}", "nan_order": "{}", "keys_out": {}}})",
      backend, fmt::join(archs, ", "), describe(spec.key), describe(spec.value), describe(spec.offset),
      kIndices.at(spec.index), spec.descending ? "descending" : "ascending", kNanOrders.at(spec.nan_order),
      spec.writes_keys);
}

}  // namespace segsort
