#include "support/reference.h"

#include <algorithm>
#include <bit>
#include <cmath>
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
  if (is_signed) return {.integer = extended};
  if (!is_float(kind)) return {.integer = static_cast<Signed>(bits - (Unsigned{1} << 127))};

  const double value = float_value(kind, bits);
  const int sign = extended < 0 ? -1 : 1;
  if (config.nan_order == SEGSORT_NAN_TOTAL_ORDER) {
    const auto payload = static_cast<Signed>(bits << (unused + 1) >> (unused + 1));
    return std::isnan(value) ? Rank{.side = sign, .integer = sign * payload} : Rank{.real = value, .integer = sign};
  }
  if (!std::isnan(value)) return {.real = value};
  return config.nan_order == SEGSORT_NAN_GREATEST ? Rank{.side = 1}
                                                  : Rank{.place = config.nan_order == SEGSORT_NAN_LAST ? 1 : -1};
}

// The indices of the segment's valid items, in sorted order.
std::vector<std::int64_t> sorted_keys(const Config& config, const Input& input, Segment segment) {
  const auto key = [&](std::int64_t i) { return &input.keys[i * config.key_size()]; };
  std::vector<std::int64_t> order;
  for (std::int64_t i = segment.begin; i < segment.end; ++i) {
    if (!input.is_null(i)) order.push_back(i);
  }
  if (const auto less = config.ordering != nullptr ? config.ordering->less : nullptr) {
    std::ranges::stable_sort(order, [&](std::int64_t i, std::int64_t j) {
      return config.order == SEGSORT_DESCENDING ? less(key(j), key(i)) : less(key(i), key(j));
    });
    return order;
  }

  std::vector<Rank> ranks(std::max<std::int64_t>(segment.end - segment.begin, 0));
  for (const std::int64_t i : order) ranks[i - segment.begin] = rank_of(config, key(i));
  std::ranges::stable_sort(order, [&](std::int64_t i, std::int64_t j) {
    const Rank& a = ranks[i - segment.begin];
    const Rank& b = ranks[j - segment.begin];
    if (a.place != b.place) return a.place < b.place;
    const auto first = std::tie(a.side, a.real, a.integer);
    const auto second = std::tie(b.side, b.real, b.integer);
    return config.order == SEGSORT_DESCENDING ? second < first : first < second;
  });
  return order;
}

std::uint32_t faults_of(const Config& config, const Input& input, Segment segment) {
  if (config.length != SEGSORT_NONE) {
    const std::int64_t length = segment.end - segment.begin;
    return length < 0 ? SEGSORT_FAULT_OUT_OF_RANGE : length > input.row_length ? SEGSORT_FAULT_TOO_LONG : 0;
  }
  if (segment.end <= segment.begin) return 0;
  const bool outside = segment.begin < 0 || segment.end > input.num_items;
  const bool too_long = input.max_segment_length != 0 && segment.end - segment.begin > input.max_segment_length;
  return (outside ? SEGSORT_FAULT_OUT_OF_RANGE : 0) | (too_long ? SEGSORT_FAULT_TOO_LONG : 0);
}

std::size_t most_kept(const Config& config, const Input& input, std::size_t segment) {
  if (!config.top_k()) return input.num_items;
  if (config.k_per_segment == SEGSORT_NONE) return input.k;
  const std::int64_t k = input.k_per_segment.at(segment);
  const bool wraps = k < 0 && (config.k_per_segment == SEGSORT_U32 || config.k_per_segment == SEGSORT_U64);
  return wraps ? input.k : std::clamp<std::int64_t>(k, 0, input.k);
}

void write_item(const Config& config, const Input& input, Segment segment, std::int64_t from, std::int64_t to,
                Output& output) {
  const std::size_t key_size = config.key_size();
  const std::size_t value_size = config.value_size();
  const std::int64_t position = config.index == SEGSORT_INDEX_IN_SEGMENT ? from - segment.begin : from;
  const auto* value = config.index != SEGSORT_NO_INDEX ? reinterpret_cast<const std::uint8_t*>(&position)
                                                       : input.values.data() + from * value_size;
  if (config.writes_keys())
    std::copy_n(input.keys.data() + from * key_size, key_size, output.keys.data() + to * key_size);
  std::copy_n(value, value_size, output.values.data() + to * value_size);
  if (output.mask.empty()) return;
  output.mask[to / 8] &= ~(1 << to % 8);
  if (!input.is_null(from)) output.mask[to / 8] |= 1 << to % 8;
}

}  // namespace

Output reference_sort(const Config& config, const Input& input) {
  Output output = unwritten_output(config, input);
  if (input.copies_gaps) {
    const auto copy = [&](const Bytes& from, Bytes& to, std::size_t size) {
      std::copy_n(from.begin(), input.num_items * size, to.begin());
    };
    if (config.writes_keys()) copy(input.keys, output.keys, config.key_size());
    copy(config.index != SEGSORT_NO_INDEX ? Bytes(output.values.size(), 0xff) : input.values, output.values,
         config.value_size());
  }
  if (!input.fill.empty()) {
    for (std::size_t at = 0; at < output.keys.size() && config.writes_keys(); ++at)
      output.keys[at] = input.fill[at % input.fill.size()];
    if (config.index != SEGSORT_NO_INDEX) std::ranges::fill(output.values, 0xff);
  }
  for (std::size_t s = 0; s < input.segments.size(); ++s) {
    const Segment segment = input.segments[s];
    if (const std::uint32_t faults = faults_of(config, input, segment); faults != 0) {
      if (input.wants_faults) output.faults |= faults;
      continue;
    }
    std::vector<std::int64_t> nulls;
    for (std::int64_t i = segment.begin; i < segment.end; ++i) {
      if (input.is_null(i)) nulls.push_back(i);
    }
    const std::int64_t null_count = std::ssize(nulls);
    if (!output.null_counts.empty()) std::memcpy(&output.null_counts[8 * s], &null_count, 8);

    std::vector<std::int64_t> order = sorted_keys(config, input, segment);
    order.insert(config.null_order == SEGSORT_NULLS_FIRST ? order.begin() : order.end(), nulls.begin(), nulls.end());
    order.resize(std::min(order.size(), most_kept(config, input, s)));
    if (config.by_position()) std::ranges::sort(order);
    std::int64_t to = config.top_k() ? static_cast<std::int64_t>(s) * input.k : segment.begin;
    for (const std::int64_t from : order) write_item(config, input, segment, from, to++, output);
  }
  return output;
}

}  // namespace test
