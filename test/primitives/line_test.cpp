// jit_templates/order/line.cuh
#include "order/line.cuh"

#include <bit>
#include <limits>

#include "primitives/launch.h"

namespace segsort {
namespace {

// Whole numbers at the ends put zero, and other keys, on the edges between steps.
template <class Encoding>
void expect_steps_in_order(const Sense& sense) {
  const auto encoding = encoding_for<Encoding>(sense);
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  std::vector<u32> keys;
  for (const float number : {0.0F, 1e-45F, 1e-9F, 0.5F, 3e38F, kInfinity, kNan}) {
    for (const float sign : {1.0F, -1.0F})
      keys.push_back(encoding.encode(std::bit_cast<u32>(std::copysign(number, sign))));
  }
  for (int number = -27; number <= 27; ++number) keys.push_back(encoding.encode(std::bit_cast<u32>(float(number))));
  keys = sorted(keys);
  for (std::size_t low = 0; low < keys.size(); ++low) {
    for (std::size_t high = low; high < keys.size(); ++high) {
      const auto line = Line<Encoding>::between(encoding, {keys[low], keys[high]});
      for (const float steps : {0.0F, 6.0F, 14.0F, 27.0F, 2097151.0F}) {
        const auto step_of = [&](u32 key) { return line.step_of(encoding, encoding.decode(key), steps); };
        ASSERT_TRUE(std::ranges::is_sorted(keys, {}, step_of)) << low << " to " << high << " in " << steps;
        ASSERT_LE(step_of(keys.back()), steps);
      }
    }
  }
}

TEST(Lines, NeverFallAsTheKeyGrows) {
  using Format = FloatFormat<4, 23, GivenSense>;
  for (const bool descending : {false, true}) {
    for (const NanOrder nans : {NanOrder::kFirst, NanOrder::kLast})
      expect_steps_in_order<NumericEncoding<Format>>(Sense::of(4, false, descending, nans));
    expect_steps_in_order<TotalOrderEncoding<Format>>(Sense::of(4, false, descending));
    expect_steps_in_order<IntegerEncoding<4, GivenSense>>(Sense::of(4, true, descending));
  }
}

}  // namespace
}  // namespace segsort
