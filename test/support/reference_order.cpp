#include "support/reference_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

namespace test {
namespace {

__extension__ using Signed = __int128;
__extension__ using Unsigned = unsigned __int128;

// Keys order as these do, field by field.
struct Rank {
  int place = 0;  // -1 before all numbers and 1 after them, whatever the direction
  int side = 0;   // -1 below all numbers and 1 above them
  double real = 0;
  Signed integer = 0;
};

double half_value(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const double mantissa = bits & 1023;
  const double magnitude = exponent == 31  ? (mantissa == 0 ? INFINITY : NAN)
                           : exponent == 0 ? std::ldexp(mantissa, -24)
                                           : std::ldexp(1024 + mantissa, exponent - 25);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double float_value(std::uint32_t kind, Unsigned bits) {
  if (kind == SEGSORT_F16) return half_value(static_cast<unsigned>(bits));
  if (kind == SEGSORT_F64) return std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  return std::bit_cast<float>(static_cast<std::uint32_t>(kind == SEGSORT_BF16 ? bits << 16 : bits));
}

Rank rank_of_nan(const Config& config) {
  const bool is_greatest = config.nan_order == SEGSORT_NAN_GREATEST || config.nan_order == SEGSORT_NAN_TOTAL_ORDER;
  if (is_greatest && !config.propagates_nans()) return {.side = 1};
  return {.place = config.nan_order == SEGSORT_NAN_FIRST ? -1 : 1};
}

Rank rank_of(const Config& config, const std::uint8_t* key) {
  const std::uint32_t kind = config.ordering != nullptr ? config.ordering->projected : config.key.kind;
  Unsigned bits = 0;
  if (config.ordering != nullptr) {
    config.ordering->project(key, &bits);
  } else {
    std::memcpy(&bits, key, size_of(kind));
  }
  const int unused = 128 - 8 * static_cast<int>(size_of(kind));
  const Signed extended = static_cast<Signed>(bits << unused) >> unused;
  const bool is_signed = kind >= SEGSORT_I8 && kind <= SEGSORT_I128;
  if ((config.flags & SEGSORT_BUILD_BIT_RANGE) != 0) {
    const Unsigned flipped = is_signed ? bits ^ Unsigned { 1 } << (127 - unused) : bits;
    Unsigned range = 0;
    for (std::uint32_t bit = config.end_bit; bit > config.begin_bit; --bit)
      range = 2 * range + (flipped >> (bit - 1) & 1);
    return {.integer = static_cast<Signed>(range - (Unsigned{1} << 127))};
  }
  if (kind == SEGSORT_TIME && extended == INT64_MIN) return rank_of_nan(config);
  if (is_signed || kind == SEGSORT_TIME) return {.integer = extended};
  if (!is_float(kind)) return {.integer = static_cast<Signed>(bits - (Unsigned{1} << 127))};

  const double value = float_value(kind, bits);
  const int sign = extended < 0 ? -1 : 1;
  if (config.nan_order == SEGSORT_NAN_TOTAL_ORDER) {
    const auto payload = static_cast<Signed>(bits << (unused + 1) >> (unused + 1));
    return std::isnan(value) ? Rank{.side = sign, .integer = sign * payload} : Rank{.real = value, .integer = sign};
  }
  return std::isnan(value) ? rank_of_nan(config) : Rank{.real = value};
}

// Compares items of one segment, by their indices.
class Order {
 public:
  Order(Config its, const Input& input, Segment segment)
      : config_(std::move(its)), input_(input), begin_(segment.begin) {
    for (std::int64_t i = segment.begin; i < segment.end; ++i) {
      const bool is_null = input.is_null(i);
      const Rank null{.place = config_.null_order == SEGSORT_NULLS_FIRST ? -kNullPlace : kNullPlace};
      ranks_.push_back(is_null ? null : config_.has_comparator() ? Rank{} : rank_of(config_, key(i)));
    }
  }

  bool operator()(std::int64_t i, std::int64_t j) const {
    if (rank(i).place != rank(j).place || std::abs(rank(i).place) == kNullPlace) return rank(i).place < rank(j).place;
    if (config_.order == SEGSORT_DESCENDING) std::swap(i, j);
    if (config_.has_comparator()) return config_.ordering->less(key(i), key(j));
    const Rank& a = rank(i);
    const Rank& b = rank(j);
    return std::tie(a.side, a.real, a.integer) < std::tie(b.side, b.real, b.integer);
  }

 private:
  static constexpr int kNullPlace = 2;

  [[nodiscard]] const std::uint8_t* key(std::int64_t i) const { return &input_.keys[i * config_.key_size()]; }
  [[nodiscard]] const Rank& rank(std::int64_t i) const { return ranks_[i - begin_]; }

  Config config_;
  const Input& input_;
  std::int64_t begin_;
  std::vector<Rank> ranks_;
};

// From the last column to the first.
std::vector<Order> orders_of(const Config& config, const Input& input, Segment segment) {
  std::vector<Order> orders;
  if (config.columns.empty()) orders.emplace_back(config, input, segment);
  for (std::size_t i = config.columns.size(); i-- > 0;)
    orders.emplace_back(config.column(i), input.columns[i], segment);
  return orders;
}

}  // namespace

Lengths sorted_items(const Config& config, const Input& input, Segment segment) {
  Lengths items(std::max(segment.end, segment.begin) - segment.begin);
  std::iota(items.begin(), items.end(), segment.begin);
  for (const Order& order : orders_of(config, input, segment)) std::ranges::stable_sort(items, std::cref(order));
  return items;
}

std::vector<Lengths> groups_of_equals(const Config& config, const Input& input, Segment segment) {
  const std::vector<Order> orders = orders_of(config, input, segment);
  std::vector<Lengths> groups;
  for (const std::int64_t item : sorted_items(config, input, segment)) {
    const auto differs = [&](const Order& order) { return order(groups.back().back(), item); };
    if (groups.empty() || std::ranges::any_of(orders, differs)) groups.emplace_back();
    groups.back().push_back(item);
  }
  return groups;
}

double value_of(const Config& config, const Input& input, std::int64_t item) {
  const std::uint32_t kind = config.key.kind;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &input.keys[item * size_of(kind)], size_of(kind));
  if (is_float(kind)) return float_value(kind, bits);
  if (kind == SEGSORT_TIME && bits == std::uint64_t{1} << 63) return NAN;
  const std::size_t unused = 64 - 8 * size_of(kind);
  const bool is_signed = kind >= SEGSORT_I8 && kind <= SEGSORT_I64;
  return is_signed ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
                   : static_cast<double>(bits);
}

}  // namespace test
