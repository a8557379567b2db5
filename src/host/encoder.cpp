#include "host/encoder.h"

#include <algorithm>

namespace segsort::host {
namespace {

// Those of the range, among the 64 from this one on.
u64 bits_within(Bits range, std::size_t first) {
  const auto below = [&](std::size_t bit) {
    return bit <= first ? 0 : bit >= first + 64 ? ~u64{0} : (u64{1} << (bit - first)) - 1;
  };
  return below(range.end) & ~below(range.begin);
}

// Calls use(encode, is_nan), with two functions of a scalar's bits. Of a key of 128 bits, only the upper half has a
// sign.
template <class Scalar, class Use>
void with_encoding(const KeyColumn& column, bool has_sign, Use use) {
  constexpr Scalar kGreatest = ~Scalar{0};
  constexpr Scalar kSign = kGreatest / 2 + 1;
  const Family family = column.type.family;
  const bool nan_is_greatest = column.nan_order == SEGSORT_NAN_GREATEST || column.nan_order == SEGSORT_NAN_TOTAL_ORDER;
  const Scalar direction = column.descending ? kGreatest : 0;
  const Scalar of_nan = nan_is_greatest ? ~direction : column.nan_order == SEGSORT_NAN_FIRST ? 0 : kGreatest;
  const auto never = [](Scalar /*bits*/) { return false; };
  const auto in_total_order = [](Scalar bits) -> Scalar { return bits ^ (bits >= kSign ? kGreatest : kSign); };

  if (family == Family::kTime) {
    // Its NaN is at one end, and a step of one wraps that round to the other.
    use([=](Scalar bits) -> Scalar { return (bits ^ kSign ^ direction) + of_nan - direction; },
        [](Scalar bits) { return bits == kSign; });
  } else if (family != Family::kFloat) {
    const Scalar flip = direction ^ (has_sign && family == Family::kSigned ? kSign : 0);
    use([=](Scalar bits) -> Scalar { return bits ^ flip; }, never);
  } else if (column.nan_order == SEGSORT_NAN_TOTAL_ORDER) {
    use([=](Scalar bits) -> Scalar { return in_total_order(bits) ^ direction; }, never);
  } else {
    const Scalar infinity = Scalar(kSign - 1) >> column.type.mantissa_bits << column.type.mantissa_bits;
    const auto is_nan = [=](Scalar bits) { return Scalar(bits & ~kSign) > infinity; };
    use(
        [=](Scalar bits) -> Scalar {
          return is_nan(bits) ? of_nan : in_total_order(bits == kSign ? 0 : bits) ^ direction;
        },
        is_nan);
  }
}

}  // namespace

Encoder::Encoder(std::span<const Column> columns, std::optional<Bits> bit_range) {
  std::size_t word = 0;
  int free_bits = 64;
  const auto add = [&](const Column& column, std::size_t offset, std::size_t size) {
    const int bits = size == 0 ? 1 : 8 * static_cast<int>(size);
    if (bits > free_bits) {
      ++word;
      free_bits = 64;
    }
    free_bits -= bits;
    fields_.push_back(
        {&column, offset, size, bit_range ? bits_within(*bit_range, 8 * offset) : ~u64{0}, word, free_bits});
  };
  for (const Column& column : columns) {
    if (!column.masks.empty()) add(column, 0, 0);
    if (column.keys.size == 16) add(column, 8, 8);
    add(column, 0, std::min<std::size_t>(column.keys.size, 8));
  }
}

void Encoder::encode(const Segment& segment, i64 first, std::size_t word, std::span<u64> words, Counts& counts) const {
  const Segment items{segment.index, segment.begin + first, std::ssize(words)};
  std::ranges::fill(words, 0);
  for (const Field& field : fields_) {
    if (field.word != word) continue;
    if (field.size == 0) add_nulls(field, items, words, counts);
    if (field.size == 1) add_keys<u8>(field, items, words, counts);
    if (field.size == 2) add_keys<u16>(field, items, words, counts);
    if (field.size == 4) add_keys<u32>(field, items, words, counts);
    if (field.size == 8) add_keys<u64>(field, items, words, counts);
  }
}

void Encoder::add_nulls(const Field& field, const Segment& items, std::span<u64> words, Counts& counts) {
  const bool are_last = field.column->order.null_order == SEGSORT_NULLS_LAST;
  for (i64 i = 0; i < items.length; ++i) {
    const bool is_null = !field.column->is_valid(items.begin + i);
    counts.nulls += is_null ? 1 : 0;
    words[i] |= (is_null == are_last ? u64{1} : 0) << field.shift;
  }
}

template <class Scalar>
void Encoder::add_keys(const Field& field, const Segment& items, std::span<u64> words, Counts& counts) {
  const Column& column = *field.column;
  const std::byte* const keys = column.keys.start_of(items) + field.offset;
  with_encoding<Scalar>(column.order, field.offset + field.size == column.keys.size, [&](auto encode, auto is_nan) {
    u32 nans = 0;
    const auto add = [&, counted = static_cast<Scalar>(field.counted_bits), shift = field.shift](std::size_t i,
                                                                                                 std::size_t stride) {
      Scalar bits = 0;
      std::memcpy(&bits, keys + i * stride, sizeof(bits));
      nans += is_nan(bits) ? 1 : 0;
      words[i] |= u64{Scalar(encode(bits) & counted)} << shift;
    };
    if (column.masks.empty() && column.keys.size == sizeof(Scalar)) {  // a loop that compilers vectorise
      for (std::size_t i = 0; i < words.size(); ++i) add(i, sizeof(Scalar));
    } else {
      for (i64 i = 0; i < items.length; ++i) {
        if (column.is_valid(items.begin + i)) add(i, column.keys.size);
      }
    }
    counts.nans += nans;
  });
}

}  // namespace segsort::host
