// A thin C++17 wrapper of segsort.h, which documents every field. Handles free themselves, and failures throw.
//
//   const segsort::Sorter<float, int, int> sorter;  // keys, values, offsets
//   auto args = sorter.args();
//   args.keys(n, keys, sorted).values(ids, sorted_ids).offsets(rows, offsets).checked();
//   args.scratch_size = sorter.scratch_size(args);
//   cudaMalloc(&args.scratch, args.scratch_size);
//   sorter.dispatch(args, stream);
#ifndef SEGSORT_SEGSORT_HPP
#define SEGSORT_SEGSORT_HPP

#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#error "segsort.hpp needs C++17"
#endif

#include <segsort/segsort.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's names
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace segsort {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  Error(segsort_status status, const std::string& message)
      : std::runtime_error(segsort_status_name(status) + (": " + message)), status_(status) {}

  segsort_status status() const noexcept { return status_; }

 private:
  segsort_status status_;
};

inline void check(segsort_status status) {
  if (status != SEGSORT_OK) throw Error(status, segsort_last_error());
}

// A date or a time span, as a count of any unit. The least count is its NaN.
enum class Time : std::int64_t {};

// `void` is no type, an enum is its integer, and what the library does not know is SEGSORT_BYTES.
template <class Qualified>
constexpr segsort_type type_of() {
  using T = std::remove_cv_t<Qualified>;
#ifdef __SIZEOF_INT128__
  __extension__ using Int128 = __int128;
  __extension__ using Unsigned128 = unsigned __int128;
#else
  struct Int128;
  struct Unsigned128;
#endif
  segsort_type type{};
  if constexpr (std::is_void_v<T>) {
    type.kind = SEGSORT_NONE;
  } else if constexpr (std::is_same_v<T, Time>) {
    type.kind = SEGSORT_TIME;
  } else if constexpr (std::is_enum_v<T>) {
    type = type_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    type.kind = SEGSORT_BOOL;
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, Int128> || std::is_same_v<T, Unsigned128>) {
    type.kind = std::is_signed_v<T> || std::is_same_v<T, Int128> ? SEGSORT_I8 : SEGSORT_U8;
    for (std::size_t size = 1; size < sizeof(T); size *= 2) ++type.kind;
  } else if constexpr (std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>) {
    type.kind = std::is_same_v<T, __half> ? SEGSORT_F16 : SEGSORT_BF16;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    type.kind = std::is_same_v<T, float> ? SEGSORT_F32 : SEGSORT_F64;
  } else {
    // std::pair and its like cannot be trivially assigned, but their bytes can be moved.
    static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                  "items are moved as bytes");
    type = {SEGSORT_BYTES, sizeof(T), alignof(T), 0};
  }
  return type;
}

// One of several columns of keys, for a Sorter whose Key is void.
template <class Key>
constexpr segsort_column column_of(std::uint32_t order = SEGSORT_ASCENDING,
                                   std::uint32_t null_order = SEGSORT_NOT_NULLABLE,
                                   std::uint32_t nan_order = SEGSORT_NAN_GREATEST) {
  return {type_of<Key>(), order, nan_order, null_order, 0};
}

// For segsort_sampling: a number on the host, which is read at each dispatch.
template <class Number>
constexpr segsort_parameter for_all(const Number* number) {
  return {number, type_of<Number>().kind, 0};
}

// Likewise a device array, with a number for each segment.
template <class Number>
constexpr segsort_parameter for_each_segment(const Number* numbers) {
  return {numbers, type_of<Number>().kind, 1};
}

// What depends on the sizes of the C structs. The name changes when they grow, so that code compiled with two versions
// of this header can be linked together.
inline namespace structs3 {

// Any number of threads may use one. Its dispatches must have finished before it is destroyed.
class Handle {
 public:
  explicit Handle(segsort_build_desc desc) {
    desc.struct_size = sizeof(desc);
    segsort_handle* handle = nullptr;
    check(segsort_build(&desc, &handle));
    handle_.reset(handle);
  }

  static Handle deserialize(const void* blob, std::size_t size) {
    segsort_handle* handle = nullptr;
    check(segsort_deserialize(blob, size, &handle));
    return Handle(*handle);
  }

  // Compiles and loads nothing. The result has no kernels, and serves only for desc() and describe().
  static Handle validate(const void* blob, std::size_t size) {
    segsort_handle* handle = nullptr;
    check(segsort_validate_blob(blob, size, &handle));
    return Handle(*handle);
  }

  std::vector<unsigned char> serialize() const {
    std::size_t size = 0;
    check(segsort_serialize(get(), nullptr, 0, &size));
    std::vector<unsigned char> blob(size);
    check(segsort_serialize(get(), blob.data(), size, &size));
    return blob;
  }

  void load(void* stream = nullptr) const { check(segsort_load(get(), stream)); }

  std::size_t scratch_size(const segsort_dispatch_args& args) const {
    std::size_t size = 0;
    check(segsort_scratch_size(get(), &args, &size));
    return size;
  }

  void dispatch(const segsort_dispatch_args& args, void* stream = nullptr) const {
    check(segsort_dispatch(get(), &args, stream));
  }

  // Only checks the segments, and waits for that. It needs the scratch of a checked dispatch. `faults` of the result is
  // 0 if they are right.
  segsort_fault find_fault(segsort_dispatch_args args, void* stream = nullptr) const {
    segsort_fault fault{};
    args.flags |= SEGSORT_CHECK_ONLY;
    args.first_fault = &fault;
    const segsort_status status = segsort_dispatch(get(), &args, stream);
    if (status != SEGSORT_ERROR_BAD_SEGMENTS) check(status);
    return fault;
  }

  void copy(const std::vector<segsort_copy_args>& copies, void* stream = nullptr) const {
    check(segsort_copy(get(), copies.data(), copies.size(), stream));
  }

  // Its pointers are valid while the handle lives.
  segsort_build_desc desc() const {
    segsort_build_desc desc{};
    desc.struct_size = sizeof(desc);
    check(segsort_get_desc(get(), &desc));
    return desc;
  }

  std::string_view describe() const noexcept { return segsort_describe(get()); }
  const segsort_handle* get() const noexcept { return handle_.get(); }

 private:
  struct Cleanup {
    void operator()(segsort_handle* handle) const noexcept { segsort_cleanup(handle); }
  };

  explicit Handle(segsort_handle& handle) : handle_(&handle) {}

  std::unique_ptr<segsort_handle, Cleanup> handle_;
};

// The C struct, with setters that check the pointers' types. Set any other field directly.
template <class Key, class Value = void, class Offset = void>
struct Args : segsort_dispatch_args {
  Args() : segsort_dispatch_args() { struct_size = sizeof(segsort_dispatch_args); }

  Args& keys(std::int64_t count, const Key* in, Key* out) {
    num_items = count;
    keys_in = in;
    keys_out = out;
    return *this;
  }

  // `in` is null for an argsort.
  Args& values(const Value* in, Value* out) {
    static_assert(!std::is_void_v<Value>, "the sorter has no values");
    values_in = in;
    values_out = out;
    return *this;
  }

  Args& offsets(std::int64_t segments, const Offset* begins, const Offset* ends) {
    set_segments(segments, SEGSORT_BY_POINTERS, nullptr);
    begin_offsets = begins;
    end_offsets = ends;
    return *this;
  }

  // For segments + 1 offsets.
  Args& offsets(std::int64_t segments, const Offset* edges) {
    return offsets(segments, edges, edges != nullptr ? edges + 1 : nullptr);
  }

  Args& sizes(std::int64_t segments, const Offset* of_segments) {
    return set_segments(segments, SEGSORT_AS_SIZES, of_segments);
  }

  // Each item's segment. They must not decrease.
  Args& segment_ids(std::int64_t segments, const Offset* of_items) {
    return set_segments(segments, SEGSORT_AS_IDS, of_items);
  }

  // A dispatch then waits for a check of the segments, and throws before it writes anything if one is faulty.
  // Without this or `faults`, a faulty segment stops the stream. Call it before scratch_size().
  Args& checked() {
    flags |= SEGSORT_CHECK_FIRST;
    return *this;
  }

  Args& rows(std::int64_t count, std::int64_t length) {
    static_assert(std::is_void_v<Offset>, "the sorter has offsets");
    num_segments = count;
    segment_length = length;
    return *this;
  }

  // The items from one row of the input to the next. Here 0 means what it says: one row serves as all.
  Args& key_rows_apart(std::int64_t stride) { return set_stride(keys_stride, stride, SEGSORT_BROADCAST_KEYS); }
  Args& value_rows_apart(std::int64_t stride) { return set_stride(values_stride, stride, SEGSORT_BROADCAST_VALUES); }

  // For a sorter whose options have type_of<Length>() as lengths.type.
  template <class Length>
  Args& row_lengths(const Length* of_rows) {
    static_assert(std::is_void_v<Offset> && std::is_integral_v<Length> && sizeof(Length) >= 4,
                  "lengths are for rows, and are integers of 32 or 64 bits");
    lengths = of_rows;
    return *this;
  }

  // For SEGSORT_SELECT. This array and that of at_fractions() are on the host, and are read at each dispatch.
  Args& at_ranks(std::int64_t count, const std::int64_t* wanted) {
    k = count;
    ranks = wanted;
    return *this;
  }

  Args& at_fractions(std::int64_t count, const double* wanted) {
    k = count;
    fractions = wanted;
    return *this;
  }

  // The segments are of the items in this order, which a dispatch of SEGSORT_GROUP has written.
  template <class Position>
  Args& in_order(const Position* positions) {
    order = {positions, type_of<Position>().kind, 0};
    return *this;
  }

  // For quantiles, in place of at_fractions().
  template <class Fraction>
  Args& at_device_fractions(std::int64_t count, const Fraction* wanted) {
    k = count;
    device_fractions = {wanted, type_of<Fraction>().kind, 0};
    return *this;
  }

  template <class Weight>
  Args& weighted_by(const Weight* of_items) {
    item_weights = {of_items, type_of<Weight>().kind, 0};
    return *this;
  }

  // For SEGSORT_TOP_P.
  Args& sample_by(const segsort_sampling* parameters) {
    sampling = parameters;
    return *this;
  }

  Args& key_columns(std::int64_t count_of_items, const segsort_column_args* each) {
    static_assert(std::is_void_v<Key>, "a sorter of columns has no type of keys");
    num_items = count_of_items;
    columns = each;
    return *this;
  }

  // For a sorter whose options have type_of<Result>() as result. The offsets are for groups and packed results.
  template <class Result>
  Args& results_to(Result* out, Result* new_offsets = nullptr) {
    constexpr std::uint32_t kKind = type_of<Result>().kind;
    static_assert(kKind == SEGSORT_F16 || kKind == SEGSORT_BF16 || kKind == SEGSORT_TIME ||
                      (std::is_arithmetic_v<Result> && sizeof(Result) >= 4),
                  "results are floats, times, or integers of 32 or 64 bits");
    results = out;
    offsets_out = new_offsets;
    needs_fill_of_results_ = kKind >= SEGSORT_F16 && !std::is_same_v<Result, Key>;
    return check_fill();
  }

  // For unused outputs. The key is on the host, and is read at each dispatch.
  Args& fill_with(const Key* key) {
    fill = key;
    has_fill_of_keys_ = key != nullptr;
    return check_fill();
  }

  // In its place for interpolated quantiles, whose fill has the results' type.
  template <class Result>
  Args& fill_results_with(const Result* result) {
    fill = result;
    has_fill_of_keys_ = false;
    return *this;
  }

  // For SEGSORT_TOP_K.
  Args& first(std::int64_t count) {
    k = count;
    return *this;
  }

  // For a sorter with a null_order. The masks' descriptions are on the host, and are read at each dispatch.
  Args& masked_by(std::size_t count, const segsort_mask* each, std::uint32_t* out = nullptr) {
    num_masks = count;
    masks = each;
    mask_out = out;
    return *this;
  }

 private:
  Args& check_fill() {
    if (needs_fill_of_results_ && has_fill_of_keys_)
      throw Error(SEGSORT_ERROR_INVALID_ARGUMENT, "fill has the results' type: use fill_results_with()");
    return *this;
  }

  Args& set_segments(std::int64_t count, std::uint32_t form, const Offset* array) {
    static_assert(!std::is_void_v<Offset>, "the sorter has no offsets: use rows()");
    num_segments = count;
    segments_as = form;
    bounds = array;
    begin_offsets = end_offsets = nullptr;
    return *this;
  }

  Args& set_stride(std::int64_t& field, std::int64_t stride, std::uint32_t broadcast) {
    static_assert(std::is_void_v<Offset>, "the sorter has offsets");
    field = stride;
    flags = stride == 0 ? flags | broadcast : flags & ~broadcast;
    return *this;
  }

  bool needs_fill_of_results_ = false;
  bool has_fill_of_keys_ = false;
};

// A handle for these types. With no Offset it sorts rows of one length.
template <class Key, class Value = void, class Offset = void>
class Sorter : private Handle {
 public:
  using Args = segsort::Args<Key, Value, Offset>;

  // The options are a description that need not have these three types.
  explicit Sorter(const segsort_build_desc& options = {}) : Handle(with_types(options)) {}

  // Throws if the blob is for other types. Its options are whatever desc() says.
  static Sorter deserialize(const void* blob, std::size_t size) {
    Sorter sorter(Handle::deserialize(blob, size), {});
    const segsort_build_desc found = sorter.desc();
    require(holds<Key>(found.keys.type), "keys");
    require(holds<Value>(found.values.type), "values");
    require(holds<Offset>(found.offsets.type), "offsets");
    return sorter;
  }

  static Args args() { return {}; }
  std::size_t scratch_size(const Args& args) const { return Handle::scratch_size(args); }
  void dispatch(const Args& args, void* stream = nullptr) const { Handle::dispatch(args, stream); }
  segsort_fault find_fault(const Args& args, void* stream = nullptr) const { return Handle::find_fault(args, stream); }

  const Handle& handle() const noexcept { return *this; }
  using Handle::copy;
  using Handle::desc;
  using Handle::describe;
  using Handle::get;
  using Handle::load;
  using Handle::serialize;

 private:
  Sorter(Handle handle, std::nullptr_t /*unchecked*/) : Handle(std::move(handle)) {}

  static segsort_build_desc with_types(segsort_build_desc desc) {
    desc.keys.type = type_of<Key>();
    desc.values.type = type_of<Value>();
    desc.offsets.type = type_of<Offset>();
    return desc;
  }

  // Bytes serve any type of their size that is aligned enough.
  template <class T>
  static bool holds(const segsort_type& type) {
    if constexpr (!std::is_void_v<T>) {
      if (type.kind == SEGSORT_BYTES) return type.size == sizeof(T) && type.alignment <= alignof(T);
    }
    return type.kind == type_of<T>().kind;
  }

  static void require(bool fits, const std::string& member) {
    if (!fits) throw Error(SEGSORT_ERROR_INVALID_ARGUMENT, "the blob is for other " + member);
  }
};

}  // namespace structs3
}  // namespace v1
}  // namespace segsort

#endif
