#include "arrays/fill.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

using Exact = long double;  // holds every integer of 64 bits

constexpr std::uint64_t kNotATime = std::uint64_t{1} << 63;

struct Range {
  Exact least;
  Exact most;
};

Range range_of(const Dtype& dtype) {
  constexpr Exact kInfinity = std::numeric_limits<Exact>::infinity();
  if (dtype.is_float()) return {-kInfinity, kInfinity};
  const Exact count = dtype.kind == SEGSORT_BOOL ? 2 : std::ldexp(Exact{1}, 8 * static_cast<int>(dtype.size));
  return dtype.is_signed() || dtype.kind == SEGSORT_TIME ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

// Rounds to the nearest. With its exponent scaled to the narrow one's bias, an f32 has the half in its upper bits.
std::uint64_t half_bits(double number, int mantissa) {
  const int dropped = 23 - mantissa;
  const std::uint32_t infinity = 0x7fffU >> mantissa << mantissa;
  if (std::isnan(number)) return infinity | 1U << (mantissa - 1);
  const auto bits =
      std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(number) * (mantissa == 10 ? 0x1p-112 : 1)));
  const std::uint32_t nearest_even = (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
  return (std::signbit(number) ? 0x8000 : 0) | std::min(nearest_even, infinity);
}

std::uint64_t bits_of(Exact number, const Dtype& dtype) {
  const auto real = static_cast<double>(number);
  if (dtype.kind == SEGSORT_F64) return std::bit_cast<std::uint64_t>(real);
  if (dtype.kind == SEGSORT_F32) return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  if (dtype.is_float()) return half_bits(real, dtype.kind == SEGSORT_F16 ? 10 : 7);
  const auto [least, most] = range_of(dtype);
  if (number < least || number > most || std::floor(number) != number)
    refuse(kValueError, "fill is {}; keys of {} need an integer from {:.0f} to {:.0f}", real, dtype.name, least, most);
  return number < 0 ? static_cast<std::int64_t>(number) : static_cast<std::uint64_t>(number);
}

}  // namespace

std::uint64_t key_fill(const Plan& plan, std::size_t column) {
  const Call& call = plan.call;
  const Dtype& dtype = call.interpolates() ? plan.result : call.column(column).dtype;
  if (!call.fill.empty())
    return bits_of(std::accumulate(call.fill.begin() + 1, call.fill.end(), Exact{call.fill[0]}), dtype);
  if (dtype.kind == SEGSORT_TIME) return kNotATime;
  return bits_of(call.order_of(column).descending ? range_of(dtype).least : range_of(dtype).most, dtype);
}

std::uint64_t value_fill(const Dtype& dtype) {
  return dtype.kind == SEGSORT_TIME ? kNotATime : dtype.is_integer() ? ~std::uint64_t{0} : 0;
}

std::uint64_t rank_fill(const Plan& plan) {
  if (!plan.call.omits() || !plan.result.is_float()) return 0;
  return plan.result.size == 4 ? std::bit_cast<std::uint32_t>(NAN) : std::bit_cast<std::uint64_t>(double{NAN});
}

}  // namespace segsort::arrays
