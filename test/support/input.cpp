#include "support/input.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace test {
namespace {

__extension__ using Wide = unsigned __int128;

class KeyMaker {
 public:
  KeyMaker(std::uint32_t kind, Random& random)
      : kind_(kind), bits_(8 * static_cast<int>(size_of(kind))), random_(random) {
    for (Wide& key : favourites_) key = random_bits();
  }

  Wide make(Keys kind, std::int64_t index, std::int64_t count) {
    switch (kind) {
      case Keys::kSmooth:
        return smooth();
      case Keys::kFew:
        return favourite(favourites_.size());
      case Keys::kEqual:
        return favourites_[0];
      case Keys::kLowEntropy: {
        Wide key = random_bits();
        for (int round = 0; round < 4; ++round) key &= random_bits();
        return key;
      }
      case Keys::kClustered:
        return favourite(4) ^ random_() % 64;
      case Keys::kCloseTwins:
        return previous_ = random_() % 16 == 0 ? previous_ ^ random_() % 4 : smooth();
      case Keys::kAscending:
        return index;
      case Keys::kDescending:
        return count - index;
      case Keys::kExtremes:
        return extreme();
      case Keys::kOneFrequent:
        return random_() % 2 == 0 ? favourites_[0] : smooth();
      case Keys::kOutliers:
        return random_() % 50 == 0 ? extreme() : is_float(kind_) ? smooth() : smooth() >> bits_ / 2;
      case Keys::kPackedPairs:
        return Wide{random_() % 16} << (bits_ - 6) | random_() % 1000 % (Wide{1} << bits_ / 3);
      case Keys::kManyClusters:
        return favourite(5) * (1 + random_() % 8) ^ random_() % 128;
      default:
        return random_bits();
    }
  }

 private:
  Wide random_bits() {
    const Wide upper = random_();
    return upper << 64 | random_();
  }

  Wide favourite(std::size_t among) { return favourites_.at(random_() % among); }

  Wide smooth() {
    const double number = normal_(random_);
    const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(number));
    if (kind_ == SEGSORT_F64) return std::bit_cast<std::uint64_t>(number);
    if (kind_ == SEGSORT_F32) return single;
    if (kind_ == SEGSORT_BF16) return single >> 16;
    if (kind_ == SEGSORT_F16) {
      const auto rebiased = std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(number) * 0x1p-112));
      return (single >> 16 & 0x8000) | rebiased >> 13;
    }
    return (Wide{1} << (bits_ - 2)) + static_cast<Wide>(std::ldexp(std::clamp(number + 8, 0.0, 16.0), bits_ - 6)) +
           random_() % 2;
  }

  Wide extreme() {
    const Wide sign = Wide{1} << (bits_ - 1);
    const int mantissa_bits = kind_ == SEGSORT_F64 ? 52 : kind_ == SEGSORT_F32 ? 23 : kind_ == SEGSORT_F16 ? 10 : 7;
    const Wide infinity = (sign - 1) >> mantissa_bits << mantissa_bits;
    const std::array<Wide, 7> magnitudes{0, 0, 1, infinity - 1, infinity, infinity + 1, sign - 1};
    const Wide magnitude = magnitudes.at(random_() % magnitudes.size());
    return random_() % 2 == 0 ? magnitude : magnitude | sign;
  }

  std::uint32_t kind_;
  int bits_;
  Random& random_;
  std::normal_distribution<double> normal_;
  std::array<Wide, 11> favourites_{};
  Wide previous_ = 0;
};

}  // namespace

Bytes make_keys(const Config& config, Keys kind, std::int64_t count, Random& random) {
  const std::size_t size = config.key_size();
  // A struct starts with a key for its operator, and has random bytes after that.
  const std::uint32_t field = config.ordering == &kProjectFloat ? SEGSORT_F32 : SEGSORT_I32;
  const std::uint32_t first = config.key.kind == SEGSORT_BYTES ? field : config.key.kind;
  KeyMaker maker(first, random);
  Bytes keys(count * size);
  if (size > size_of(first)) std::ranges::generate(keys, [&] { return static_cast<std::uint8_t>(random()); });
  for (std::int64_t i = 0; i < count; ++i) {
    const Wide key = maker.make(kind, i, count) & (first == SEGSORT_BOOL ? 1 : ~Wide{0});
    std::memcpy(&keys[i * size], &key, size_of(first));
  }
  return keys;
}

bool Input::is_null(std::int64_t item) const {
  return std::ranges::any_of(masks, [&](const Mask& mask) {
    const std::int64_t bit = mask.bit_offset + item;
    return (mask.bits.at(bit / 8) >> bit % 8 & 1) == 0;
  });
}

bool Input::has_consecutive_offsets(const Config& config) const {
  if (segments_as != SEGSORT_BY_POINTERS) return segments_as == SEGSORT_AS_OFFSETS;
  const auto are_apart = [](Segment a, Segment b) { return a.end != b.begin; };
  return config.offset_reader == nullptr && std::ranges::adjacent_find(segments, are_apart) == segments.end();
}

std::size_t outputs_of(const Config& config, const Input& input) {
  if (config.top_k() || config.selects()) return input.segments.size() * input.k;
  if (input.max_unique > 0) return input.max_unique;
  return config.columns.empty() ? input.keys.size() / config.key_size() : input.num_items;
}

Output unwritten_output(const Config& config, const Input& input) {
  const std::size_t segments = input.segments.size();
  const std::size_t items = outputs_of(config, input);
  const auto unwritten = [](bool exists, std::size_t size) { return Bytes(exists ? size : 0, kUnwritten); };
  const auto mask_for = [&](const Config& its) {
    return unwritten(its.nullable() && input.wants_mask_out && its.algorithm != SEGSORT_RANK, (items + 31) / 32 * 4);
  };
  const bool is_unique = config.algorithm == SEGSORT_UNIQUE;
  const bool counts_nulls = config.nullable() || config.nan_order == SEGSORT_NAN_OMIT;
  Output output{.keys = input.keys_in_place ? input.keys : unwritten(true, items * config.key_size()),
                .values = input.values_in_place ? input.values : unwritten(true, items * config.value_size()),
                .mask = mask_for(config),
                .null_counts = unwritten(counts_nulls && input.wants_null_counts, segments * 8),
                .results = unwritten(!is_unique || input.wants_sizes, items * size_of(config.result)),
                .offsets = unwritten(is_unique, (segments + 1) * size_of(config.result))};
  for (std::size_t i = 0; i < config.columns.size(); ++i) {
    const Config its = config.column(i);
    output.columns.push_back({.keys = unwritten(config.writes_keys(), items * its.key_size()),
                              .mask = config.writes_keys() ? mask_for(its) : Bytes{}});
  }
  return output;
}

Mask make_mask(std::int64_t items, double nulls, std::int64_t run, Random& random) {
  Mask mask{.bit_offset = static_cast<std::int64_t>(random() % 77)};
  mask.bits.resize((mask.bit_offset + items + 7) / 8);
  std::bernoulli_distribution is_null(nulls);
  bool null = is_null(random);
  for (std::size_t bit = 0; bit < 8 * mask.bits.size(); ++bit) {
    if (random() % run == 0) null = is_null(random);
    if (!null) mask.bits[bit / 8] |= 1 << bit % 8;
  }
  return mask;
}

void draw_k_and_masks(const Config& config, Input& input, Random& random) {
  const auto one_of = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  if (config.top_k()) {
    const std::int64_t most = std::max<std::int64_t>(400000 / std::max<std::size_t>(input.segments.size(), 1), 3);
    input.k = std::min<std::int64_t>(one_of({1, 4, 5, 30, 40, 300, 2000, 9000, 40000}), most);
    input.k_per_segment.resize(config.k_per_segment != SEGSORT_NONE ? input.segments.size() : 0);
    for (std::int64_t& k : input.k_per_segment) k = one_of({input.k, input.k + 9, input.k, input.k / 3, input.k - 7});
  }
  if (config.selects()) {
    input.k = one_of({1, 1, 2, 3, int{SEGSORT_MAX_SELECTED}});
    input.ranks.resize(config.method == SEGSORT_SELECT_RANKS ? input.k : 0);
    input.fractions.resize(input.k - input.ranks.size());
    for (std::int64_t& rank : input.ranks) rank = one_of({0, -1, 2, -40, 255, 700, 5000, -9000});
    for (double& q : input.fractions)
      q = one_of({0.5, 0.5, 0.25, 0.0, 1.0, std::generate_canonical<double, 53>(random)});
  }
  for (std::size_t i = 0; i < input.columns.size(); ++i) {
    const bool has_mask = config.column(i).nullable() && random() % 4 != 0;
    input.columns[i].masks.assign(has_mask ? 1 : 0, make_mask(input.num_items, 0.3, 1, random));
  }
  input.masks.clear();
  if (!config.nullable()) return;
  const int masks = one_of({1, 1, 1, 2, 3, int{SEGSORT_MAX_MASKS}, 0});
  const double nulls = one_of({0.1, 0.1, 0.001, 0.5, 0.99});
  while (std::ssize(input.masks) < masks)
    input.masks.push_back(make_mask(input.num_items, nulls / masks, one_of({1, 1, 40, 5000}), random));
}

void set_strides(const Config& config, Input& input, std::optional<std::int64_t> of_keys,
                 std::optional<std::int64_t> of_values) {
  const std::int64_t length = input.length_of_rows();
  const auto agree = [&](Bytes& items, std::int64_t size, std::int64_t stride) {
    const std::int64_t shared = (length - std::abs(stride)) * size;
    for (std::int64_t row = 1; row < std::ssize(input.segments) && shared > 0; ++row) {
      const auto begin = items.begin() + row * length * size;
      if (stride >= 0) std::copy_n(begin - shared, shared, begin);
      if (stride < 0) std::copy_n(begin - length * size, shared, begin - stride * size);
    }
  };
  if (config.key_reader == nullptr && config.columns.empty()) input.keys_stride = of_keys;
  if (config.value_reader == nullptr && config.value_size() > 0 && config.index == SEGSORT_NO_INDEX)
    input.values_stride = of_values;
  agree(input.keys, static_cast<std::int64_t>(config.key_size()), input.keys_stride.value_or(length));
  agree(input.values, static_cast<std::int64_t>(config.value_size()), input.values_stride.value_or(length));
  input.keys_in_place &= !input.keys_stride;
  input.values_in_place &= !input.values_stride;
}

Input make_input(const Config& config, const Lengths& lengths, Keys kind, std::uint64_t seed) {
  Random random(seed + static_cast<std::uint64_t>(kind));
  Input input;
  if (config.length != SEGSORT_NONE) input.row_length = std::ranges::max(lengths);
  for (const std::int64_t length : lengths) {
    input.segments.push_back({input.num_items, input.num_items + length});
    input.num_items += std::max(length, input.row_length);
  }
  if (config.columns.empty()) input.keys = make_keys(config, kind, input.num_items, random);
  // Ties in the earlier columns let the later ones count.
  for (std::size_t i = 0; i < config.columns.size(); ++i) {
    const Keys its_kind = i + 1 == config.columns.size() ? kind : i % 2 == 0 ? Keys::kOneFrequent : Keys::kExtremes;
    input.columns.push_back({.keys = make_keys(config.column(i), its_kind, input.num_items, random)});
  }
  input.values.resize(input.num_items * config.value_size());
  std::ranges::generate(input.values, [&] { return static_cast<std::uint8_t>(random()); });
  draw_k_and_masks(config, input, random);
  return input;
}

Input draw_input(const Config& config, Keys kind, Random& random) {
  const auto up_to = [&](std::int64_t limit) { return static_cast<std::int64_t>(1 + random() % limit); };
  const auto chance = [&] { return random() % 2 == 0; };
  Lengths lengths{up_to(8),           up_to(8),           0, up_to(30), up_to(100), up_to(256), 256 + up_to(1000),
                  1000 + up_to(7000), 8704 + up_to(10000)};
  std::ranges::shuffle(lengths, random);
  if (config.offset == SEGSORT_NONE) lengths.assign(lengths[0] < 256 ? 70 : 3, lengths[0]);
  if (config.length != SEGSORT_NONE)
    std::generate(lengths.begin() + 1, lengths.end(), [&] { return up_to(lengths[0] + 1) - 1; });

  Input input = make_input(config, lengths, kind, random());
  input.keys_in_place = chance() && config.may_sort_in_place() && config.key_reader == nullptr;
  input.values_in_place = chance() && config.may_sort_in_place() && config.value_reader == nullptr;
  input.spends_scratch = config.top_k() && chance();
  input.copies_gaps = config.algorithm == SEGSORT_SORT &&
                      (config.offset != SEGSORT_NONE || config.length != SEGSORT_NONE) && lengths[0] % 2 == 1;
  input.wants_mask_out = chance() || chance();
  input.wants_null_counts = chance() || chance();
  if (config.offset == SEGSORT_NONE) {
    if (chance() && !input.copies_gaps) input.segments.pop_back();
    const auto stride = [&] {
      return std::array{lengths[0] + up_to(9), -lengths[0] - 1, lengths[0] / 2, std::int64_t{0}}.at(random() % 4);
    };
    if (chance()) set_strides(config, input, stride(), chance() ? std::optional(stride()) : std::nullopt);
  } else if (chance()) {
    for (Segment& segment : input.segments) segment.end -= chance() ? 0 : std::min(up_to(3), segment.end);
    std::ranges::shuffle(input.segments, random);
  } else if (config.offset_reader == nullptr) {
    input.segments_as = random() % (SEGSORT_AS_IDS + 1);
  }
  draw_k_and_masks(config, input, random);
  const std::size_t masks = std::max(input.masks.size(), input.columns.size());
  if (chance()) input.byte_masks = random() % (1 << masks);
  input.flags |= (chance() ? SEGSORT_BYTE_MASK_OUT : 0) | (chance() ? SEGSORT_WHOLE_MASK_OUT : 0);
  input.flags |= chance() ? SEGSORT_CHECK_FIRST : 0;
  if (config.algorithm == SEGSORT_SORT || config.algorithm == SEGSORT_RANK) return input;
  const auto fill_for = [&](const Config& its) { return make_keys(its, Keys::kRandomBits, 1, random); };
  if (chance()) {
    const bool is_result = config.selects() && config.result != SEGSORT_NONE;
    if (config.columns.empty()) input.fill = fill_for(is_result ? Config{.key = {config.result}} : config);
    for (std::size_t i = 0; i < input.columns.size(); ++i) input.columns[i].fill = fill_for(config.column(i));
    const bool has_nulls = config.nullable() || std::ranges::any_of(config.columns, &segsort_column::null_order);
    if (config.top_k() && config.writes_keys() && has_nulls && input.wants_mask_out && chance())
      input.flags |= SEGSORT_FILL_NULLS | (chance() ? SEGSORT_KEEP_UNUSED : 0);
    if (config.index == SEGSORT_NO_INDEX && !input.has(SEGSORT_KEEP_UNUSED) && chance())
      input.value_fill.assign(config.value_size(), 0x77);
  }
  if (config.algorithm == SEGSORT_UNIQUE && chance()) input.max_unique = up_to(2 * input.num_items + 1);
  if (config.algorithm == SEGSORT_UNIQUE) input.wants_sizes = chance() || chance();
  return input;
}

Input input_of(const Config& config, Bytes keys, std::vector<Segment> segments) {
  Input input{.keys = std::move(keys), .segments = std::move(segments)};
  input.num_items = static_cast<std::int64_t>(input.keys.size() / config.key_size());
  if (input.segments.empty()) input.segments.push_back({0, input.num_items});
  const std::size_t size = config.value_size();
  input.values.resize(input.num_items * size);
  for (std::int64_t i = 0; i < input.num_items && size > 0; ++i)
    std::memcpy(&input.values[i * size], &i, std::min(size, sizeof(i)));
  return input;
}

}  // namespace test
