#include "spec/type.h"

#include <algorithm>
#include <array>
#include <bit>

#include "spec/error.h"

namespace segsort {
namespace {

constexpr std::array<Type, SEGSORT_TIME + 1> kTypes{{
    {},
    {SEGSORT_BOOL, "bool", Family::kBool, 1, 1},
    {SEGSORT_I8, "i8", Family::kSigned, 1, 1},
    {SEGSORT_I16, "i16", Family::kSigned, 2, 2},
    {SEGSORT_I32, "i32", Family::kSigned, 4, 4},
    {SEGSORT_I64, "i64", Family::kSigned, 8, 8},
    {SEGSORT_I128, "i128", Family::kSigned, 16, 16},
    {SEGSORT_U8, "u8", Family::kUnsigned, 1, 1},
    {SEGSORT_U16, "u16", Family::kUnsigned, 2, 2},
    {SEGSORT_U32, "u32", Family::kUnsigned, 4, 4},
    {SEGSORT_U64, "u64", Family::kUnsigned, 8, 8},
    {SEGSORT_U128, "u128", Family::kUnsigned, 16, 16},
    {SEGSORT_F16, "f16", Family::kFloat, 2, 2, 10},
    {SEGSORT_BF16, "bf16", Family::kFloat, 2, 2, 7},
    {SEGSORT_F32, "f32", Family::kFloat, 4, 4, 23},
    {SEGSORT_F64, "f64", Family::kFloat, 8, 8, 52},
    {SEGSORT_BYTES, "bytes", Family::kBytes},
    {SEGSORT_TIME, "time", Family::kTime, 8, 8},
}};

}  // namespace

std::span<const Type> known_types() { return kTypes; }

const Type& unsigned_type_for(std::uint32_t bits) {
  return *std::ranges::find_if(
      kTypes, [&](const Type& type) { return type.family == Family::kUnsigned && 8 * type.size >= bits; });
}

Type parse_type(const segsort_type& type, std::string_view field) {
  require(type.kind < kTypes.size(), "{}.kind is {}, which is no type", field, type.kind);
  require(type.reserved == 0, "{}.reserved must be 0", field);
  Type parsed = kTypes[type.kind];
  if (parsed.family != Family::kBytes) {
    require(type.size == 0, "{}.size must be 0 unless the kind is SEGSORT_BYTES", field);
    require(type.alignment == 0, "{}.alignment must be 0 unless the kind is SEGSORT_BYTES", field);
    return parsed;
  }
  require(type.size > 0, "{}.size must not be 0 for SEGSORT_BYTES", field);
  require(std::has_single_bit(type.alignment), "{}.alignment is {}, which is not a power of two", field,
          type.alignment);
  require(type.size % type.alignment == 0, "{0}.size, {1}, is not a multiple of {0}.alignment, {2}", field, type.size,
          type.alignment);
  if (type.size > kLargestTypeSize) {
    fail(SEGSORT_ERROR_UNSUPPORTED, "{}.size is {}; the limit is {} bytes", field, type.size, kLargestTypeSize);
  }
  parsed.size = type.size;
  parsed.alignment = type.alignment;
  return parsed;
}

}  // namespace segsort
