#include "host/items.h"

#include <algorithm>

#include "dispatch/argument.h"

namespace segsort::host {
namespace {

constexpr i64 kNoPosition = -1;

void fill_array(const Array& array, i64 first, i64 end) {
  if (array.out == nullptr || array.fill == nullptr) return;
  with_size(array.size, [&](auto size) {
    for (i64 i = first; i < end; ++i) store(array.out, i, size, array.fill);
  });
}

}  // namespace

bool Column::is_valid(i64 item) const {
  return std::ranges::all_of(masks, [&](const Mask& mask) {
    if (mask.bits == nullptr) return true;
    const i64 bit = mask.bit_offset + item;
    return mask.has_bytes() ? mask.bits[item] != 0 : (mask.bits[bit / 8] >> bit % 8 & 1) != 0;
  });
}

Items::Items(const Spec& spec, const segsort_dispatch_args& given, const Arguments& args, const Problem& problem)
    : spec_(spec),
      problem_(problem),
      writes_bytes_(args.validity.writes_bytes),
      values_{given.values_in, given.values_out, spec.value.size, args.rows.gaps[kValues],
              spec.index != SEGSORT_NO_INDEX ? &kNoPosition : given.value_fill} {
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    const KeyColumn& order = spec.columns[i];
    const ColumnArguments its = column_of(given, i, order);
    columns_.push_back({order,
                        {its.keys_in, its.keys_out, order.type.size, 0, given.columns[i].fill},
                        std::vector(order.nullable() ? 1 : 0, its.mask),
                        its.mask_out});
  }
  if (!columns_.empty()) return;
  const bool selects = spec.is(Algorithm::kSelect);
  const void* fill = given.fill == nullptr && selects ? default_fill(spec.key) : given.fill;
  const ValidityArguments& validity = args.validity;
  columns_.push_back(
      {{spec.key, spec.descending, spec.nan_order, spec.leaves_out_nulls() ? u32{SEGSORT_NULLS_LAST} : spec.null_order},
       {given.keys_in, given.keys_out, spec.key.size, args.rows.gaps[kKeys], fill},
       {validity.masks, validity.masks + validity.num_masks},
       validity.mask_out});
}

void Items::start_outputs() const {
  const MaskWork& masks = problem_.masks;
  const i64 end = masks.pads_output ? round_up<i64>(masks.outputs, 32) : masks.outputs;
  for (const Column& column : columns_) {
    for (i64 i = masks.starts_output ? 0 : masks.outputs; column.mask_out != nullptr && i < end; ++i)
      mark(column, i, spec_.is(Algorithm::kSort) && i < masks.outputs && column.is_valid(i));
  }
  if (problem_.items_with_gaps == 0) return;
  for (const Column& column : columns_) copy_all(column.keys);
  spec_.reads_values() ? copy_all(values_) : fill_values(0, problem_.items_with_gaps);
}

void Items::copy_all(const Array& array) const {
  if (array.out == nullptr || array.out == array.in) return;
  const i64 length = spec_.offset.exists() ? problem_.items_with_gaps : problem_.longest;
  for (i64 row = 0; row * length < problem_.items_with_gaps; ++row)
    store(array.out, row, length * array.size, array.start_of({row, row * length}));
}

void Items::move(const Segment& segment, std::span<const Entry> entries, i64 first_output) {
  for (const Column& column : columns_) {
    move(column.keys, segment, entries, first_output);
    if (column.mask_out == nullptr && !problem_.masks.fills_nulls) continue;
    i64 output = first_output;
    for (const Entry& entry : entries) {
      const bool is_valid = column.is_valid(segment.begin + entry.position);
      if (!is_valid && problem_.masks.fills_nulls) fill_array(column.keys, output, output + 1);
      mark(column, output++, is_valid);
    }
  }
  move_values(segment, entries, first_output);
}

void Items::move_values(const Segment& segment, std::span<const Entry> entries, i64 first_output) {
  if (spec_.index == SEGSORT_NO_INDEX) return move(values_, segment, entries, first_output);
  if (entries.empty()) return;
  const i64 origin = spec_.index == SEGSORT_INDEX_IN_ARRAY ? segment.begin
                     : spec_.index == SEGSORT_INDEX_IN_ROW ? segment.begin % problem_.bounds.row_length
                                                           : 0;
  with_size(values_.size, [&, output = first_output](auto size) mutable {
    for (const Entry& entry : entries) {
      const i64 position = origin + entry.position;
      store(values_.out, output++, std::min(std::size_t{size}, sizeof(position)), &position);
    }
  });
}

void Items::move(const Array& array, const Segment& segment, std::span<const Entry> entries, i64 first_output) {
  if (array.out == nullptr || entries.empty()) return;
  const std::byte* source = array.start_of(segment);
  if (array.out == array.in) {
    aside_.assign(source, element(source, segment.length, array.size));
    source = aside_.data();
  }
  with_size(array.size, [&, output = first_output](auto size) mutable {
    for (const Entry& entry : entries) store(array.out, output++, size, element(source, entry.position, size));
  });
}

void Items::fill(i64 first_output, i64 end) const {
  for (const Column& column : columns_) {
    fill_array(column.keys, first_output, end);
    for (i64 i = first_output; column.mask_out != nullptr && i < end; ++i) mark(column, i, false);
  }
  fill_values(first_output, end);
}

void Items::fill_values(i64 first_output, i64 end) const { fill_array(values_, first_output, end); }

void Items::mark(const Column& column, i64 output, bool is_valid) const {
  auto* const bytes = reinterpret_cast<u8*>(column.mask_out);
  if (bytes == nullptr) return;
  const u32 bit = is_valid ? 1 : 0;
  if (writes_bytes_) {
    bytes[output] = bit;
  } else {
    bytes[output / 8] = (bytes[output / 8] & ~(1U << output % 8)) | bit << output % 8;
  }
}

}  // namespace segsort::host
