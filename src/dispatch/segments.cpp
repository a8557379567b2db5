#include "dispatch/segments.h"

#include "dispatch/outputs.h"
#include "io/arguments.h"
#include "spec/error.h"

namespace segsort {
namespace {

using bounds::Form;

bool are_consecutive(const Spec& spec, const segsort_dispatch_args& args, const Type& type) {
  if (args.segments_as != SEGSORT_BY_POINTERS) return args.segments_as == SEGSORT_AS_OFFSETS;
  if (spec.offset_reader.exists()) return !spec.offset_reader.has_state();
  return reinterpret_cast<std::uintptr_t>(args.end_offsets) ==
         reinterpret_cast<std::uintptr_t>(args.begin_offsets) + type.size;
}

Form form_of(const Spec& spec, const segsort_dispatch_args& args, const Type& type) {
  if (args.segments_as == SEGSORT_AS_SIZES) return Form::kSizes;
  if (args.segments_as == SEGSORT_AS_IDS) return Form::kIds;
  return args.num_rows > 1 || type.kind != spec.offset.kind ? Form::kOffsets : Form::kReadable;
}

void check_rows(const Spec& spec, const segsort_dispatch_args& args) {
  require(args.num_rows >= 0, "num_rows is {}, which is negative", args.num_rows);
  require(args.num_rows == 0 || (args.num_items % args.num_rows == 0 && args.num_segments % args.num_rows == 0),
          "num_rows, {}, must divide num_items, {}, and num_segments, {}", args.num_rows, args.num_items,
          args.num_segments);
  if (args.num_rows > kMostItems)
    fail(SEGSORT_ERROR_UNSUPPORTED, "num_rows is {}; the limit is {}", args.num_rows, kMostItems);
  require(args.num_rows > 0 || !has_flag(args, SEGSORT_BROADCAST_BOUNDS | SEGSORT_BROADCAST_K),
          "SEGSORT_BROADCAST_BOUNDS and SEGSORT_BROADCAST_K need num_rows");
  require(!has_flag(args, SEGSORT_BROADCAST_K) || (spec.k_per_segment.exists() && !spec.k_reader.exists()),
          "SEGSORT_BROADCAST_K must not be set: the handle reads no such array");
}

}  // namespace

Type type_of_bounds(const Spec& spec, const segsort_dispatch_args& args) {
  if (args.bounds_type == SEGSORT_NONE) return spec.offset.exists() ? spec.offset : spec.length;
  const bool is_index = args.bounds_type < known_types().size() && known_types()[args.bounds_type].is_index();
  require(is_index, "bounds_type is {}, which is no 32- or 64-bit integer", args.bounds_type);
  return known_types()[args.bounds_type];
}

GivenBounds bounds_of(const Spec& spec, const segsort_dispatch_args& args) {
  require(args.segments_as <= SEGSORT_AS_IDS, "segments_as is {}, which is no form of segments", args.segments_as);
  const bool has_form = args.segments_as != SEGSORT_BY_POINTERS || args.bounds_type != 0 || args.num_rows != 0;
  require(!has_form || (spec.offset.exists() && !spec.offset_reader.exists()),
          "segments_as, bounds_type and num_rows must not be set: the handle reads no array of offsets");
  check_rows(spec, args);
  const Type type = type_of_bounds(spec, args);
  GivenBounds bounds{
      .are_wide = type.size == 8, .are_signed = type.family == Family::kSigned, .row_length = args.segment_length};
  if (!spec.offset.exists()) return bounds;

  bounds.form = form_of(spec, args, type);
  bounds.are_consecutive = are_consecutive(spec, args, type);
  bounds.rows = std::max<i64>(args.num_rows, 1);
  bounds.row_length = args.num_items / bounds.rows;
  bounds.may_overlap = !has_one_array(args) && !bounds.are_consecutive && !has_flag(args, SEGSORT_DISJOINT) &&
                       args.num_segments > bounds.rows;
  bounds.have_reader = spec.offset_reader.exists();
  bounds.are_shared = has_flag(args, SEGSORT_BROADCAST_BOUNDS);
  bounds.share_k = has_flag(args, SEGSORT_BROADCAST_K) && bounds.rows > 1;
  const i64 most = spec.offset.size == 8 ? kMostItems : spec.offset.family == Family::kSigned ? INT32_MAX : UINT32_MAX;
  require(bounds.form == Form::kReadable || args.num_items <= most,
          "offsets up to num_items, {}, would not fit offsets.type, {}: use a wider type, and bounds_type",
          args.num_items, spec.offset.name);
  return bounds;
}

i64 count_of_bounds(const segsort_dispatch_args& args, const GivenBounds& bounds) {
  const i64 rows = bounds.are_shared ? 1 : bounds.rows;
  const i64 per_row = args.num_segments / bounds.rows;
  if (bounds.form == Form::kIds) return rows * bounds.row_length;
  if (!bounds.are_consecutive || per_row == 0) return rows * per_row;
  return rows * (per_row + 1) - (has_one_array(args) ? 0 : 1);
}

}  // namespace segsort
