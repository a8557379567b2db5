#include "support/dispatch.h"

#include <algorithm>

#include "common/device.h"
#include "support/limits.h"
#include "support/reference.h"

namespace test {
namespace {

// Odd, so that the scratch is misaligned too.
constexpr std::size_t kGuardSize = 67;
constexpr std::uint8_t kGuard = 0x5a;

Bytes numbers_as(std::uint32_t kind, const Lengths& numbers) {
  Bytes bytes;
  for (const std::int64_t& number : numbers) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(&number);
    bytes.insert(bytes.end(), first, first + size_of(kind));
  }
  return bytes;
}

std::uint32_t kind_of_bounds(const Config& config, const Input& input) {
  return input.bounds_type != SEGSORT_NONE ? input.bounds_type
         : config.length != SEGSORT_NONE   ? config.length
                                           : config.offset;
}

// The segments that the dispatch is given bounds for, row by row, and from the start of their rows.
std::vector<std::vector<Segment>> rows_of_segments(const Input& input) {
  const std::int64_t rows = std::max<std::int64_t>(input.num_rows, 1);
  std::vector<std::vector<Segment>> of_rows(input.has(SEGSORT_BROADCAST_BOUNDS) ? 1 : rows);
  const std::size_t per_row = input.segments.size() / rows;
  for (std::size_t s = 0; s < of_rows.size() * per_row; ++s) {
    const std::int64_t start = static_cast<std::int64_t>(s / per_row) * (input.num_items / rows);
    of_rows[s / per_row].push_back({input.segments[s].begin - start, input.segments[s].end - start});
  }
  return of_rows;
}

// In any form, or the lengths of rows. Pairs have all begins, a number that keeps them apart, and then all ends.
Bytes bounds_of(const Config& config, const Input& input) {
  const bool are_sizes = config.length != SEGSORT_NONE || input.segments_as == SEGSORT_AS_SIZES;
  const bool are_consecutive = input.has_consecutive_offsets(config);
  Lengths numbers;
  Lengths ends{0};
  for (const std::vector<Segment>& row : rows_of_segments(input)) {
    for (std::int64_t s = 0; s < std::ssize(row); ++s) {
      const std::int64_t length = are_sizes || input.segments_as == SEGSORT_AS_IDS ? row[s].end - row[s].begin : 0;
      if (input.segments_as == SEGSORT_AS_IDS) {
        numbers.insert(numbers.end(), length, s);
      } else {
        numbers.push_back(are_sizes ? length : row[s].begin);
        if (!are_sizes && !are_consecutive) ends.push_back(row[s].end);
      }
    }
    if (!are_sizes && are_consecutive && !row.empty()) numbers.push_back(row.back().end);
  }
  if (ends.size() > 1) numbers.insert(numbers.end(), ends.begin(), ends.end());
  return numbers_as(kind_of_bounds(config, input), numbers);
}

// A byte for each of the first `count` bits, after any that come before the mask's offset. Valid ones are not all 1.
Bytes as_bytes(const Bytes& bits, std::size_t count, bool varies = false) {
  Bytes bytes(std::min(count, 8 * bits.size()));
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = (bits[i / 8] >> i % 8 & 1) << (varies ? i % 7 : 0);
  return bytes;
}

Bytes stored_mask(const Input& input, const Mask& mask, std::size_t index) {
  return (input.byte_masks >> index & 1) != 0 ? as_bytes(mask.bits, mask.bit_offset + input.num_items, true)
                                              : mask.bits;
}

// The bits past a mask of bytes are those that a bitmap would have.
Bytes as_bits(const Bytes& bytes, bool are_padded) {
  Bytes bits((bytes.size() + 31) / 32 * 4, are_padded ? 0 : kUnwritten);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_LE(bytes[i], 1);
    bits[i / 8] = (bits[i / 8] & ~(1 << i % 8)) | bytes[i] << i % 8;
  }
  return bits;
}

Bytes stored_mask_out(const Config& config, const Input& input, const Bytes& unwritten) {
  return input.has(SEGSORT_BYTE_MASK_OUT) ? as_bytes(unwritten, outputs_of(config, input)) : unwritten;
}

// For a reader, the items are stored backwards.
Bytes stored(const Bytes& items, std::size_t size, const Op* reader) {
  Bytes bytes = items;
  for (std::size_t at = 0; reader != nullptr && at < items.size(); at += size)
    std::copy_n(&items[at], size, &bytes[items.size() - size - at]);
  return bytes;
}

// Where the first row is in the array, in items.
std::int64_t first_row(const Input& input, std::optional<std::int64_t> stride) {
  return std::max<std::int64_t>(-stride.value_or(0), 0) * (std::ssize(input.segments) - 1);
}

Bytes with_stride(const Bytes& items, std::size_t item_size, const Input& input, std::optional<std::int64_t> stride) {
  if (!stride) return items;
  const auto size = static_cast<std::int64_t>(item_size);
  const std::int64_t rows = std::ssize(input.segments);
  const std::int64_t length = input.length_of_rows();
  Bytes bytes(((rows - 1) * std::abs(*stride) + length) * size, kGuard);
  for (std::int64_t row = 0; row < rows; ++row)
    std::copy_n(items.begin() + row * length * size, length * size,
                bytes.begin() + (first_row(input, stride) + row * *stride) * size);
  return bytes;
}

Bytes stored_keys(const Config& config, const Input& input) {
  return stored(with_stride(input.keys, config.key_size(), input, input.keys_stride), config.key_size(),
                config.key_reader);
}

Bytes stored_values(const Config& config, const Input& input) {
  return stored(with_stride(input.values, config.value_size(), input, input.values_stride), config.value_size(),
                config.value_reader);
}

testing::AssertionResult same_items(const char* name, const Bytes& got, const Bytes& expected, std::size_t size,
                                    const Input& input) {
  if (got == expected) return testing::AssertionSuccess();
  const std::int64_t item = (std::ranges::mismatch(got, expected).in1 - got.begin()) / static_cast<std::int64_t>(size);
  auto failure = testing::AssertionFailure() << name << " differ first at item " << item;
  if (input.k > 0) return failure << ", with k = " << input.k;
  for (const Segment segment : input.segments) {
    if (segment.begin <= item && item < segment.end)
      failure << ", in segment [" << segment.begin << ", " << segment.end << ")";
  }
  return failure;
}

testing::AssertionResult matches(const Config& config, const Input& input, const Output& output,
                                 const Output& expected) {
  if (output.faults != expected.faults)
    return testing::AssertionFailure() << "faults are " << output.faults << ", not " << expected.faults;
  Bytes null_counts = output.null_counts;
  for (std::size_t at = 0; at < null_counts.size() && expected.faults != 0; ++at) {
    const bool is_of_fault = expected.null_counts.at(at | 7) == kUnwritten;  // its count is unwritten, or 0
    if (is_of_fault && null_counts[at] == 0) null_counts[at] = kUnwritten;
  }
  if (null_counts != expected.null_counts) return same_items("null counts", null_counts, expected.null_counts, 8, {});
  const std::size_t result_size = size_of(config.result);
  if (output.offsets != expected.offsets)
    return same_items("offsets", output.offsets, expected.offsets, result_size, {});
  if (output.results != expected.results)
    return same_items("results", output.results, expected.results, result_size, input);
  if (output.columns != expected.columns) return testing::AssertionFailure() << "columns differ";
  if (output.mask != expected.mask) return same_items("the mask's words", output.mask, expected.mask, 4, {});
  const auto keys = same_items("keys", output.keys, expected.keys, config.key_size(), input);
  return keys ? same_items("values", output.values, expected.values, config.value_size(), input) : keys;
}

// Whether the input has a long segment that takes another path once a gap follows it.
bool ranks_runs(const Config& config, const Input& input) {
  const auto is_long = [&](Segment segment) {
    return 0 <= segment.begin && segment.end <= input.num_items && segment.begin < segment.end - kLongestPiece;
  };
  return input.num_items <= kMostRankedItems && config.offset != SEGSORT_NONE && config.may_rank_runs() &&
         config.nan_order != SEGSORT_NAN_OMIT && (!config.top_k() || input.k > kMostSelected) &&
         std::ranges::any_of(input.segments, is_long);
}

constexpr std::int64_t kSmallSelection = segsort::SelectPolicy{}.most_per_warp;

// Whether one launch would select from all segments.
bool is_small_selection(const Config& config, const Input& input) {
  return config.top_k() && config.offset != SEGSORT_NONE && input.num_items <= kSmallSelection &&
         input.keys.size() == input.num_items * config.key_size() && input.k <= segsort::PickPolicy{}.most_k;
}

}  // namespace

Input among_more_items(const Config& config, Input input, std::int64_t items) {
  input.num_items = items;
  if (input.segments_as == SEGSORT_AS_IDS) input.segments_as = SEGSORT_AS_SIZES;
  for (Mask& mask : input.masks) mask.bits.resize((mask.bit_offset + items + 7) / 8);
  input.keys.resize(input.num_items * config.key_size());
  for (std::size_t i = 0; i < input.columns.size(); ++i)
    input.columns[i] = among_more_items(config.column(i), input.columns[i], items);
  input.values.resize(input.num_items * config.value_size());
  return input;
}

DeviceBytes::DeviceBytes(const Bytes& bytes) : DeviceBytes(bytes.size()) { upload(bytes); }
DeviceBytes::DeviceBytes(std::size_t uninitialized_size)
    : memory_(static_cast<std::uint8_t*>(device_new(nullptr, uninitialized_size)), device_free),
      size_(uninitialized_size) {}

Bytes DeviceBytes::download(std::size_t from) const {
  Bytes bytes(size_ - from);
  device_download(bytes.data(), memory_.get() + from, bytes.size());
  return bytes;
}

void DeviceBytes::upload(const Bytes& bytes, std::size_t at) const {
  device_upload(memory_.get() + at, bytes.data(), bytes.size());
}

Dispatch::Dispatch(const Config& config, const Input& input, const segsort_handle* handle)
    : Dispatch(config, input, handle, unwritten_output(config, input)) {}

Dispatch::Dispatch(const Config& config, const Input& input, const segsort_handle* handle, const Output& unwritten)
    : config_(config),
      handle_(handle != nullptr ? handle : handle_for(config)),
      fill_(input.fill),
      value_fill_(input.value_fill),
      keys_(stored_keys(config, input).size()),
      values_(stored_values(config, input).size()),
      keys_out_(unwritten.keys),
      values_out_(unwritten.values),
      offsets_(bounds_of(config, input).size()),
      k_per_segment_(input.k_per_segment.size() * size_of(config.k_per_segment)),
      mask_out_(stored_mask_out(config, input, unwritten.mask)),
      null_counts_(unwritten.null_counts),
      faults_(Bytes(sizeof(std::uint32_t))),
      results_(unwritten.results),
      offsets_out_(unwritten.offsets),
      ranks_(input.ranks),
      fractions_(input.fractions),
      result_keys_(input.keys_in_place ? keys_ : keys_out_),
      result_values_(input.values_in_place ? values_ : values_out_) {
  for (const Mask& mask : input.masks)
    masks_.push_back({mask_bits_.emplace_back(stored_mask(input, mask, masks_.size()).size()).data(), mask.bit_offset});
  for (std::size_t i = 0; i < input.columns.size(); ++i) {
    const Input& given = input.columns[i];
    const Mask mask = given.masks.empty() ? Mask{} : given.masks[0];
    const Output& out = unwritten.columns[i];
    const Column& column = columns_.emplace_back(
        Column{DeviceBytes(given.keys), DeviceBytes(stored_mask(input, mask, i)), DeviceBytes(out.keys),
               DeviceBytes(stored_mask_out(config, input, out.mask)), given.fill});
    column_args_.push_back({column.keys.data(),
                            column.keys_out.data(),
                            {column.mask.data(), mask.bit_offset},
                            reinterpret_cast<std::uint32_t*>(column.mask_out.data()),
                            column.fill.data()});
  }
  replace(input);
  // Where the array's items start from this one on, or the state that reads them.
  auto argument = [&, state = reader_states_.begin()](const DeviceBytes& array, std::size_t first, std::size_t size,
                                                      const Op* reader) mutable -> const void* {
    if (reader == nullptr) return array.data() + first * size;
    *state = array.data() + array.size() - (first + 1) * size;
    return &*state++;
  };

  SEGSORT_INIT(args);
  args.num_items = input.num_items;
  args.flags = input.flags;
  args.segments_as = input.segments_as;
  args.bounds_type = input.bounds_type;
  args.num_rows = input.num_rows;
  args.byte_masks = input.byte_masks;
  args.max_unique = input.max_unique;
  args.value_fill = value_fill_.empty() ? nullptr : value_fill_.data();
  args.keys_in = argument(keys_, first_row(input, input.keys_stride), config.key_size(), config.key_reader);
  args.keys_out = config.writes_keys() ? result_keys_.data() : nullptr;
  args.values_in = config.index == SEGSORT_NO_INDEX ? argument(values_, first_row(input, input.values_stride),
                                                               config.value_size(), config.value_reader)
                                                    : nullptr;
  args.values_out = result_values_.data();
  args.num_segments = std::ssize(input.segments);
  args.op_state = config.ordering != nullptr ? config.ordering->state : nullptr;
  args.max_segment_length = input.max_segment_length;
  args.faults = input.wants_faults ? reinterpret_cast<std::uint32_t*>(faults_.data()) : nullptr;
  if (config.offset == SEGSORT_NONE) {
    args.segment_length = input.segments.empty() ? input.num_items : input.length_of_rows();
    args.keys_stride = input.keys_stride.value_or(0);
    args.values_stride = input.values_stride.value_or(0);
    args.flags |= (input.keys_stride == 0 ? SEGSORT_BROADCAST_KEYS : 0) |
                  (input.values_stride == 0 ? SEGSORT_BROADCAST_VALUES : 0);
    if (config.length != SEGSORT_NONE)
      args.lengths = argument(offsets_, 0, size_of(config.length), config.length_reader);
  } else if (input.segments_as != SEGSORT_BY_POINTERS && input.segments_as != SEGSORT_AS_PAIRS) {
    args.bounds = offsets_.data();
  } else if (!input.segments.empty()) {
    const std::size_t size = size_of(kind_of_bounds(config, input));
    const std::size_t first_end = input.has_consecutive_offsets(config) ? 1 : offsets_.size() / size / 2 + 1;
    args.begin_offsets = argument(offsets_, 0, size, config.offset_reader);
    args.end_offsets = argument(offsets_, first_end, size, config.offset_reader);
  }
  args.k = input.k;
  if (input.spends_scratch) args.flags |= SEGSORT_SPEND_SCRATCH;
  if (input.copies_gaps) args.flags |= SEGSORT_COPY_GAPS;
  args.fill = fill_.empty() ? nullptr : fill_.data();
  if (!input.k_per_segment.empty())
    args.k_per_segment = argument(k_per_segment_, 0, size_of(config.k_per_segment), config.k_reader);
  args.masks = masks_.data();
  args.num_masks = masks_.size();
  args.mask_out = reinterpret_cast<std::uint32_t*>(mask_out_.data());
  args.null_counts = reinterpret_cast<std::int64_t*>(null_counts_.data());
  args.ranks = ranks_.data();
  args.fractions = fractions_.data();
  args.results = results_.data();
  args.offsets_out = offsets_out_.data();
  args.columns = column_args_.data();

  check(segsort_scratch_size(handle_, &args, &args.scratch_size));
  scratch_ = std::make_unique<DeviceBytes>(args.scratch_size + 2 * kGuardSize);
  args.scratch = scratch_->data() + kGuardSize;
  // compute-sanitizer's initcheck needs the scratch untouched.
  if (std::getenv("SEGSORT_TEST_RAW_SCRATCH") == nullptr) scratch_->upload(Bytes(args.scratch_size, 0xf3), kGuardSize);
  scratch_->upload(Bytes(kGuardSize, kGuard));
  scratch_->upload(Bytes(kGuardSize, kGuard), kGuardSize + args.scratch_size);
  scratch_end_ = kGuardSize + args.scratch_size;
}

void Dispatch::replace(const Input& input) const {
  keys_.upload(stored_keys(config_, input));
  values_.upload(stored_values(config_, input));
  offsets_.upload(stored(bounds_of(config_, input), size_of(kind_of_bounds(config_, input)),
                         config_.length_reader != nullptr ? config_.length_reader : config_.offset_reader));
  k_per_segment_.upload(
      stored(numbers_as(config_.k_per_segment, input.k_per_segment), size_of(config_.k_per_segment), config_.k_reader));
  for (std::size_t i = 0; i < mask_bits_.size(); ++i) mask_bits_[i].upload(stored_mask(input, input.masks.at(i), i));
}

Output Dispatch::output() const {
  device_wait();
  Bytes before(kGuardSize);
  device_download(before.data(), scratch_->data(), kGuardSize);
  EXPECT_EQ(before, Bytes(kGuardSize, kGuard)) << "written before the scratch";
  EXPECT_EQ(scratch_->download(scratch_end_), Bytes(kGuardSize, kGuard)) << "written after the scratch";
  const auto mask_in = [&](const DeviceBytes& mask) {
    const bool has_bytes = (args.flags & SEGSORT_BYTE_MASK_OUT) != 0;
    return has_bytes ? as_bits(mask.download(), (args.flags & SEGSORT_WHOLE_MASK_OUT) != 0) : mask.download();
  };
  Output output{result_keys_.download(),
                result_values_.download(),
                mask_in(mask_out_),
                null_counts_.download(),
                elements_of<std::uint32_t>(faults_.download()).at(0),
                results_.download(),
                offsets_out_.download()};
  for (const Column& column : columns_)
    output.columns.push_back({.keys = column.keys_out.download(), .mask = mask_in(column.mask_out)});
  return output;
}

Output sort(const Config& config, const Input& input) {
  const Dispatch dispatch(config, input);
  check(dispatch.run());
  return dispatch.output();
}

testing::AssertionResult matches_reference(const Config& config, const Input& input, const Output& output) {
  return matches(config, input, output, reference_sort(config, input));
}

testing::AssertionResult sorts_right(const Config& config, const Input& input) {
  const Output expected = reference_sort(config, input);
  for (const segsort_handle* handle : handles_for(config)) {
    const Dispatch dispatch(config, input, handle);
    check(dispatch.run());
    if (auto result = matches(config, input, dispatch.output(), expected); !result)
      return result << " for " << config << (handle == handle_for(config) ? "" : ", on the host");
  }
  if (input.num_rows > 1) return testing::AssertionSuccess();
  if (is_small_selection(config, input))
    return sorts_right(config, among_more_items(config, input, kSmallSelection + 1)) << ", by classes of lengths";
  return ranks_runs(config, input)
             ? sorts_right(config, among_more_items(config, input, kMostRankedItems + 1)) << ", in a large dispatch"
             : testing::AssertionSuccess();
}

testing::AssertionResult sorts_drawn_inputs(const Config& config, int count) {
  constexpr std::array kKinds{Keys::kSmooth, Keys::kFew,       Keys::kExtremes,   Keys::kOneFrequent, Keys::kRandomBits,
                              Keys::kEqual,  Keys::kClustered, Keys::kLowEntropy, Keys::kManyClusters};
  Random random(name_of(config).size());
  for (int i = 0; i < count; ++i) {
    auto result = sorts_right(config, draw_input(config, kKinds.at(i % kKinds.size()), random));
    if (!result) return result << ", in input " << i;
  }
  return testing::AssertionSuccess();
}

void DeviceTest::SetUp() {
  if (!has_device()) GTEST_SKIP() << "there is no GPU";
}

}  // namespace test
