#include "arrays/plan.h"

#include <algorithm>

#include "arrays/checks.h"

namespace segsort::arrays {
namespace {

constexpr std::int64_t kWidestCarried = 256;  // item of values, by a dispatch
constexpr std::int64_t kWidestJoined = 16;    // key of several columns

// So many axes, with these moved to the end.
Shape with_last(std::int64_t rank, const Shape& last) {
  Shape order;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(last, axis) == 0) order.push_back(axis);
  }
  order.insert(order.end(), last.begin(), last.end());
  return order;
}

void find_rows(Plan& plan, const Shape& row) {
  const Call& call = plan.call;
  plan.input_order = with_last(std::ssize(call.keys.shape), row);
  for (const std::int64_t axis : plan.input_order) plan.rows.push_back(call.keys.shape[axis]);
  plan.length = product(plan.rows, plan.rows.size() - row.size());
  plan.rows.resize(plan.rows.size() - row.size());
  check_bounds(plan);
  if (call.divides_rows()) {
    const bool has_one_more = call.form() == Form::kOffsets && call.bounds.size() == 1;
    plan.segments_of_row = call.has_ids() ? call.num_segments() : call.bounds[0].shape.back() - (has_one_more ? 1 : 0);
  }
  plan.k = call.function == SEGSORT_SELECT ? std::ssize(call.ranks) + std::ssize(call.fractions) : call.k;
  if (!call.wanted.empty()) plan.k = product(call.wanted[0].shape);
  if (call.has_groups() && call.function == SEGSORT_SORT) ++plan.segments_of_row;  // for the items of no group
}

// New axes take the place of the row's. Only that of a selection's several ranks comes first.
void shape_results(Plan& plan, const Shape& row) {
  const Call& call = plan.call;
  if (call.packs()) {
    plan.result_shape = {call.size.value_or(call.function == SEGSORT_UNIQUE ? plan.items() : plan.segments() * call.k)};
    return;
  }
  const bool selects = call.function == SEGSORT_SELECT || call.draws();
  Shape made;
  if (call.divides_rows() && (selects || call.function == SEGSORT_TOP_K)) made = {plan.segments_of_row};
  if (!selects) made.push_back(call.function == SEGSORT_TOP_K ? call.k : plan.length);
  if (call.axis && row.empty() && product(made) == 1) made.clear();  // a scalar stays one
  const bool keeps_axes = made.empty() && call.keepdims;
  if (keeps_axes) made.assign(row.size(), 1);

  plan.result_shape = plan.rows;
  Shape made_axes;
  for (std::int64_t i = 0; i < std::ssize(made); ++i) {
    made_axes.push_back(keeps_axes ? row[i] : i + (row.empty() ? 0 : row[0]));
    plan.result_shape.insert(plan.result_shape.begin() + made_axes.back(), made[i]);
  }
  plan.result_order = with_last(std::ssize(plan.result_shape), made_axes);
  if (!call.several) return;
  plan.result_shape.insert(plan.result_shape.begin(), plan.k);
  for (std::int64_t& axis : plan.result_order) ++axis;
  plan.result_order.push_back(0);
}

Dtype positions_asked_for(const Call& call) {
  if (call.positions == SEGSORT_NONE) return {};
  if (call.positions != kAnyInteger) return dtype_of_kind(call.positions);
  return !call.out.empty() && call.out.back().dtype.is_index() ? call.out.back().dtype : dtype_of_kind(SEGSORT_I64);
}

Dtype result_asked_for(const Call& call) {
  if (call.result == SEGSORT_NONE) return {};
  if (call.result == kAnyInteger) return dtype_of_kind(SEGSORT_I64);
  if (call.result != kAnyFloat) return dtype_of_kind(call.result);
  return call.interpolates() && (call.keys.dtype.is_float() || call.keys.dtype.kind == SEGSORT_TIME)
             ? call.keys.dtype
             : dtype_of_kind(SEGSORT_F64);
}

// It is a bitmap if all that its column was given are.
void add_mask(Plan& plan, std::size_t column) {
  const Call& call = plan.call;
  for (std::size_t i = 0; i < call.masks.size(); ++i) {
    if (call.mask(i).applies_to(column) && !call.mask(i).is_bitmap())
      return plan.outputs.push_back({Role::kMask, column, dtype_of_kind(SEGSORT_BOOL), plan.result_shape});
  }
  plan.outputs.push_back(
      {Role::kBitmap, column, dtype_of_kind(SEGSORT_U8), {(product(plan.result_shape) + 31) / 32 * 4}});
}

void list_outputs(Plan& plan, const Dtype& positions) {
  const Call& call = plan.call;
  const auto add = [&](Role role, std::size_t index, const Dtype& dtype) -> Shape& {
    return plan.outputs.emplace_back(Output{role, index, dtype, plan.result_shape}).shape;
  };
  const bool writes_keys =
      call.writes_keys && call.function != SEGSORT_RANK && call.function != SEGSORT_GROUP && !call.interpolates();
  for (std::size_t i = 0; writes_keys && i < call.num_columns(); ++i) add(Role::kKeys, i, call.column(i).dtype);
  for (std::size_t i = 0; i < call.values.size(); ++i) {
    const Shape& own = call.values[i].shape;
    Shape& shape = add(Role::kValues, i, call.values[i].dtype);
    shape.insert(shape.end(), own.begin() + std::ssize(call.keys.shape), own.end());
  }
  const bool is_top_k = call.function == SEGSORT_TOP_K;
  if (plan.result.size != 0 && !is_top_k) add(Role::kResults, 0, plan.result);
  if (positions.size != 0) add(Role::kPositions, 0, positions);
  if (call.draws()) {
    add(Role::kWeights, 0, dtype_of_kind(SEGSORT_F32));
    add(Role::kCounts, 0, dtype_of_kind(SEGSORT_I32));
  }
  if (positions.size != 0 && call.interpolates()) {
    plan.outputs.back().shape.push_back(2);
    add(Role::kWeights, 0, dtype_of_kind(plan.result.size == 8 ? SEGSORT_F64 : SEGSORT_F32)).push_back(2);
  }
  if (call.packs()) add(Role::kOffsets, 0, plan.result) = {plan.segments() + 1};
  if (call.function == SEGSORT_GROUP)
    (add(Role::kOffsets, 0, positions) = plan.rows).push_back(plan.segments_of_row + 1);
  if (call.inverse) add(Role::kInverse, 0, plan.result) = call.keys.shape;
  const bool writes_masks =
      writes_keys && call.function != SEGSORT_SELECT && call.function != SEGSORT_TOP_P && !(is_top_k && call.packs());
  for (std::size_t i = 0; writes_masks && i < call.num_columns(); ++i) {
    if (call.order_of(i).has_masks) add_mask(plan, i);
  }
}

// A dispatch moves one array beside the keys: values or positions.
void choose_gathers(Plan& plan, const Dtype& positions, bool rows_lie_end_to_end) {
  const Call& call = plan.call;
  const bool has_positions = positions.size != 0;
  plan.gathers_values = call.values.size() + (has_positions ? 1 : 0) > 1 ||
                        (!call.values.empty() && call.values[0].bytes(call.keys.shape.size()) > kWidestCarried);
  plan.gathers_offsets = has_positions && static_cast<Origin>(call.origin) == Origin::kArray &&
                         (!rows_lie_end_to_end || (plan.gathers_values && !call.packs()));
  std::int64_t key_bytes = 0;
  for (std::size_t i = 0; i < call.num_columns(); ++i) key_bytes += call.column(i).dtype.size;
  plan.gathers_columns =
      call.function == SEGSORT_UNIQUE && !call.columns.empty() && (!call.masks.empty() || key_bytes > kWidestJoined);
  plan.positions = positions;
  if (plan.gathers() && !has_positions)
    plan.positions = dtype_of_kind(plan.items() <= INT32_MAX ? SEGSORT_I32 : SEGSORT_I64);
}

}  // namespace

Shape Plan::shape_of_segments() const {
  Shape shape = rows;
  if (call.divides_rows()) shape.push_back(segments_of_row);
  return shape;
}

const Dtype& Plan::dtype_of_order() const {
  return call.function == SEGSORT_GROUP ? positions : dtype_of_kind(items() <= INT32_MAX ? SEGSORT_I32 : SEGSORT_I64);
}

Plan::Plan(const Call& its_call) : call(its_call) {
  check_keys(call);
  const Shape row = call.axes_of_row();
  find_rows(*this, row);
  check_other_inputs(*this);
  shape_results(*this, row);
  result = result_asked_for(call);
  const Dtype asked = positions_asked_for(call);
  list_outputs(*this, asked);
  choose_gathers(*this, asked, row.empty() || product(call.keys.shape, row.back() + 1) == 1);
  const bool needs_only_keys =
      positions.size == 0 && call.columns.empty() && call.masks.empty() && call.values.empty() && call.weights.empty();
  const bool keeps_places = call.function == SEGSORT_RANK || call.function == SEGSORT_TOP_P || call.inverse;
  groups_keys =
      call.has_groups() && needs_only_keys && !keeps_places && product(call.bounds[0].shape) == items() && items() > 0;
  check_outputs(*this);
}

}  // namespace segsort::arrays
