// A dispatch's input and output on the host, and ways to make inputs.
#pragma once

#include <cstring>
#include <optional>
#include <random>
#include <vector>

#include "support/config.h"

namespace test {

using Bytes = std::vector<std::uint8_t>;
using Lengths = std::vector<std::int64_t>;
using Random = std::mt19937_64;

// What an output holds where nothing was written.
constexpr std::uint8_t kUnwritten = 0xcd;
constexpr std::uint32_t kGap = 0x01010101U * kUnwritten;

struct Segment {
  std::int64_t begin;
  std::int64_t end;
};

struct Mask {
  Bytes bits;  // no longer than its items need
  std::int64_t bit_offset = 0;
};

struct Input {
  std::int64_t num_items = 0;
  Bytes keys;
  Bytes values;
  std::vector<Segment> segments;  // for a handle with no offsets, each at the start of its row
  std::int64_t row_length = 0;    // for a handle with lengths
  std::int64_t max_segment_length = 0;
  bool keys_in_place = false;
  bool values_in_place = false;
  bool wants_faults = true;
  bool spends_scratch = false;
  bool copies_gaps = false;
  std::uint32_t flags = 0;  // any others

  // The form in which the dispatch is given the segments, which must have that form. With rows, they are still counted
  // from the start of the array here.
  std::uint32_t segments_as = SEGSORT_BY_POINTERS;
  std::uint32_t bounds_type = SEGSORT_NONE;
  std::int64_t num_rows = 0;
  std::uint32_t byte_masks = 0;  // the dispatch is given those masks as bytes

  // How rows lie on the device; `keys` and `values` are always dense. Rows that overlap must agree.
  std::optional<std::int64_t> keys_stride;
  std::optional<std::int64_t> values_stride;

  std::int64_t k = 0;
  Bytes fill;  // a key or a result, or nothing
  Bytes value_fill;
  std::int64_t max_unique = 0;
  Lengths ranks;
  std::vector<double> fractions;
  std::vector<Input> columns;  // each with keys, at most one mask, and a fill
  Lengths k_per_segment;
  std::vector<Mask> masks;
  bool wants_mask_out = true;
  bool wants_null_counts = true;
  bool wants_sizes = true;  // of groups of equal keys

  [[nodiscard]] bool has(std::uint32_t flag) const { return (flags & flag) != 0; }

  // Whether the dispatch is given one array of offsets, and not pairs.
  [[nodiscard]] bool has_consecutive_offsets(const Config& config) const;

  [[nodiscard]] bool is_null(std::int64_t item) const;
  [[nodiscard]] std::int64_t length_of_rows() const {
    return row_length > 0 || segments.empty() ? row_length : segments[0].end;
  }
};

struct Output {
  Bytes keys;
  Bytes values;
  Bytes mask;
  Bytes null_counts;
  std::uint32_t faults = 0;
  Bytes results;
  Bytes offsets;
  std::vector<Output> columns;

  bool operator==(const Output&) const = default;
};

// The items that each output holds.
std::size_t outputs_of(const Config& config, const Input& input);

// The outputs before the dispatch.
Output unwritten_output(const Config& config, const Input& input);

enum class Keys {
  kRandomBits,  // for floats this has NaNs, infinities and every exponent
  kSmooth,      // normally distributed
  kFew,
  kEqual,
  kLowEntropy,  // most bits clear
  kClustered,   // far apart, and differing within a cluster only in their lowest bits
  kCloseTwins,  // smooth, with some that differ from another only in their lowest bits
  kAscending,
  kDescending,
  kExtremes,      // zeros, infinities, NaNs and the ends of the type's range
  kOneFrequent,   // half are one key
  kOutliers,      // close together, but for a few extremes
  kPackedPairs,   // a small number in the highest bits, and another in the lowest
  kManyClusters,  // more than a sample can find
  kCount
};

Bytes make_keys(const Config& config, Keys kind, std::int64_t count, Random& random);

// Each item is null with this chance, in runs of about `run` items.
Mask make_mask(std::int64_t items, double nulls, std::int64_t run, Random& random);

// Draws what else the config needs: k or the wanted ranks, each segment's k, and masks.
void draw_k_and_masks(const Config& config, Input& input, Random& random);

// Gives rows a stride, and makes the items agree where that overlaps them.
void set_strides(const Config& config, Input& input, std::optional<std::int64_t> of_keys,
                 std::optional<std::int64_t> of_values);

// Segments of these lengths, side by side or in rows as long as the longest, with random values, and drawn k and masks.
Input make_input(const Config& config, const Lengths& lengths, Keys kind, std::uint64_t seed = 1);

// Lengths that reach every kernel, and by chance other forms of segments and masks, gaps, strides, shuffled segments
// and sorting in place.
Input draw_input(const Config& config, Keys kind, Random& random);

template <class T>
Bytes bytes_of(const std::vector<T>& elements) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(elements.data());
  return {first, first + elements.size() * sizeof(T)};
}

template <class T>
std::vector<T> elements_of(const Bytes& bytes) {
  std::vector<T> elements(bytes.size() / sizeof(T));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::uint8_t*>(elements.data()));
  return elements;
}

// Each value is its index. With no segments given, all the keys form one.
Input input_of(const Config& config, Bytes keys, std::vector<Segment> segments = {});

}  // namespace test
