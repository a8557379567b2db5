#include "dispatch/checks.h"

#include <algorithm>

#include "dispatch/outputs.h"
#include "dispatch/regions.h"
#include "dispatch/sampling.h"
#include "dispatch/segments.h"
#include "io/arguments.h"
#include "sampling/weights.h"
#include "spec/error.h"

namespace segsort {
namespace {

void check_count(i64 count, std::string_view field) {
  require(count >= 0, "{} is {}, which is negative", field, count);
  if (count > kMostItems) fail(SEGSORT_ERROR_UNSUPPORTED, "{} is {}; the limit is {}", field, count, kMostItems);
}

void check_positions_fit(const Spec& spec, const Problem& problem) {
  if (spec.index == SEGSORT_NO_INDEX || spec.value.size == 8) return;
  const i64 positions = i64{1} << (spec.value.family == Family::kSigned ? 31 : 32);
  if (spec.index == SEGSORT_INDEX_IN_ARRAY) {
    require(problem.items <= positions, "with num_items, positions up to {} would not fit values.type, {}",
            problem.items - 1, spec.value.name);
  } else if (spec.index == SEGSORT_INDEX_IN_ROW) {
    require(problem.bounds.row_length <= positions, "positions in rows of {} items would not fit values.type, {}",
            problem.bounds.row_length, spec.value.name);
  } else {
    require(problem.longest <= positions,
            "positions up to {} might not fit values.type, {}: use a wider type or a smaller {}", problem.longest - 1,
            spec.value.name, spec.offset.exists() ? "max_segment_length" : "segment_length");
  }
}

// A rank as a float may be rounded, but its item's position then has as many bits.
void check_results_fit(const Spec& spec, const Problem& problem) {
  if (spec.result.size != 4 || spec.interpolates()) return;
  const i64 most = (i64{1} << (spec.result.family == Family::kSigned ? 31 : 32)) - 1;
  const bool ranks = spec.is(Algorithm::kRank);
  const i64 largest = ranks || spec.is(Algorithm::kGroup) ? problem.longest
                      : spec.has_k()                      ? problem.segments * problem.k
                                                          : problem.items;
  require(largest <= most, "{} up to {} might not fit result, {}: use a wider type", ranks ? "ranks" : "offsets",
          largest, spec.result.name);
}

void refuse_unless(bool applies, bool set, std::string_view field, std::string_view reason) {
  require(applies || !set, "{} must not be set: {}", field, reason);
}

void refuse_unused_fields(const Spec& spec, const segsort_dispatch_args& args) {
  refuse_unless(spec.writes_keys, args.keys_out != nullptr, "keys_out",
                "the handle was built with SEGSORT_BUILD_NO_KEYS_OUT");
  constexpr std::string_view kNoValues = "the handle was built with no values";
  refuse_unless(spec.value.exists(), args.values_in != nullptr, "values_in", kNoValues);
  refuse_unless(spec.value.exists(), args.values_out != nullptr, "values_out", kNoValues);
  constexpr std::string_view kNoOffsets = "the handle was built with no offsets";
  refuse_unless(spec.offset.exists(), args.begin_offsets != nullptr, "begin_offsets", kNoOffsets);
  refuse_unless(spec.offset.exists(), args.end_offsets != nullptr, "end_offsets", kNoOffsets);
  refuse_unless(has_one_array(args), args.bounds != nullptr, "bounds", "segments_as names no form that it has");
  refuse_unless(!has_one_array(args), args.begin_offsets != nullptr || args.end_offsets != nullptr,
                "begin_offsets and end_offsets", "segments_as says that the segments are in bounds");
  refuse_unless(spec.value_fill().exists() && fills_unused(args), args.value_fill != nullptr, "value_fill",
                "it needs values_in, and a fill for unused outputs");
  refuse_unless(spec.k_per_segment.exists(), args.k_per_segment != nullptr, "k_per_segment",
                "the handle was built with no k_per_segment");
  refuse_unless(spec.length.exists(), args.lengths != nullptr, "lengths", "the handle was built with no lengths");
  refuse_unless(spec.fill().exists(), args.fill != nullptr, "fill",
                "the handle was not built for SEGSORT_TOP_K, SEGSORT_SELECT or SEGSORT_UNIQUE");
  refuse_unless(has_flag(args, SEGSORT_CHECK_FIRST | SEGSORT_CHECK_ONLY), args.first_fault != nullptr, "first_fault",
                "flags asks for no check");
  const bool has_only_offsets = spec.is(Algorithm::kTopK) || spec.is(Algorithm::kGroup);
  refuse_unless(spec.result.exists() && !has_only_offsets, args.results != nullptr, "results",
                "the handle was built with no result, or one for offsets alone");
  refuse_unless(spec.has(SEGSORT_BUILD_INVERSE), args.inverse != nullptr, "inverse",
                "the handle was not built with SEGSORT_BUILD_INVERSE");
  refuse_unless(!spec.has_found || !spec.packs(), args.mask_out != nullptr, "mask_out",
                "a top-k that packs has no nulls");
  refuse_unless(spec.interpolates() && spec.value.exists(), args.weights != nullptr, "weights",
                "the handle was not built to interpolate with an index");
  refuse_unless(spec.packs() || spec.is(Algorithm::kGroup), args.offsets_out != nullptr, "offsets_out",
                "the handle was not built for SEGSORT_UNIQUE, SEGSORT_GROUP or a top-k that packs");
  refuse_unless(!spec.is(Algorithm::kRank), args.mask_out != nullptr, "mask_out", "ranks stay in their items' places");
  constexpr std::string_view kNoNulls = "the handle was built with no null_order";
  refuse_unless(spec.nullable(), args.masks != nullptr, "masks", kNoNulls);
  refuse_unless(spec.nullable(), args.num_masks != 0, "num_masks", kNoNulls);
  refuse_unless(spec.nullable(), args.mask_out != nullptr, "mask_out", kNoNulls);
  refuse_unless(spec.nullable() || (spec.nan_order == SEGSORT_NAN_OMIT && !spec.has_found), args.null_counts != nullptr,
                "null_counts", kNoNulls);
  refuse_unless(spec.order_operator().exists(), args.op_state != nullptr, "op_state",
                "the handle was built with no less or project");
}

void check_state(const Operator& op, const void* state, std::string_view field) {
  if (!op.exists()) return;
  require(state != nullptr || !op.has_state(), "{} is null; it must point to the state of {}", field, op.name);
  require(state == nullptr || op.has_state(), "{} must not be set: {} has no state", field, op.name);
}

void check_states(const Spec& spec, const segsort_dispatch_args& args) {
  check_state(spec.offset_reader, args.begin_offsets, "begin_offsets");
  check_state(spec.offset_reader, args.end_offsets, "end_offsets");
  check_state(spec.length_reader, args.lengths, "lengths");
  if (has_flag(args, SEGSORT_CHECK_ONLY)) return;
  check_state(spec.order_operator(), args.op_state, "op_state");
  check_state(spec.key_reader, args.keys_in, "keys_in");
  check_state(spec.value_reader, args.values_in, "values_in");
  check_state(spec.k_reader, args.k_per_segment, "k_per_segment");
}

void check_k(const Spec& spec, const segsort_dispatch_args& args) {
  const bool groups = spec.is(Algorithm::kGroup);
  refuse_unless(spec.has_k() || groups, args.k != 0, "k",
                "the handle was not built for SEGSORT_TOP_K, SEGSORT_SELECT or SEGSORT_GROUP");
  check_count(args.k, "k");
  const auto limit = [&](bool applies, i64 most, std::string_view build) {
    if (applies && args.k > most)
      fail(SEGSORT_ERROR_UNSUPPORTED, "k is {}; the limit for {} is {}", args.k, build, most);
  };
  limit(spec.answer() == Answer::kQuantiles, kMostSelected, "SEGSORT_SELECT with no SEGSORT_BUILD_MANY_RANKS");
  limit(spec.is(Algorithm::kSelect), i64{1} << 24, "SEGSORT_SELECT");
  limit(spec.has(SEGSORT_BUILD_FEW_GROUPS), SEGSORT_MAX_FEW_GROUPS, "SEGSORT_BUILD_FEW_GROUPS");
  limit(spec.has(SEGSORT_BUILD_SMALL_K), SEGSORT_MAX_SMALL_K, "SEGSORT_BUILD_SMALL_K");
  limit(groups, UINT32_MAX - 1, "SEGSORT_GROUP");
  if (args.k > 0 && args.num_segments > kMostItems / args.k) {
    fail(SEGSORT_ERROR_UNSUPPORTED, "num_segments, {}, times k, {}, is above the limit of {} items", args.num_segments,
         args.k, kMostItems);
  }
}

void check_flags(const Spec& spec, const segsort_dispatch_args& args) {
  constexpr std::uint32_t kKnownFlags = 2 * SEGSORT_SOUND_ORDER - 1;
  require((args.flags & ~kKnownFlags) == 0, "flags has the unknown bits {:#x}", args.flags & ~kKnownFlags);
  const auto refuse = [&](bool applies, std::uint32_t flag, std::string_view name, std::string_view reason) {
    refuse_unless(applies, has_flag(args, flag), name, reason);
  };
  refuse((spec.offset.exists() || spec.length.exists()) && spec.is(Algorithm::kSort), SEGSORT_COPY_GAPS,
         "SEGSORT_COPY_GAPS", "it is for a sort with offsets or lengths");
  refuse(spec.offset.exists(), SEGSORT_DISJOINT, "SEGSORT_DISJOINT", "the handle was built with no offsets");
  refuse(spec.is(Algorithm::kTopK) && spec.writes_keys && !spec.has_found, SEGSORT_FILL_NULLS, "SEGSORT_FILL_NULLS",
         "it is for a top-k that writes keys, and keeps nulls");
  refuse(has_flag(args, SEGSORT_FILL_NULLS), SEGSORT_KEEP_UNUSED, "SEGSORT_KEEP_UNUSED", "it needs SEGSORT_FILL_NULLS");
  refuse(spec.is(Algorithm::kGroup), SEGSORT_GROUP_THE_REST, "SEGSORT_GROUP_THE_REST", "it is for SEGSORT_GROUP");
  refuse(spec.is(Algorithm::kTopK), SEGSORT_ANY_ORDER, "SEGSORT_ANY_ORDER", "it is for a top-k");
  refuse(args.order.kind != SEGSORT_NONE, SEGSORT_SOUND_ORDER, "SEGSORT_SOUND_ORDER", "there is no order");
  require(args.reserved == 0 && args.reserved_too == 0, "reserved is {}, and must be 0",
          args.reserved | args.reserved_too);
}

void check_strides(const Spec& spec, const segsort_dispatch_args& args) {
  const auto check = [&](std::string_view field, i64 stride, std::uint32_t flag, std::string_view flag_name,
                         bool is_array) {
    const bool broadcasts = (args.flags & flag) != 0;
    require(!broadcasts || stride == 0, "{} is {}, and {} says that it is 0", field, stride, flag_name);
    const std::string_view name = broadcasts ? flag_name : field;
    refuse_unless(!spec.offset.exists(), broadcasts || stride != 0, name, "the handle was built with offsets");
    refuse_unless(is_array, broadcasts || stride != 0, name, "the handle reads no such array");
    const i64 most = kMostItems / std::max<i64>(args.num_segments - 1, 1);
    if (stride < -most || stride > most)
      fail(SEGSORT_ERROR_UNSUPPORTED, "{} is {}; the limit for {} rows is {}", field, stride, args.num_segments, most);
  };
  check("keys_stride", args.keys_stride, SEGSORT_BROADCAST_KEYS, "SEGSORT_BROADCAST_KEYS",
        !spec.key_reader.exists() && spec.columns.empty() && !spec.is(Algorithm::kGroup));
  check("values_stride", args.values_stride, SEGSORT_BROADCAST_VALUES, "SEGSORT_BROADCAST_VALUES",
        spec.reads_values() && !spec.value_reader.exists() && !spec.is(Algorithm::kGroup));
}

// Returns whether it is there.
bool check_kind(const segsort_array& array, std::string_view field, bool (*fits)(const Type&)) {
  require(array.reserved == 0, "{}.reserved must be 0", field);
  require(array.kind != SEGSORT_NONE || array.data == nullptr, "{} is set, and its kind is not", field);
  if (array.kind == SEGSORT_NONE) return false;
  const Type type = array.kind < known_types().size() ? known_types()[array.kind] : Type{};
  require(fits(type), "{} has the kind {}, which it cannot have", field, array.kind);
  return true;
}

void check_further_arrays(const Spec& spec, const segsort_dispatch_args& args) {
  const auto is_float = [](const Type& type) { return type.family == Family::kFloat; };
  const auto is_number = [](const Type& type) { return type.family == Family::kFloat || type.is_count(); };
  const auto is_index = [](const Type& type) { return type.is_index(); };
  refuse_unless(spec.is(Algorithm::kSelect) && spec.method != SEGSORT_SELECT_RANKS,
                check_kind(args.device_fractions, "device_fractions", is_float), "device_fractions",
                "the handle was not built for quantiles");
  require(check_kind(args.item_weights, "item_weights", is_number) == spec.has(SEGSORT_BUILD_WEIGHTED) ||
              has_flag(args, SEGSORT_CHECK_ONLY),
          "item_weights and SEGSORT_BUILD_WEIGHTED must be set together");
  if (!check_kind(args.order, "order", is_index)) return;
  refuse_unless(spec.offset.exists() && !spec.key_reader.exists() && !spec.value_reader.exists(), true, "order",
                "it needs offsets, and items in arrays");
  require(!spec.packs() || spec.index != SEGSORT_INDEX_IN_ROW || args.num_rows <= 1,
          "with order, packed results of several rows need positions in the array");
}

void check_bit_offset(const segsort_mask& mask, std::string_view array, std::size_t index, std::string_view member) {
  const i64 offset = mask.bit_offset;
  require(offset >= 0, "{}[{}]{}.bit_offset is {}, which is negative", array, index, member, offset);
  if (offset > kMostItems)
    fail(SEGSORT_ERROR_UNSUPPORTED, "{}[{}]{}.bit_offset is {}; the limit is {}", array, index, member, offset,
         kMostItems);
}

void check_masks(const Spec& spec, const segsort_dispatch_args& args) {
  if (args.num_masks > kMostMasks)
    fail(SEGSORT_ERROR_UNSUPPORTED, "num_masks is {}; the limit is {}", args.num_masks, kMostMasks);
  require(args.num_masks == 0 || args.masks != nullptr, "masks is null, and num_masks is {}", args.num_masks);
  for (std::size_t i = 0; i < args.num_masks; ++i) check_bit_offset(args.masks[i], "masks", i, "");
  const std::size_t masks = std::max(args.num_masks, spec.columns.size());
  require(args.byte_masks >> masks == 0, "byte_masks is {:#x}, and there are {} masks", args.byte_masks, masks);
  const bool can_fill_nulls = outputs_of(spec, args) == 0 || (has_fill(args) && has_mask_out(spec, args));
  require(!has_flag(args, SEGSORT_FILL_NULLS) || can_fill_nulls, "SEGSORT_FILL_NULLS needs fill and mask_out");
}

void check_wanted(const Spec& spec, const segsort_dispatch_args& args) {
  const bool takes_ranks = spec.is(Algorithm::kSelect) && spec.method == SEGSORT_SELECT_RANKS;
  const bool takes_fractions = spec.is(Algorithm::kSelect) && !takes_ranks;
  refuse_unless(takes_ranks, args.ranks != nullptr, "ranks", "the handle was not built for SEGSORT_SELECT_RANKS");
  refuse_unless(takes_fractions, args.fractions != nullptr, "fractions", "the handle was not built for quantiles");
  require(!takes_ranks || args.k == 0 || args.ranks != nullptr, "ranks is null, and k is {}", args.k);
  const bool are_on_device = args.device_fractions.kind != SEGSORT_NONE;
  refuse_unless(!are_on_device, args.fractions != nullptr, "fractions", "they are in device_fractions");
  require(!takes_fractions || args.k == 0 || args.fractions != nullptr || are_on_device,
          "fractions is null, and k is {}", args.k);
  for (i64 i = 0; args.fractions != nullptr && i < args.k; ++i) {
    require(args.fractions[i] >= 0 && args.fractions[i] <= 1, "fractions[{}] is {}; it must be from 0 to 1", i,
            args.fractions[i]);
  }
}

void check_columns(const Spec& spec, const segsort_dispatch_args& args) {
  refuse_unless(!spec.columns.empty(), args.columns != nullptr, "columns", "the handle was built with none");
  if (spec.columns.empty()) return;
  require(args.columns != nullptr, "columns is null");
  constexpr std::string_view kInColumns = "each of the columns has its own";
  refuse_unless(false, args.keys_in != nullptr, "keys_in", kInColumns);
  refuse_unless(false, args.keys_out != nullptr, "keys_out", kInColumns);
  refuse_unless(false, args.fill != nullptr, "fill", kInColumns);
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    const segsort_column_args& column = args.columns[i];
    const auto refuse = [&](bool applies, const void* pointer, std::string_view field, std::string_view reason) {
      require(applies || pointer == nullptr, "columns[{}].{} must not be set: {}", i, field, reason);
    };
    constexpr std::string_view kNoKeys = "the handle was built with SEGSORT_BUILD_NO_KEYS_OUT";
    constexpr std::string_view kNoNulls = "the column was built with no null_order";
    refuse(spec.writes_keys, column.keys_out, "keys_out", kNoKeys);
    refuse(spec.writes_keys, column.mask_out, "mask_out", kNoKeys);
    refuse(spec.columns[i].nullable(), column.mask.bits, "mask", kNoNulls);
    refuse(spec.columns[i].nullable(), column.mask_out, "mask_out", kNoNulls);
    refuse(spec.has_k() || spec.packs(), column.fill, "fill", "the handle was built for SEGSORT_SORT or SEGSORT_RANK");
    require((column.fill != nullptr) == has_fill(args), "columns[0].fill and columns[{}].fill must be set together", i);
    check_bit_offset(column.mask, "columns", i, ".mask");
  }
}

// The tables of top-p count on segments that follow each other.
void check_rows_of_top_p(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  if (!spec.is(Algorithm::kTopP)) return;
  const bool follow = !spec.offset.exists() || has_one_array(args) || problem.bounds.are_consecutive;
  require((follow || problem.segments == 0) && !has_flag(args, SEGSORT_DISJOINT),
          "SEGSORT_TOP_P takes segments that follow each other, and no pairs of offsets");
  refuse_unless(false, args.mask_out != nullptr || args.null_counts != nullptr, "mask_out and null_counts",
                "SEGSORT_TOP_P takes a null for -inf");
  if (problem.longest > sampling::kLongestRow) {
    fail(SEGSORT_ERROR_UNSUPPORTED, "a segment may have {} items; the limit for SEGSORT_TOP_P is {}", problem.longest,
         sampling::kLongestRow);
  }
}

Check check_asked_for(const Spec& spec, const segsort_dispatch_args& args) {
  if (has_flag(args, SEGSORT_CHECK_ONLY)) return Check::kOnly;
  const bool has_bounds = spec.offset.exists() || spec.length.exists() || spec.is(Algorithm::kGroup);
  return has_bounds && has_flag(args, SEGSORT_CHECK_FIRST) ? Check::kFirst : Check::kNone;
}

// With no items to write, a segment can still be out of range.
bool may_have_faults(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  if (problem.bounds.form == bounds::Form::kIds || spec.is(Algorithm::kGroup)) return args.num_items > 0;
  const bool has_offsets = args.begin_offsets != nullptr || args.bounds != nullptr || spec.offset_reader.exists();
  return problem.segments > 0 && (has_offsets || args.lengths != nullptr || spec.length_reader.exists());
}

// What a dispatch must do to the masks of its output, which need no scratch.
void add_work_on_masks(const Spec& spec, const segsort_dispatch_args& args, Problem& problem) {
  if (!has_mask_out(spec, args)) return;
  MaskWork& masks = problem.masks;
  const bool is_whole = has_flag(args, SEGSORT_WHOLE_MASK_OUT);
  const bool all_get_items = spec.is(Algorithm::kSelect) || all_outputs_get_items(spec, args, problem);
  masks.starts_output = !all_get_items && (is_whole || has_flag(args, SEGSORT_COPY_GAPS) || fills_unused(args));
  masks.pads_output = is_whole && !has_flag(args, SEGSORT_BYTE_MASK_OUT) && masks.outputs % 32 != 0;
  masks.fills_nulls = has_flag(args, SEGSORT_FILL_NULLS);
}

}  // namespace

Problem check_counts(const Spec& spec, const segsort_dispatch_args& args) {
  check_count(args.num_items, "num_items");
  check_count(args.num_segments, "num_segments");
  require(args.max_segment_length >= 0, "max_segment_length is {}, which is negative", args.max_segment_length);
  require(args.segment_length >= 0, "segment_length is {}, which is negative", args.segment_length);
  refuse_unless(spec.offset.exists(), args.max_segment_length != 0, "max_segment_length",
                "the handle was built with no offsets");
  refuse_unless(!spec.offset.exists(), args.segment_length != 0, "segment_length", "the handle was built with offsets");
  check_count(args.max_unique, "max_unique");
  refuse_unless(spec.packs(), args.max_unique != 0, "max_unique",
                "the handle was not built for SEGSORT_UNIQUE or a top-k that packs");
  check_k(spec, args);
  check_flags(spec, args);
  check_further_arrays(spec, args);

  const GivenBounds bounds = bounds_of(spec, args);
  Problem problem{args.num_items, args.num_segments,    bounds.row_length,
                  args.k,         spec.offset.exists(), spec.length.exists()};
  if (spec.offset.exists()) {
    if (args.max_segment_length != 0) problem.longest = std::min(problem.longest, i64{args.max_segment_length});
  } else {
    require(args.segment_length > 0 || args.num_items == 0,
            "segment_length is 0, and num_items is {}: a handle with no offsets sorts rows of segment_length items",
            args.num_items);
    require(args.num_segments == 0 || args.segment_length <= args.num_items / args.num_segments,
            "num_segments, {}, times segment_length, {}, is more than num_items, {}", args.num_segments,
            args.segment_length, args.num_items);
    problem.items = args.num_segments * args.segment_length;
    require(!has_flag(args, SEGSORT_COPY_GAPS) || problem.items == args.num_items,
            "with SEGSORT_COPY_GAPS, the rows must hold all of num_items, {}, and not {}", args.num_items,
            problem.items);
  }
  if (problem.segments == 0) problem = {.has_lengths = problem.has_lengths};
  if (has_flag(args, SEGSORT_COPY_GAPS)) problem.items_with_gaps = args.num_items;
  problem.bounds = bounds;
  if (args.order.kind != SEGSORT_NONE && !has_flag(args, SEGSORT_SOUND_ORDER) && problem.segments > 0)
    problem.order = {true, known_types()[args.order.kind].size == 8, args.order.data};
  problem.check = check_asked_for(spec, args);
  problem.masks = {.packs = args.byte_masks != 0 && spec.nullable(), .outputs = outputs_of(spec, args)};
  problem.packs = spec.packs();
  if (spec.is(Algorithm::kSelect) && (args.k > kMostSelected || args.device_fractions.kind != SEGSORT_NONE))
    problem.batches_of_ranks = args.device_fractions.kind != SEGSORT_NONE ? 1 : ceil_div<i64>(args.k, kMostSelected);
  problem.wants_items =
      spec.is(Algorithm::kSelect) && spec.method != SEGSORT_SELECT_RANKS && !spec.interpolates() && spec.writes_keys;
  if (spec.is(Algorithm::kGroup)) {
    problem.id_size = spec.key.size;
    problem.offsets_of_groups = args.k + (has_flag(args, SEGSORT_GROUP_THE_REST) ? 2 : 1);
  }
  check_positions_fit(spec, problem);
  check_results_fit(spec, problem);
  return problem;
}

bool check_arrays(const Spec& spec, const segsort_dispatch_args& args, Problem& problem, std::size_t scratch_needed) {
  refuse_unused_fields(spec, args);
  if (problem.check != Check::kOnly) {
    check_columns(spec, args);
    check_wanted(spec, args);
    check_sampling(spec, args);
    problem.has_top_k = has_one_k(args);
    check_rows_of_top_p(spec, args, problem);
    check_strides(spec, args);
    check_masks(spec, args);
    add_work_on_masks(spec, args, problem);
    if (fills_unused(args) && !all_outputs_get_items(spec, args, problem))
      problem.items_to_fill = outputs_of(spec, args);
  }
  const bool fills = has_fill(args) || spec.is(Algorithm::kSelect) || spec.algorithm >= Algorithm::kTopP;
  const bool writes_items = (problem.items > 0 || fills) && (!spec.has_k() || problem.k > 0);
  const bool sorts = problem.segments > 0 && (writes_items || args.null_counts != nullptr);
  const bool writes = sorts || problem.items_with_gaps > 0 || spec.packs() ||
                      (problem.masks.starts_output && problem.masks.outputs > 0);
  if (!may_have_faults(spec, args, problem) && (!writes || problem.check == Check::kOnly)) return false;

  check_states(spec, args);
  check_regions(spec, args, problem, std::min(scratch_needed, args.scratch_size));
  if (scratch_needed > args.scratch_size) {
    fail(SEGSORT_ERROR_TOO_SMALL, "scratch_size is {}, and this dispatch needs {} bytes", args.scratch_size,
         scratch_needed);
  }
  return true;
}

}  // namespace segsort
