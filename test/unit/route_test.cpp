// The routes of typical dispatches on an H100, as text.
#include <gtest/gtest.h>

#include "dispatch/routing.h"
#include "passes/pass.h"

namespace segsort {
namespace {

// Such as "pieces 256-8704 >copy". Idle stages are in brackets, and the one that fills has a star.
std::string route_of(segsort_build_desc desc, Problem problem) {
  constexpr std::array kHolders{"", "ranking", "copy"};
  desc.keys.type.kind = SEGSORT_F32;
  problem.has_offsets = desc.offsets.type.kind != SEGSORT_NONE;
  const Binary binary = empty_binary(parse_spec(desc), 90);
  const Route route = route_for(binary, problem);
  std::string text;
  for (const Stage& stage : route.stages()) {
    std::string words(stage.pass->name);
    if (stage.fills) words += "*";
    if (stage.lengths.above > 0 || stage.lengths.up_to < problem.longest)
      words += " " + std::to_string(stage.lengths.above) + "-" + std::to_string(stage.lengths.up_to);
    if (stage.source != Holder::kCaller || stage.target != Holder::kCaller)
      words += std::string(" ") + kHolders.at(static_cast<int>(stage.source)) + ">" +
               kHolders.at(static_cast<int>(stage.target));
    text += (text.empty() ? "" : ", ") + (stage.is_idle ? "[" + words + "]" : words);
  }
  return text;
}

constexpr segsort_input kOffsets{{SEGSORT_I32}};
constexpr segsort_build_desc kTopK{.algorithm = SEGSORT_TOP_K};

Problem rows(i64 count, i64 length, i64 k = 0) { return {count * length, count, length, k}; }

TEST(Routes, OfRowsThatFitOnChipHaveOneStage) {
  EXPECT_EQ(route_of({}, rows(1000, 100)), "plan");
  EXPECT_EQ(route_of({}, rows(1000, 5000)), "pieces 256-8704");
  EXPECT_EQ(route_of({}, rows(1000, 16000)), "long_pieces 8704-16384");
  EXPECT_EQ(route_of(kTopK, rows(1000, 5000, 50)), "select 900-5000");
  EXPECT_EQ(route_of({.algorithm = SEGSORT_RANK, .result = {SEGSORT_I32}}, rows(1000, 100)), "plan");
}

TEST(Routes, OfQuantilesNeedNoCopyIfEachRowOnChipHasThem) {
  const segsort_build_desc medians{.algorithm = SEGSORT_SELECT, .method = SEGSORT_SELECT_LOWER};
  const auto route_for_length = [&](i64 length) {
    Problem problem = rows(1000, length, 1);
    problem.wants_items = true;
    return route_of(medians, problem);
  };
  EXPECT_EQ(route_for_length(100), "plan");
  EXPECT_EQ(route_for_length(16000), "long_pieces 8704-16384");
  EXPECT_TRUE(route_for_length(0).ends_with("quantiles"));
  EXPECT_TRUE(route_for_length(20000).ends_with("quantiles copy>"));
  EXPECT_EQ(route_of({.algorithm = SEGSORT_SELECT, .result = {SEGSORT_F32}, .method = SEGSORT_SELECT_LINEAR},
                     rows(1000, 100, 1)),
            "plan");
}

TEST(Routes, OfSegmentsOfAnyLengthHaveAStageForEachClass) {
  EXPECT_EQ(route_of({.offsets = kOffsets}, {10000000, 100000, 10000000}),
            "clear, plan 0-256, long_sort 8704-10000000, [long_pieces 8704-8704], pieces 256-8704");
}

TEST(Routes, AnswersAreMadeFromTheSortedCopy) {
  EXPECT_EQ(route_of({.algorithm = SEGSORT_UNIQUE, .result = {SEGSORT_I32}}, rows(10, 100)),
            "plan >copy, pack copy>, ties copy>");
}

TEST(Routes, OnlyAStageThatWritesTheCallersItemsFills) {
  Problem problem = rows(10, 2900, 3000);
  problem.items_to_fill = 30000;
  EXPECT_EQ(route_of(kTopK, problem), "pieces* 256-8704");
  EXPECT_EQ(route_of({.algorithm = SEGSORT_TOP_K, .flags = SEGSORT_BUILD_BY_POSITION}, problem),
            "pieces 256-8704 >ranking, reorder* ranking>");
}

TEST(Routes, OfAMereCheckEndWithIt) {
  Problem problem{10000000, 100000, 10000000};
  problem.check = Check::kOnly;
  EXPECT_EQ(route_of({.offsets = kOffsets}, problem), "bounds");
}

}  // namespace
}  // namespace segsort
