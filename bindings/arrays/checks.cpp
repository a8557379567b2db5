#include "arrays/checks.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "arrays/devices.h"
#include "arrays/fill.h"
#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

constexpr std::int64_t kMostItems = std::int64_t{1} << 40;
constexpr std::string_view kIndices = "one of int32, int64, uint32, uint64";

[[noreturn]] void refuse_dtype(std::string_view argument, const Array& array, std::string_view wanted) {
  refuse(kTypeError, "{} has dtype {}; it must be {}", argument, array.dtype.name, wanted);
}

void require_shape(std::string_view argument, const Array& array, const Shape& shape) {
  if (array.shape != shape)
    refuse(kValueError, "{} has shape {}; it must be {}", argument, text_of(array.shape), text_of(shape));
}

void require_count(std::string_view argument, std::int64_t count, std::int64_t least = 0) {
  if (count < least || count > kMostItems)
    refuse(kValueError, "{} is {}; it must be from {} to 2**40", argument, count, least);
}

void check_column(const Call& call, std::size_t index) {
  const Array& column = call.column(index);
  if (column.dtype.kind != SEGSORT_BYTES && column.shape == call.keys.shape) return;
  const std::string argument = call.columns.empty() ? "keys" : fmt::format("keys[{}]", index);
  require_shape(argument, column, call.keys.shape);
  if (column.dtype.name.starts_with('>')) refuse_dtype(argument, column, "in this machine's byte order");
  refuse_dtype(argument, column, "bool, an integer, a float, a date or a time span");
}

void check_mask(const Plan& plan, const Mask& mask) {
  const Array& array = mask.array;
  if (!mask.is_bitmap()) {
    if (array.dtype.kind != SEGSORT_BOOL) refuse_dtype("mask", array, "bool, or a segsort.Bitmap");
    if (array.shape == plan.call.keys.shape) return;
    refuse(kValueError, "mask has shape {}, and keys has {}", text_of(array.shape), text_of(plan.call.keys.shape));
  }
  if (array.dtype.kind != SEGSORT_U8) refuse_dtype("mask", array, "uint8");
  if (8 * array.bytes() - plan.items() < mask.bit_offset) {
    refuse(kValueError, "mask has {} bits, too few for an offset of {} and {} keys", 8 * array.bytes(), mask.bit_offset,
           plan.items());
  }
}

void check_counts(const Plan& plan) {
  const Call& call = plan.call;
  const auto check_k = [&](std::int64_t k, std::int64_t least, bool is_of_whole_rows) {
    require_count("k", k, least);
    if (is_of_whole_rows && k > plan.length)
      refuse(kValueError, "k is {}, and the rows of keys have {} items", k, plan.length);
  };
  check_k(call.k, 0, !call.divides_rows());
  for (const std::int64_t rank : call.ranks) check_k(rank, 1, call.bounds.empty());
  for (const double q : call.fractions) {
    if (q < 0 || q > 1 || std::isnan(q)) refuse(kValueError, "q is {}; it must be from 0 to 1", q);
  }
  if (call.size) require_count("size", *call.size, 1);
  if (call.function == SEGSORT_SELECT && !call.several && plan.k != 1)
    refuse(kValueError, "one rank is wanted, not {}", plan.k);
  const double results = static_cast<double>(product(plan.rows)) * static_cast<double>(plan.segments_of_row) *
                         static_cast<double>(std::max<std::int64_t>(plan.k, 1));
  if (results > kMostItems) refuse(kFailure, "the results would have {} places; the limit is 2**40", results);
}

void check_k_per_segment(const Plan& plan) {
  for (const Array& ks : plan.call.per_segment) {
    if (!ks.dtype.is_index()) refuse_dtype("k_per_segment", ks, kIndices);
    if (!plan.call.divides_rows() || ks.shape != Shape{plan.segments_of_row})
      require_shape("k_per_segment", ks, plan.shape_of_segments());
  }
}

void check_parameters(const Plan& plan) {
  const Call& call = plan.call;
  const Dtype& logits = call.keys.dtype;
  if (!logits.is_float() || logits.size > 4) refuse_dtype("logits", call.keys, "one of float32, float16, bfloat16");
  if (call.bounds.size() == 2)
    refuse(kValueError, "offsets is a pair, and top-p needs segments that follow each other");
  for (std::size_t i = 0; i < call.per_segment.size(); ++i) {
    Array array = call.per_segment[i];
    const std::string_view name = call.name_of_array(i);
    const bool is_float = std::ranges::find(kParameters, name) < kParameters.begin() + kFloatParameters;
    if (!array.dtype.is_count() && !(is_float && array.dtype.is_float()))
      refuse_dtype(name, array, is_float ? "a float or an integer" : "an integer");
    array.widen(plan.shape_of_segments());
    require_shape(name, array, plan.shape_of_segments());
  }
}

void check_out(const Plan& plan) {
  const Call::Arrays& out = plan.call.out;
  const auto wanted = std::ranges::count_if(plan.outputs, [](const Output& one) { return one.role < Role::kMask; });
  if (std::ssize(out) != wanted)
    refuse(kValueError, "out has {} arrays; it must have {}, and none for a mask", out.size(), wanted);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Output& output = plan.outputs[i];
    if (out[i].dtype.name != output.dtype.name || out[i].dtype.size != output.dtype.size)
      refuse_dtype("out", out[i], output.dtype.name);
    require_shape("out", out[i], output.shape);
    if (out[i].bytes() == 0) continue;
    for (std::size_t axis = 0; axis < output.shape.size(); ++axis) {
      if (output.shape[axis] > 1 && out[i].strides[axis] == 0)
        refuse(kValueError, "out is a broadcast, whose places are shared");
    }
    if (std::ranges::count(out, out[i].data, &Array::data) > 1) refuse(kValueError, "out has the same memory twice");
  }
}

std::string_view name_of_bounds(const Call& call) {
  constexpr std::array<std::string_view, 6> kNames{"offsets", "sizes", "segment_ids", "groups", "lengths", "rows"};
  return kNames.at(static_cast<std::size_t>(call.form()));
}

std::string name_of_device(int device) { return device == kHost ? "the CPU" : fmt::format("GPU {}", device); }

}  // namespace

void check_keys(const Call& call) {
  if (call.num_columns() > SEGSORT_MAX_COLUMNS)
    refuse(kValueError, "keys has {} columns; the limit is {}", call.num_columns(), int{SEGSORT_MAX_COLUMNS});
  for (std::size_t i = 0; i < call.num_columns(); ++i) check_column(call, i);
  if (call.function == SEGSORT_TOP_K && call.packs() && !call.columns.empty())
    refuse(kValueError, "keys has several columns, which cannot go with packed");
  if (call.by_position() && (call.omits() || (call.packs() && call.order_of(0).has_masks)))
    refuse(kValueError, "by_position cannot go with nans='omit', nor with both packed and a mask");

  if (!call.axis && (call.function == SEGSORT_SORT || call.function == SEGSORT_TOP_K || call.function == SEGSORT_TOP_P))
    refuse(kTypeError, "axis is a NoneType, not an integer");
  if (call.bounds.empty()) return;
  if (!call.axis && !(call.axes.empty() && call.has_groups()))
    refuse(kValueError, "axis is {}, which cannot go with segments", call.axes.empty() ? "None" : text_of(call.axes));
  if (call.keys.shape.empty()) refuse(kValueError, "keys has shape (); it must have a dimension for segments");
}

// Segments are the same in every row, or their array has the rows' axes first. Groups have the keys' axes instead.
void check_bounds(const Plan& plan) {
  const Call& call = plan.call;
  if (call.bounds.empty()) return;
  const std::string_view name = name_of_bounds(call);
  const Array& first = call.bounds.front();
  const Array& last = call.bounds.back();
  if (call.has_groups() && !first.dtype.is_integer()) refuse_dtype(name, first, "an integer or bool");
  if (!call.has_groups() && !first.dtype.is_index()) refuse_dtype(name, first, kIndices);
  if (last.dtype.kind != first.dtype.kind) refuse_dtype(fmt::format("{}[1]", name), last, first.dtype.name);
  if (call.form() == Form::kLengths) return require_shape(name, first, plan.rows);
  if (call.has_ids()) require_count(call.has_groups() ? "num_groups" : "num_segments", call.num_segments());
  if (call.has_groups() && call.num_segments() >= UINT32_MAX)
    refuse(kValueError, "num_groups is {}; the limit is 2**32 - 2. unique's inverse makes sparse ids dense",
           call.num_segments());

  const Shape& shape = first.shape;
  if (call.has_groups()) {
    if (shape == call.keys.shape || shape == Shape{plan.length}) return;
    refuse(kValueError, "groups has shape {}; it must be ({},), with an id for each item of a row{}", text_of(shape),
           plan.length,
           call.keys.shape.size() == 1
               ? ""
               : ", or have several dimensions and broadcast to that of keys, " + text_of(call.keys.shape));
  }
  const bool are_pairs = call.bounds.size() == 2;
  const bool fits =
      !shape.empty() && last.shape == shape &&
      (shape.size() == 1 || std::equal(shape.begin(), shape.end() - 1, plan.rows.begin(), plan.rows.end())) &&
      (call.has_ids() ? shape.back() == plan.length : call.form() == Form::kSizes || are_pairs || shape.back() > 0);
  if (fits) return;
  const std::string wanted = call.has_ids() ? fmt::format("({},), with an id for each item of a row", plan.length)
                             : call.form() == Form::kSizes ? "(segments,)"
                                                           : "(segments + 1,), or a pair of (segments,)";
  refuse(kValueError, "{} has shape {}{}; it must be {}{}", name, text_of(shape),
         are_pairs ? " and " + text_of(last.shape) : "", wanted,
         plan.rows.empty() ? "" : fmt::format(", with or without {} in front", text_of(plan.rows)));
}

void check_other_inputs(const Plan& plan) {
  const Call& call = plan.call;
  const Shape& shape = call.keys.shape;
  check_counts(plan);
  call.function == SEGSORT_TOP_P ? check_parameters(plan) : check_k_per_segment(plan);
  for (const Array& values : call.values) {
    if (values.shape.size() >= shape.size() && std::equal(shape.begin(), shape.end(), values.shape.begin()) &&
        values.bytes(shape.size()) > 0)
      continue;
    refuse(kValueError, "values has shape {}; it must start with that of keys, {}, or broadcast to it",
           text_of(values.shape), text_of(shape));
  }
  for (const Array& weights : call.weights) {
    if (!weights.dtype.is_float() && !weights.dtype.is_count())
      refuse_dtype("weights", weights, "a float, an integer or bool");
    require_shape("weights", weights, shape);
  }
  for (const Array& q : call.wanted) {
    if (!q.dtype.is_float()) refuse_dtype("q", q, "a float");
    if (q.shape.size() > 1) refuse(kValueError, "q has shape {}; it must have at most one dimension", text_of(q.shape));
  }
  if (call.masks.size() > SEGSORT_MAX_MASKS && call.columns.empty())
    refuse(kFailure, "the length of mask is {}; the limit is {}", call.masks.size(), int{SEGSORT_MAX_MASKS});
  for (std::size_t i = 0; i < call.masks.size(); ++i) check_mask(plan, call.mask(i));
}

void check_outputs(const Plan& plan) {
  const Call& call = plan.call;
  if (plan.positions.size != 0 && !plan.positions.is_index())
    refuse(kTypeError, "dtype is {}; it must be {}", plan.positions.name, kIndices);
  if (plan.gathers_offsets && plan.positions.size == 4 && plan.items() > INT32_MAX)
    refuse(kValueError, "positions up to {} would not fit the dtype {}", plan.items() - 1, plan.positions.name);
  if (call.packs() && call.positions != SEGSORT_NONE && static_cast<Origin>(call.origin) != Origin::kArray &&
      (plan.gathers_values || (call.has_groups() && !plan.rows.empty())))
    refuse(kValueError, "with values, or groups in several rows, packed positions need origin='array'");
  if (!call.values.empty() && call.positions != SEGSORT_NONE) {
    if (call.divides_rows() && !call.has_groups() && static_cast<Origin>(call.origin) == Origin::kSegment)
      refuse(kValueError, "with values and segments, return_indices needs origin='row' or origin='array'");
    if (!call.out.empty() && !plan.writes_all())
      refuse(kValueError, "with values and segments, return_indices cannot go with out");
  }

  const bool takes_floats = call.function == SEGSORT_RANK;
  const bool takes_integers = call.packs() || (takes_floats && call.method != SEGSORT_RANK_AVERAGE);
  const Dtype& result = plan.result;
  if ((takes_floats || takes_integers) &&
      !(result.is_float() ? takes_floats && result.size >= 4 : takes_integers && result.is_index())) {
    refuse(kTypeError, "dtype is {}; it must be {}{}{}", result.name, takes_integers ? kIndices : "one of ",
           takes_integers && takes_floats ? ", " : "", takes_floats ? "float32, float64" : "");
  }
  for (std::size_t i = 0; !call.fill.empty() && i < call.num_columns(); ++i) key_fill(plan, i);
  if (!call.out.empty()) check_out(plan);
}

void check_devices(const Call& call) {
  const int device = call.keys.device;
  if (device != kHost && is_simulated())
    refuse(kValueError, "keys is on {}; with SEGSORT_SIMULATOR=1 it must be on the CPU", name_of_device(device));
  const auto check_all = [&](std::string_view argument, const Call::Arrays& arrays) {
    for (const Array& array : arrays) {
      if (array.device == device) continue;
      refuse(kValueError, "{} cannot be used: it is on {}, and keys is on {}", argument, name_of_device(array.device),
             name_of_device(device));
    }
  };
  check_all("a column of keys", call.columns);
  check_all("values", call.values);
  check_all(name_of_bounds(call), call.bounds);
  for (std::size_t i = 0; i < call.per_segment.size(); ++i) check_all(call.name_of_array(i), {call.per_segment[i]});
  check_all("mask", call.masks);
  check_all("weights", call.weights);
  check_all("q", call.wanted);
  check_all("out", call.out);
}

}  // namespace segsort::arrays
