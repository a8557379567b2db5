// Arbitrary descriptions and arguments. Device pointers are never followed, so they may be anything.
#include <segsort/segsort.h>

#include <array>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

namespace {

void expect(bool condition) {
  if (!condition) std::abort();
}

// Mostly small values, so that a fair share of what is drawn is valid. Zeros once the input is used up.
class Draw {
 public:
  explicit Draw(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  std::uint8_t byte() {
    if (bytes_.empty()) return 0;
    const std::uint8_t first = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return first;
  }

  std::uint64_t number() {
    const std::uint64_t kind = byte();
    if (kind < 128) return kind;
    return (std::uint64_t{1} << kind % 64) * (kind < 192 ? 1 : byte()) + static_cast<std::int8_t>(byte());
  }

  template <class... Fields>
  void numbers(Fields&... fields) {
    ((fields = static_cast<Fields>(number())), ...);
  }

  std::string text() {
    std::string text(byte() % 16, '\0');
    for (char& c : text) c = static_cast<char>(byte());
    return text;
  }

 private:
  std::span<const std::uint8_t> bytes_;
};

segsort_handle* build(Draw& draw, segsort_build_desc& d) {
  SEGSORT_INIT(d);
  draw.numbers(d.keys.type.kind, d.values.type.kind, d.offsets.type.kind, d.index, d.order, d.nan_order, d.flags);
  d.flags |= SEGSORT_BUILD_NO_CACHE;
  draw.numbers(d.algorithm, d.null_order, d.begin_bit, d.end_bit, d.projected.kind, d.k_per_segment.type.kind);
  draw.numbers(d.lengths.type.kind, d.method, d.result.kind);
  std::vector<segsort_column> columns(draw.byte() % (SEGSORT_MAX_COLUMNS + 2));
  for (segsort_column& column : columns)
    draw.numbers(column.type.kind, column.order, column.nan_order, column.null_order);
  d.columns = columns.data();
  d.num_columns = columns.size();
  for (segsort_type* type : {&d.keys.type, &d.values.type, &d.projected}) draw.numbers(type->size, type->alignment);

  std::array<std::string, 7> names;
  auto* name = names.begin();
  for (segsort_op* op :
       {&d.less, &d.project, &d.keys.read, &d.values.read, &d.offsets.read, &d.k_per_segment.read, &d.lengths.read}) {
    *name = draw.text();
    if (!name->empty()) {
      op->name = name->c_str();
      draw.numbers(op->call, op->state_size, op->state_alignment);
    }
    ++name;
  }
  const std::string text = draw.text();
  const segsort_code code{text.data(), text.size(), draw.byte() % 3U, 0};
  d.code = text.empty() ? nullptr : &code;
  d.num_code = text.empty() ? 0 : 1;
  const std::uint32_t arch = draw.byte();
  d.archs = arch == 0 ? nullptr : &arch;
  d.num_archs = arch == 0 ? 0 : 1;

  segsort_handle* handle = nullptr;
  const segsort_status status = segsort_build(&d, &handle);
  expect(status == SEGSORT_OK || status == SEGSORT_ERROR_INVALID_ARGUMENT || status == SEGSORT_ERROR_UNSUPPORTED ||
         status == SEGSORT_ERROR_LINK);
  expect((handle != nullptr) == (status == SEGSORT_OK));
  return handle;
}

std::string blob_of(const segsort_handle* handle) {
  std::size_t size = 0;
  expect(segsort_serialize(handle, nullptr, 0, &size) == SEGSORT_OK);
  std::string blob(size, '\0');
  expect(segsort_serialize(handle, blob.data(), size, &size) == SEGSORT_OK);
  return blob;
}

void check_round_trip(const segsort_handle* handle) {
  const std::string blob = blob_of(handle);
  segsort_handle* copy = nullptr;
  expect(segsort_deserialize(blob.data(), blob.size(), &copy) == SEGSORT_OK);
  expect(blob_of(copy) == blob && std::string(segsort_describe(copy)) == segsort_describe(handle));
  segsort_cleanup(copy);
}

void copy(Draw& draw, const segsort_handle* handle) {
  std::vector<segsort_axis> axes(draw.byte() % 48);
  for (segsort_axis& axis : axes) draw.numbers(axis.extent, axis.from_stride, axis.to_stride, axis.positions_stride);
  const auto pointer = [&] { return reinterpret_cast<void*>(draw.number()); };
  const std::uint64_t fill = 0;
  segsort_copy_args args{pointer(), 0, pointer(), axes.data(), axes.size()};
  args.positions = pointer();
  args.fill = draw.byte() % 2 == 0 ? nullptr : &fill;
  draw.numbers(args.from_offset, args.element_size, args.from_kind, args.to_kind, args.position_size,
               args.num_positions, args.stride_of_position);
  const std::vector<segsort_copy_args> copies(1 + draw.byte() % 6, args);
  expect(segsort_copy(handle, copies.data(), copies.size(), nullptr) != SEGSORT_ERROR_INTERNAL);
}

void dispatch(Draw& draw, const segsort_build_desc& d, const segsort_handle* handle) {
  static std::array<char, SEGSORT_MAX_STATE_SIZE> state;
  std::uint64_t region = 0;
  // By default, an array far from all others if the handle has one, or the state of its reader.
  const auto pointer = [&](bool wanted, const segsort_op& op = {}) -> void* {
    const std::uint64_t choice = draw.number();
    if (op.name != nullptr) return (choice == 0) == (op.state_size > 0) ? state.data() : nullptr;
    return reinterpret_cast<void*>(choice != 0 ? choice - 1 : wanted ? ++region << 52 : 0);
  };
  segsort_dispatch_args a;
  SEGSORT_INIT(a);
  draw.numbers(a.num_items, a.num_segments, a.max_segment_length, a.segment_length, a.k);
  const bool writes_keys =
      (d.flags & SEGSORT_BUILD_NO_KEYS_OUT) == 0 && (d.result.kind == SEGSORT_NONE || d.algorithm == SEGSORT_UNIQUE);
  a.keys_in = pointer(d.num_columns == 0, d.keys.read);
  a.keys_out = pointer(d.num_columns == 0 && writes_keys);
  a.values_in = pointer(d.values.type.kind != SEGSORT_NONE, d.values.read);
  a.values_out = pointer(d.values.type.kind != SEGSORT_NONE);
  draw.numbers(a.segments_as, a.bounds_type, a.num_rows, a.byte_masks, a.max_unique);
  const bool has_one_array = a.segments_as != SEGSORT_BY_POINTERS && a.segments_as != SEGSORT_AS_PAIRS;
  a.begin_offsets = pointer(d.offsets.type.kind != SEGSORT_NONE && !has_one_array, d.offsets.read);
  a.end_offsets = pointer(d.offsets.type.kind != SEGSORT_NONE && !has_one_array, d.offsets.read);
  a.bounds = pointer(has_one_array);
  a.value_fill = draw.byte() % 2 == 0 ? nullptr : state.data();
  a.op_state = pointer(false, d.less.name != nullptr ? d.less : d.project);
  a.faults = static_cast<std::uint32_t*>(pointer(false));
  a.scratch = pointer(true);
  a.k_per_segment = pointer(d.k_per_segment.type.kind != SEGSORT_NONE, d.k_per_segment.read);
  a.lengths = pointer(d.lengths.type.kind != SEGSORT_NONE, d.lengths.read);
  a.fill = draw.byte() % 2 == 0 ? nullptr : state.data();
  draw.numbers(a.keys_stride, a.values_stride, a.flags);
  std::array<segsort_mask, SEGSORT_MAX_MASKS + 1> masks{};
  a.num_masks = draw.byte() % (masks.size() + 1);
  a.masks = a.num_masks > 0 ? masks.data() : nullptr;
  for (std::size_t i = 0; i < a.num_masks; ++i) masks.at(i) = {pointer(true), static_cast<std::int64_t>(draw.number())};
  a.mask_out = static_cast<std::uint32_t*>(pointer(false));
  a.null_counts = static_cast<std::int64_t*>(pointer(false));
  a.results = pointer(d.result.kind != SEGSORT_NONE);
  a.weights = pointer(false);
  a.offsets_out = pointer(d.algorithm == SEGSORT_UNIQUE);
  std::array<std::int64_t, SEGSORT_MAX_SELECTED> ranks{};
  std::array<double, SEGSORT_MAX_SELECTED> fractions{};
  draw.numbers(ranks[0], fractions[0]);
  if (d.algorithm == SEGSORT_SELECT && d.method == SEGSORT_SELECT_RANKS) a.ranks = ranks.data();
  if (d.algorithm == SEGSORT_SELECT && d.method != SEGSORT_SELECT_RANKS) a.fractions = fractions.data();
  std::vector<segsort_column_args> columns(d.num_columns);
  for (segsort_column_args& column : columns)
    column = {pointer(true), pointer(writes_keys), {pointer(false), static_cast<std::int64_t>(draw.number())}};
  a.columns = columns.data();
  const segsort_status sized = segsort_scratch_size(handle, &a, &a.scratch_size);
  a.scratch_size -= draw.byte() % 2;

  const segsort_status status = segsort_dispatch(handle, &a, nullptr);
  expect(sized == SEGSORT_OK || sized == status);
  expect(status == SEGSORT_OK || status == SEGSORT_ERROR_INVALID_ARGUMENT || status == SEGSORT_ERROR_UNSUPPORTED ||
         status == SEGSORT_ERROR_TOO_SMALL || status == SEGSORT_ERROR_INCOMPATIBLE);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Draw for_description({data, size / 2});
  Draw for_arguments({data + size / 2, size - size / 2});
  segsort_build_desc desc;
  if (segsort_handle* handle = build(for_description, desc)) {
    check_round_trip(handle);
    if ((desc.flags & SEGSORT_BUILD_FOR_HOST) == 0) {  // the host would follow the pointers
      dispatch(for_arguments, desc, handle);
      copy(for_description, handle);
    }
    segsort_cleanup(handle);
  }
  return 0;
}
