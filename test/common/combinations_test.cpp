// Top-k, nulls and bit ranges with each other, and with every other feature.
#include "support/combinations.h"

#include "support/dispatch.h"

namespace test {
namespace {

using Combinations = ConfigTest;

TEST_P(Combinations, MatchTheReferenceOnDrawnInputs) {
  Random random(5);
  for (int draw = 0; draw < (on_simulator() ? 2 : 6) * static_cast<int>(Keys::kCount); ++draw) {
    const auto kind = static_cast<Keys>(draw % static_cast<int>(Keys::kCount));
    ASSERT_TRUE(sorts_right(GetParam(), draw_input(GetParam(), kind, random))) << "in draw " << draw;
  }
}

TEST_P(Combinations, SurviveABlob) {
  const Handle loaded = from_blob(blob_of(handle_for(GetParam())));
  EXPECT_STREQ(segsort_describe(loaded.get()), segsort_describe(handle_for(GetParam())));
  const Input input = make_input(GetParam(), {40000, 40000}, Keys::kSmooth);
  const Dispatch dispatch(GetParam(), input, loaded.get());
  check(dispatch.run());
  EXPECT_TRUE(matches_reference(GetParam(), input, dispatch.output()));
}

INSTANTIATE_TEST_SUITE_P(, Combinations, testing::ValuesIn(combinations()), testing::PrintToStringParamName());

}  // namespace
}  // namespace test
