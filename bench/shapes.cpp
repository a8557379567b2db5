#include "shapes.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

using Random = std::mt19937_64;
using NextLength = std::function<std::int64_t(Random&, bool is_first)>;

NextLength parse_shape(const std::string& shape, std::int32_t items) {
  const auto up_to = [](Random& random, std::int64_t limit) {
    return limit - static_cast<std::int64_t>(random() % (limit - limit / 2));
  };
  if (shape == "one") return [=](Random&, bool) { return items; };
  if (shape == "giant") return [=](Random& random, bool is_first) { return is_first ? items / 2 : up_to(random, 16); };
  if (shape == "power") {
    return [](Random& random, bool) {
      return static_cast<std::int64_t>(std::min(4 / (1 - std::generate_canonical<double, 53>(random)), 0x1p20));
    };
  }
  std::int32_t limit = 0;
  const char* end = shape.data() + shape.size();
  if (shape.size() > 1 && std::from_chars(shape.data() + 1, end, limit).ptr == end && limit > 0) {
    if (shape[0] == 'f') return [=](Random&, bool) { return limit; };
    if (shape[0] == 'u') return [=](Random& random, bool) { return up_to(random, limit); };
  }
  throw std::invalid_argument("unknown shape '" + shape + "': use uLENGTH, fLENGTH, power, giant or one");
}

}  // namespace

std::vector<std::int32_t> make_offsets(const std::string& shape, std::int32_t items) {
  const NextLength next_length = parse_shape(shape, items);
  Random random(1);
  std::vector<std::int32_t> offsets{0};
  while (offsets.back() < items) {
    const std::int64_t end = offsets.back() + next_length(random, offsets.size() == 1);
    offsets.push_back(static_cast<std::int32_t>(std::min<std::int64_t>(end, items)));
  }
  return offsets;
}

}  // namespace bench
