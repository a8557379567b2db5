// Every algorithm with every other feature, in drawn combinations.
#include "support/combinations.h"

#include "support/dispatch.h"

namespace test {
namespace {

using Combinations = ConfigTest;

TEST_P(Combinations, MatchTheReferenceOnDrawnInputs) {
  Random random(std::hash<std::string>()(name_of(GetParam())));
  for (int kind = 0; kind < static_cast<int>(Keys::kCount); ++kind)
    EXPECT_TRUE(sorts_right(GetParam(), draw_input(GetParam(), static_cast<Keys>(kind), random)))
        << "keys of kind " << kind;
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
