#include "arrays/description.h"

#include <algorithm>

#include "arrays/builds.h"
#include "arrays/devices.h"
#include "arrays/operator.h"
#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

// In the canonical form of segsort_get_desc, so that a Sorter's handle is found.
Description::Column column_of(const Call& call, std::size_t index) {
  const Dtype& dtype = call.column(index).dtype;
  const ColumnOrder order = call.order_of(index);
  Description::Column column{dtype.kind, order.descending ? SEGSORT_DESCENDING : SEGSORT_ASCENDING, order.nans,
                             order.nulls};
  const bool is_quantile = call.function == SEGSORT_SELECT && call.method != SEGSORT_SELECT_RANKS;
  if (!call.code.empty()) {
    if (dtype.kind == SEGSORT_TIME) column.kind = SEGSORT_I64;  // an operator sees times as their counts
  } else if (!dtype.is_float() && dtype.kind != SEGSORT_TIME) {
    const bool may_omit =
        call.function == SEGSORT_RANK || (call.function == SEGSORT_TOP_K && order.nulls != SEGSORT_NOT_NULLABLE);
    if (!call.omits() || !may_omit) column.nans = SEGSORT_NAN_GREATEST;
  } else if (is_quantile && order.nans == SEGSORT_NAN_GREATEST) {
    column.nans = SEGSORT_NAN_LAST;  // to the library, that default would mean that they propagate
  }
  return column;
}

std::uint32_t index_for(const Plan& plan) {
  const auto origin = static_cast<Origin>(plan.call.origin);
  if ((plan.call.packs() && plan.gathers()) || (origin == Origin::kArray && !plan.gathers()))
    return SEGSORT_INDEX_IN_ARRAY;
  return plan.call.divides_rows() && (plan.gathers() || origin == Origin::kRow || plan.call.has_groups())
             ? SEGSORT_INDEX_IN_ROW
             : SEGSORT_INDEX_IN_SEGMENT;
}

// Only the offsets of one row are read as they are. Other bounds become offsets in all rows together, for which their
// own dtype may be too narrow.
std::uint32_t offsets_for(const Plan& plan) {
  if (plan.call.has_groups()) return plan.dtype_of_order().kind;
  const bool are_read_as_given = plan.call.form() == Form::kOffsets && plan.rows.empty();
  return are_read_as_given || plan.items() <= INT32_MAX ? plan.call.bounds[0].dtype.kind : std::uint32_t{SEGSORT_I64};
}

}  // namespace

Description::Description(const Plan& plan)
    : algorithm(plan.call.function),
      method(static_cast<std::uint32_t>(plan.call.method)),
      positions(plan.positions.kind),
      result(plan.result.kind),
      num_columns(plan.call.num_columns()),
      code(plan.call.code) {
  const Call& call = plan.call;
  if (plan.outputs.empty() || plan.outputs[0].role != Role::kKeys || plan.gathers_columns)
    flags |= SEGSORT_BUILD_NO_KEYS_OUT;
  if (call.keys.device == kHost && !is_simulated()) flags |= SEGSORT_BUILD_FOR_HOST;
  if (call.inverse) flags |= SEGSORT_BUILD_INVERSE;
  if (!call.weights.empty()) flags |= SEGSORT_BUILD_WEIGHTED;
  if (call.function == SEGSORT_SELECT && plan.k > SEGSORT_MAX_SELECTED && call.weights.empty())
    flags |= SEGSORT_BUILD_MANY_RANKS;
  if (call.function == SEGSORT_TOP_K && plan.k <= SEGSORT_MAX_SMALL_K) flags |= SEGSORT_BUILD_SMALL_K;
  if (call.by_position()) flags |= SEGSORT_BUILD_BY_POSITION;
  for (std::size_t i = 0; i < num_columns; ++i) columns.at(i) = column_of(call, i);
  if (positions != SEGSORT_NONE) {
    index = index_for(plan);
  } else if (!call.values.empty()) {
    value_size = static_cast<std::uint32_t>(call.values[0].bytes(call.keys.shape.size()));
    value_alignment = static_cast<std::uint32_t>(call.values[0].dtype.alignment());
  }
  if (call.divides_rows()) offsets = offsets_for(plan);
  if (call.form() == Form::kLengths) lengths = call.bounds[0].dtype.kind;
  if (call.function == SEGSORT_TOP_K && !call.per_segment.empty()) k_per_segment = call.per_segment[0].dtype.kind;
}

Description Description::of_grouping(const Plan& plan) {
  const Call& call = plan.call;
  const std::uint32_t kind = plan.dtype_of_order().kind;
  const auto size = static_cast<std::uint32_t>(call.keys.dtype.size);
  const std::uint32_t flags = SEGSORT_BUILD_NO_KEYS_OUT |
                              (call.keys.device == kHost && !is_simulated() ? SEGSORT_BUILD_FOR_HOST : 0) |
                              (call.num_segments() <= SEGSORT_MAX_FEW_GROUPS ? SEGSORT_BUILD_FEW_GROUPS : 0);
  return Description(
      segsort_build_desc{.algorithm = SEGSORT_GROUP,
                         .flags = flags,
                         .keys = {{call.bounds[0].dtype.kind}},
                         .values = {plan.groups_keys ? segsort_type{SEGSORT_BYTES, size, size} : segsort_type{kind}},
                         .index = plan.groups_keys ? SEGSORT_NO_INDEX : SEGSORT_INDEX_IN_SEGMENT,
                         .result = {kind}});
}

Description::Description(const segsort_build_desc& desc)
    : algorithm(desc.algorithm),
      flags(desc.flags & ~SEGSORT_BUILD_BIT_RANGE),
      method(desc.method),
      index(desc.index),
      offsets(desc.offsets.type.kind),
      lengths(desc.lengths.type.kind),
      k_per_segment(desc.k_per_segment.type.kind),
      result(desc.result.kind),
      columns{{{desc.keys.type.kind, desc.order, desc.nan_order, desc.null_order}}},
      code(Operator::text_of(desc)) {
  if (desc.num_columns > 0) refuse(kValueError, "blob is for several columns, which a Sorter does not take");
  const auto is_wide = [](std::uint32_t kind) { return kind == SEGSORT_I128 || kind == SEGSORT_U128; };
  const auto inputs = {&desc.keys, &desc.values, &desc.offsets, &desc.lengths, &desc.k_per_segment};
  if (desc.keys.type.kind == SEGSORT_BYTES || is_wide(desc.keys.type.kind) ||
      desc.less.state_size + desc.project.state_size > 0 ||
      std::ranges::any_of(inputs, [](const segsort_input* input) { return input->read.name != nullptr; }))
    refuse(kValueError, "blob is for struct or 128-bit keys, readers or stateful operators, which need the C API");

  if (index == SEGSORT_INDEX_IN_ROW && offsets == SEGSORT_NONE) index = SEGSORT_INDEX_IN_SEGMENT;
  const segsort_type& value = desc.values.type;
  if (index != SEGSORT_NO_INDEX) {
    positions = value.kind;
  } else if (value.kind == SEGSORT_BYTES) {
    value_size = value.size;
    value_alignment = value.alignment;
  } else if (value.kind != SEGSORT_NONE) {
    value_size = value_alignment = is_wide(value.kind)          ? 16
                                   : value.kind == SEGSORT_TIME ? 8
                                                                : dtype_of_kind(value.kind).size;
  }
}

Handle Description::build(const std::vector<std::uint32_t>& archs) const {
  segsort_build_desc desc{
      .struct_size = sizeof(desc),
      .algorithm = algorithm,
      .flags = flags,
      .values = {value_size > 0 ? segsort_type{SEGSORT_BYTES, value_size, value_alignment} : segsort_type{positions}},
      .offsets = {{offsets}},
      .index = index,
      .k_per_segment = {{k_per_segment}},
      .archs = archs.empty() ? nullptr : archs.data(),
      .num_archs = archs.size(),
      .lengths = {{lengths}},
      .result = {result},
      .method = method};
  std::array<segsort_column, SEGSORT_MAX_COLUMNS> each{};
  std::ranges::transform(columns, each.begin(), [](const Column& one) {
    return segsort_column{{one.kind}, one.order, one.nans, one.nulls};
  });
  if (num_columns > 1) {
    desc.columns = each.data();
    desc.num_columns = num_columns;
  } else {
    desc.keys.type = each[0].type;
    desc.order = each[0].order;
    desc.nan_order = each[0].nan_order;
    desc.null_order = each[0].null_order;
  }
  Operator op(code);
  op.add_to(desc);
  if ((flags & SEGSORT_BUILD_FOR_HOST) != 0 && (desc.less.name != nullptr || desc.project.name != nullptr)) {
    refuse(kValueError,
           "keys is on the CPU, where key and less need the simulator: set SEGSORT_SIMULATOR=1 before segsort is "
           "imported");
  }
  const BuildWatch watch;
  segsort_handle* handle = nullptr;
  check(segsort_build(&desc, &handle));
  return {handle, segsort_cleanup};
}

bool Description::serves(Description wanted) const {
  wanted.value_alignment = std::min(wanted.value_alignment, value_alignment);
  wanted.flags &= flags | ~SEGSORT_BUILD_SMALL_K;
  return *this == wanted;
}

}  // namespace segsort::arrays
