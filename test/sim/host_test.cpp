// Handles for the host, beyond what the common tests ask of them. They compile nothing, so many builds can be tried.
#include "support/combinations.h"
#include "support/dispatch.h"
#include "support/environment.h"

namespace test {
namespace {

Config for_host(Config config) {
  config.flags |= SEGSORT_BUILD_FOR_HOST;
  return config;
}

TEST(Host, MatchesTheReferenceInDrawnBuilds) {
  Random random(5);
  for (const Config& drawn : combinations(120)) {
    if (drawn.desc().num_code > 0) continue;
    const Config config = for_host(drawn);
    const Input input = draw_input(config, static_cast<Keys>(random() % static_cast<int>(Keys::kCount)), random);
    EXPECT_TRUE(matches_reference(config, input, sort(config, input))) << config;
  }
}

TEST(Host, NeedsNoCompilerOrScratchAndSurvivesABlob) {
  const ScopedVariable no_compiler("SEGSORT_SIM_CXX", "no-such-compiler");
  const Config config = for_host(kPairs);
  const std::string blob = blob_of(build(config.desc()).get());
  check(segsort_validate_blob(blob.data(), blob.size(), nullptr));
  const Handle handle = from_blob(blob);
  EXPECT_TRUE(std::string_view(segsort_describe(handle.get())).starts_with(R"({"backend": "host", "archs": [],)"));
  check(segsort_load(handle.get(), nullptr));

  const Input input = make_input(config, {9, 90000}, Keys::kExtremes);
  const Dispatch dispatch(config, input, handle.get());
  EXPECT_EQ(dispatch.args.scratch_size, 0);
  check(dispatch.run());
  EXPECT_TRUE(matches_reference(config, input, dispatch.output()));

  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  check(segsort_get_desc(handle.get(), &desc));
  EXPECT_EQ(blob_of(build(desc).get()), blob);
}

TEST(Host, GivesAnErrorForAFaultWithNoWordAndWritesNothing) {
  const Config config = for_host(kKeysOnly);
  Input input = input_of(config, bytes_of<int>({3, 2, 1}), {{0, 2}, {2, 4}});
  input.wants_faults = false;
  const Dispatch dispatch(config, input);
  EXPECT_TRUE(fails_with(dispatch.run(), SEGSORT_ERROR_BAD_SEGMENTS, "segment 1 [2, 4), which is outside the 3 items"));
  EXPECT_TRUE(dispatch.output() == unwritten_output(config, input));
}

TEST(Host, RefusesOperatorsAndArchs) {
  segsort_handle* handle = nullptr;
  const Config with_less = for_host({.key = {SEGSORT_I32}, .ordering = &kLessInt});
  const Config with_arch = for_host({.arch = 90});
  segsort_build_desc desc = with_less.desc();
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_UNSUPPORTED, "takes no operators"));
  desc = with_arch.desc();
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_INVALID_ARGUMENT, "archs must not be set"));
}

}  // namespace
}  // namespace test
