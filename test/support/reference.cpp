#include "support/reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "support/limits.h"
#include "support/reference_order.h"

namespace test {
namespace {

// Apart from overlaps.
std::uint32_t own_faults_of(const Config& config, const Input& input, std::size_t s) {
  const Segment segment = input.segments[s];
  if (config.length != SEGSORT_NONE) {
    const std::int64_t length = segment.end - segment.begin;
    return length < 0 ? SEGSORT_FAULT_OUT_OF_RANGE : length > input.row_length ? SEGSORT_FAULT_TOO_LONG : 0;
  }
  if (segment.end < segment.begin && input.segments_as == SEGSORT_AS_SIZES) return SEGSORT_FAULT_NEGATIVE_SIZE;
  if (segment.end < segment.begin && input.has_consecutive_offsets(config) && !input.has(SEGSORT_DISJOINT))
    return SEGSORT_FAULT_DECREASING;
  if (segment.end <= segment.begin) return 0;
  const std::int64_t rows = std::max<std::int64_t>(input.num_rows, 1);
  const std::int64_t row = static_cast<std::int64_t>(s) / (std::ssize(input.segments) / rows);
  const std::int64_t length = input.num_items / rows;
  const bool outside = segment.begin < row * length || segment.end > (row + 1) * length;
  const bool too_long = input.max_segment_length != 0 && segment.end - segment.begin > input.max_segment_length;
  return (outside ? SEGSORT_FAULT_OUT_OF_RANGE : 0) | (too_long ? SEGSORT_FAULT_TOO_LONG : 0);
}

// Longer segments must not overlap.
std::int64_t longest_window(const Config& config, const Input& input) {
  const bool selects = config.top_k() && !config.has_comparator() && input.k <= kMostSelected;
  if (selects) return INT64_MAX;
  return config.selects() || (config.top_k() && !config.by_position()) ? kLongestPiece : 0;
}

std::vector<std::uint32_t> faults_of(const Config& config, const Input& input) {
  std::vector<std::uint32_t> faults(input.segments.size());
  std::multiset<std::int64_t> begins;
  const auto takes_part = [&](std::size_t s) {
    const Segment segment = input.segments[s];
    return faults[s] == 0 && segment.begin < segment.end && segment.end - segment.begin > longest_window(config, input);
  };
  for (std::size_t s = 0; s < faults.size(); ++s) {
    faults[s] = own_faults_of(config, input, s);
    if (takes_part(s)) begins.insert(input.segments[s].begin);
  }
  if (input.has_consecutive_offsets(config)) return faults;
  for (std::size_t s = 0; s < faults.size(); ++s) {
    if (!takes_part(s)) continue;
    const auto next = std::next(begins.lower_bound(input.segments[s].begin));
    if (next != begins.end() && *next < input.segments[s].end) faults[s] = SEGSORT_FAULT_OVERLAP;
  }
  return faults;
}

std::size_t most_kept(const Config& config, const Input& input, std::size_t segment) {
  if (!config.top_k()) return input.num_items;
  if (config.k_per_segment == SEGSORT_NONE) return input.k;
  const std::int64_t k = input.k_per_segment.at(segment);
  const bool wraps = k < 0 && (config.k_per_segment == SEGSORT_U32 || config.k_per_segment == SEGSORT_U64);
  return wraps ? input.k : std::clamp<std::int64_t>(k, 0, input.k);
}

void write_bit(Bytes& mask, std::int64_t at, bool is_set) {
  if (!mask.empty()) mask[at / 8] = (mask[at / 8] & ~(1 << at % 8)) | (is_set ? 1 << at % 8 : 0);
}

void write_number(Bytes& array, std::uint32_t kind, std::int64_t at, double number) {
  if (array.empty()) return;
  const Bytes bytes = kind == SEGSORT_F32   ? bytes_of<float>({static_cast<float>(number)})
                      : kind == SEGSORT_F64 ? bytes_of<double>({number})
                                            : bytes_of<std::int64_t>({static_cast<std::int64_t>(number)});
  std::copy_n(bytes.begin(), size_of(kind), &array[at * size_of(kind)]);
}

void write_item(const Config& config, const Input& input, Segment segment, std::int64_t from, std::int64_t to,
                Output& output) {
  const std::size_t key_size = config.key_size();
  const std::size_t value_size = config.value_size();
  const std::int64_t row_length = config.offset == SEGSORT_NONE
                                      ? input.length_of_rows()
                                      : input.num_items / std::max<std::int64_t>(input.num_rows, 1);
  const std::int64_t position = config.index == SEGSORT_INDEX_IN_SEGMENT ? from - segment.begin
                                : config.index == SEGSORT_INDEX_IN_ROW   ? from % row_length
                                                                         : from;
  const auto* value = config.index != SEGSORT_NO_INDEX ? reinterpret_cast<const std::uint8_t*>(&position)
                                                       : input.values.data() + from * value_size;
  if (config.writes_keys())
    std::copy_n(input.keys.data() + from * key_size, key_size, output.keys.data() + to * key_size);
  std::copy_n(value, value_size, output.values.data() + to * value_size);
  write_bit(output.mask, to, !input.is_null(from));
  for (std::size_t i = 0; i < config.columns.size(); ++i)
    write_item(config.column(i), input.columns[i], segment, from, to, output.columns[i]);
}

void fill_null(const Config& config, const Input& input, std::int64_t from, std::int64_t to, Output& output) {
  if (input.is_null(from)) std::ranges::copy(input.fill, &output.keys[to * config.key_size()]);
  for (std::size_t i = 0; i < config.columns.size(); ++i)
    fill_null(config.column(i), input.columns[i], from, to, output.columns[i]);
}

// As they start, for the places that no item goes to.
void write_masks(const Input& input, std::int64_t outputs, bool as_input, bool pads, Output& output) {
  for (std::int64_t i = 0; i < (pads ? 8 * std::ssize(output.mask) : outputs); ++i)
    write_bit(output.mask, i, as_input && i < outputs && !input.is_null(i));
  for (std::size_t i = 0; i < input.columns.size(); ++i)
    write_masks(input.columns[i], outputs, as_input, pads, output.columns[i]);
}

// From item `first` on.
void fill_values(const Input& input, std::int64_t first, Output& output) {
  const Bytes& fill = input.value_fill;
  for (std::size_t at = first * fill.size(); !fill.empty() && at < output.values.size(); ++at)
    output.values[at] = fill[at % fill.size()];
}

bool fills_unused(const Input& input) {
  return !(input.columns.empty() ? input.fill : input.columns[0].fill).empty() && !input.has(SEGSORT_KEEP_UNUSED);
}

// From item `first` on.
void fill_outputs(const Config& config, const Bytes& fill, std::int64_t first, Output& output) {
  Bytes& filled = config.selects() && config.result != SEGSORT_NONE ? output.results : output.keys;
  if (&filled == &output.results || config.writes_keys()) {
    for (std::size_t at = first * fill.size(); at < filled.size(); ++at) filled[at] = fill[at % fill.size()];
  }
  if (config.index != SEGSORT_NO_INDEX)
    std::fill(output.values.begin() + first * static_cast<std::int64_t>(config.value_size()), output.values.end(),
              0xff);
}

// With the caller's fill, or each column's. Returns whether there is one.
bool fill_unused(const Config& config, const Input& input, std::int64_t first, Output& output) {
  const Bytes& fill = config.columns.empty() ? input.fill : input.columns[0].fill;
  if (!fills_unused(input)) return false;
  fill_values(input, first, output);
  fill_outputs(config, fill, first, output);
  for (std::size_t i = 0; i < config.columns.size(); ++i)
    fill_outputs(config.column(i), input.columns[i].fill, first, output.columns[i]);
  return true;
}

Bytes default_fill(const Config& config) {
  const std::map<std::uint32_t, Bytes> nans{{SEGSORT_F16, {0, 0x7e}},
                                            {SEGSORT_BF16, {0xc0, 0x7f}},
                                            {SEGSORT_F32, bytes_of<float>({NAN})},
                                            {SEGSORT_F64, bytes_of<double>({NAN})},
                                            {SEGSORT_TIME, bytes_of<std::int64_t>({INT64_MIN})}};
  const auto found = nans.find(config.result != SEGSORT_NONE ? config.result : config.key.kind);
  return found != nans.end() ? found->second : Bytes(config.key_size());
}

// What an output has unless a segment writes there.
void write_background(const Config& config, const Input& input, Output& output) {
  const bool is_whole = input.has(SEGSORT_WHOLE_MASK_OUT);
  if (is_whole || input.copies_gaps || fills_unused(input) || config.selects())
    write_masks(input, static_cast<std::int64_t>(outputs_of(config, input)), config.algorithm == SEGSORT_SORT, is_whole,
                output);
  if (input.copies_gaps) {
    const auto copy = [&](const Bytes& from, Bytes& to, std::size_t size) {
      std::copy_n(from.begin(), input.num_items * size, to.begin());
    };
    if (config.writes_keys()) copy(input.keys, output.keys, config.key_size());
    copy(config.index != SEGSORT_NO_INDEX ? Bytes(output.values.size(), 0xff) : input.values, output.values,
         config.value_size());
    for (std::size_t i = 0; i < config.columns.size() && config.writes_keys(); ++i)
      copy(input.columns[i].keys, output.columns[i].keys, config.column(i).key_size());
  }
  if (config.selects()) {
    fill_outputs(config, input.fill.empty() ? default_fill(config) : input.fill, 0, output);
    fill_values(input, 0, output);
  }
  if (config.top_k()) fill_unused(config, input, 0, output);
}

bool is_nan(const Config& config, const Input& input, std::int64_t item) {
  return (is_float(config.key.kind) || config.key.kind == SEGSORT_TIME) && std::isnan(value_of(config, input, item));
}

bool is_left_out(const Config& config, const Input& input, std::int64_t item) {
  return input.is_null(item) || (config.nan_order == SEGSORT_NAN_OMIT && is_nan(config, input, item));
}

double between(double low, double high, double weight) {
  const double distance = high - low;
  const double found = low == high            ? low
                       : std::isinf(distance) ? low * (1 - weight) + high * weight
                       : weight < 0.5         ? low + distance * weight
                                              : high - distance * (1 - weight);
  return std::isnan(found) ? NAN : found;
}

void select(const Config& config, const Input& input, std::int64_t s, Output& output) {
  Lengths items = sorted_items(config, input, input.segments[s]);
  std::erase_if(items, [&](std::int64_t item) { return is_left_out(config, input, item); });
  if (items.empty()) return;
  if (config.propagates_nans() && is_nan(config, input, items.back()))
    items.assign(items.size(), Lengths::value_type{items.back()});
  const auto count = static_cast<double>(items.size());
  for (std::int64_t i = 0; i < input.k; ++i) {
    const double rank = config.method != SEGSORT_SELECT_RANKS
                            ? (count - 1) * input.fractions[i]
                            : static_cast<double>(input.ranks[i]) + (input.ranks[i] < 0 ? count : 0);
    if (rank < 0 || rank >= count) continue;
    const auto item_at = [&](double at) { return items.at(static_cast<std::size_t>(at)); };
    const std::int64_t to = s * input.k + i;
    if (config.result == SEGSORT_NONE) {
      const double taken = config.method == SEGSORT_SELECT_HIGHER    ? std::ceil(rank)
                           : config.method == SEGSORT_SELECT_NEAREST ? std::nearbyint(rank)
                                                                     : std::floor(rank);
      write_item(config, input, input.segments[s], item_at(taken), to, output);
    } else {
      const double weight = config.method == SEGSORT_SELECT_LINEAR ? rank - std::floor(rank) : 0.5;
      write_number(output.results, config.result, to,
                   between(value_of(config, input, item_at(std::floor(rank))),
                           value_of(config, input, item_at(std::ceil(rank))), weight));
      write_bit(output.mask, to, true);
    }
  }
}

void rank(const Config& config, const Input& input, Segment segment, Output& output) {
  double ordinal = 0;
  double dense = 0;
  for (const Lengths& group : groups_of_equals(config, input, segment)) {
    const double least = ordinal + 1;
    const double most = ordinal + static_cast<double>(group.size());
    ++dense;
    for (const std::int64_t item : group) {
      const std::array by_method{++ordinal, least, most, dense, (least + most) / 2};
      write_number(output.results, config.result, item, by_method.at(config.method));
    }
  }
}

void unique(const Config& config, const Input& input, const std::vector<std::uint32_t>& faults, Output& output) {
  const auto outputs = static_cast<std::int64_t>(outputs_of(config, input));
  std::int64_t used = 0;
  write_number(output.offsets, config.result, 0, 0);
  for (std::int64_t s = 0; s < std::ssize(input.segments); ++s) {
    const Segment segment = faults[s] == 0 ? input.segments[s] : Segment{};
    for (const Lengths& group : groups_of_equals(config, input, segment)) {
      if (used++ >= outputs) continue;
      write_item(config, input, segment, group[0], used - 1, output);
      write_number(output.results, config.result, used - 1, static_cast<double>(group.size()));
    }
    write_number(output.offsets, config.result, s + 1, static_cast<double>(used));
  }
  if (used >= outputs || !fill_unused(config, input, used, output)) return;
  for (; used < outputs; ++used) write_number(output.results, config.result, used, 0);
}

void sort(const Config& config, const Input& input, std::int64_t s, Output& output) {
  const Segment segment = input.segments[s];
  Lengths order = sorted_items(config, input, segment);
  order.resize(std::min(order.size(), most_kept(config, input, s)));
  if (config.by_position()) std::ranges::sort(order);
  std::int64_t to = config.top_k() ? s * input.k : segment.begin;
  for (const std::int64_t from : order) {
    write_item(config, input, segment, from, to, output);
    if (input.has(SEGSORT_FILL_NULLS)) fill_null(config, input, from, to, output);
    ++to;
  }
}

}  // namespace

Output reference_sort(const Config& config, const Input& input) {
  Output output = unwritten_output(config, input);
  write_background(config, input, output);
  const std::vector<std::uint32_t> faults = faults_of(config, input);
  for (std::int64_t s = 0; s < std::ssize(input.segments); ++s) {
    const Segment segment = input.segments[s];
    output.faults |= faults[s];
    if (faults[s] != 0) continue;
    double nulls = 0;
    for (std::int64_t i = segment.begin; i < segment.end; ++i) nulls += is_left_out(config, input, i) ? 1 : 0;
    write_number(output.null_counts, SEGSORT_I64, s, nulls);

    if (config.algorithm <= SEGSORT_TOP_K) sort(config, input, s, output);
    if (config.selects()) select(config, input, s, output);
    if (config.algorithm == SEGSORT_RANK) rank(config, input, segment, output);
  }
  if (config.algorithm == SEGSORT_UNIQUE) unique(config, input, faults, output);
  return output;
}

}  // namespace test
