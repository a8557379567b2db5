#include "shapes.h"

#include <algorithm>
#include <functional>
#include <random>
#include <regex>
#include <stdexcept>

namespace bench {
namespace {

using Random = std::mt19937_64;
using NextLength = std::function<std::int64_t(Random&, bool is_first)>;

std::int64_t between(Random& random, std::int64_t least, std::int64_t most) {
  return most - static_cast<std::int64_t>(random() % (most - least + 1));
}

NextLength parse_shape(const std::string& shape, std::int32_t items) {
  if (shape == "one") return [=](Random&, bool) { return items; };
  if (shape == "giant")
    return [=](Random& random, bool is_first) { return is_first ? items / 2 : between(random, 9, 16); };
  if (shape == "power") {
    return [](Random& random, bool) {
      return static_cast<std::int64_t>(std::min(4 / (1 - std::generate_canonical<double, 53>(random)), 0x1p20));
    };
  }
  // uLENGTH is short for the upper half of the lengths up to that one, and fLENGTH for LENGTH.
  std::smatch parts;
  if (std::regex_match(shape, parts, std::regex(R"((?:(\d{1,9})-|(u)|f)?(\d{1,9}))"))) {
    const std::int64_t most = std::stoll(parts[3]);
    const std::int64_t least = parts[1].matched ? std::stoll(parts[1]) : parts[2].matched ? most / 2 + 1 : most;
    if (most > 0 && least <= most) return [=](Random& random, bool) { return between(random, least, most); };
  }
  throw std::invalid_argument("unknown shape '" + shape + "': use LENGTH, LEAST-MOST, power, giant or one");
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
