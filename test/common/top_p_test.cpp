// SEGSORT_TOP_P: the kept items against a reference in doubles, and the kernels against the host, bit for bit.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/arrays.h"
#include "support/trace.h"

namespace test {
namespace {

using TopP = DeviceTest;
using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;

const Config kProbabilities{.algorithm = SEGSORT_TOP_P,
                            .key = {SEGSORT_F32},
                            .value = {SEGSORT_I32},
                            .index = SEGSORT_INDEX_IN_SEGMENT,
                            .method = SEGSORT_TOP_P_PROBABILITIES};
const Config kMaskedHalves{.algorithm = SEGSORT_TOP_P,
                           .key = {SEGSORT_BF16},
                           .value = {SEGSORT_I32},
                           .index = SEGSORT_INDEX_IN_SEGMENT,
                           .null_order = SEGSORT_NULLS_LAST};

struct Row {
  Floats logits;
  float p = 1;
  std::int32_t k = 0;
  float temperature = 1;
  float min_p = 0;
  std::int32_t min_keep = 1;
  float uniform = 0.5;
};

struct Found {
  Bytes rows;
  Ints tokens;
  Ints counts;
  Bytes log_probabilities;

  bool operator==(const Found&) const = default;
};

// Halves are written in place, and have a null for every other -inf.
Found found_by(const Config& config, const std::vector<Row>& rows, segsort_sampling sampling, bool on_host) {
  Arrays arrays(on_host);
  const auto each = [&]<class T>(T Row::*member) -> segsort_parameter {
    std::vector<T> values(rows.size());
    std::ranges::transform(rows, values.begin(), member);
    return {arrays.add(values), std::is_same_v<T, float> ? SEGSORT_F32 : SEGSORT_I32, 1};
  };
  Bytes keys;
  Bytes valid;
  Ints offsets{0};
  for (const Row& row : rows) {
    for (const float logit : row.logits) {
      valid.push_back(!config.nullable() || logit != -INFINITY || valid.size() % 2 == 0 ? 1 : 0);
      const Bytes whole = bytes_of<float>({valid.back() != 0 ? logit : 1e9F});
      keys.insert(keys.end(), whole.end() - static_cast<int>(config.key_size()), whole.end());
    }
    offsets.push_back(static_cast<std::int32_t>(valid.size()));
  }
  sampling.p = each(&Row::p);
  sampling.k = each(&Row::k);
  sampling.temperature = each(&Row::temperature);
  sampling.min_p = each(&Row::min_p);
  sampling.min_keep = each(&Row::min_keep);
  if (sampling.seed.kind == SEGSORT_NONE) sampling.uniform = each(&Row::uniform);
  sampling.counts = arrays.add(Ints(rows.size(), -7));
  sampling.log_probabilities = arrays.add(Floats(rows.size()));
  const segsort_mask mask{arrays.add(valid)};
  void* const logits = arrays.add(keys);
  segsort_dispatch_args args{.struct_size = sizeof(args),
                             .num_items = std::ssize(valid),
                             .keys_in = logits,
                             .keys_out = config.nullable() ? logits : arrays.add(keys),
                             .values_out = arrays.add(Ints(rows.size(), -7)),
                             .num_segments = std::ssize(rows),
                             .masks = config.nullable() ? &mask : nullptr,
                             .num_masks = config.nullable() ? 1U : 0U,
                             .segments_as = SEGSORT_AS_OFFSETS,
                             .bounds = arrays.add(offsets),
                             .byte_masks = config.nullable() ? 1U : 0U,
                             .sampling = &sampling};
  check(arrays.dispatch(config, args));
  return {arrays.contents(args.keys_out), elements_of<std::int32_t>(arrays.contents(args.values_out)),
          elements_of<std::int32_t>(arrays.contents(sampling.counts)), arrays.contents(sampling.log_probabilities)};
}

Found top_p(const std::vector<Row>& rows, const segsort_sampling& sampling = {},
            const Config& config = kProbabilities) {
  const Found found = found_by(config, rows, sampling, false);
  const Found on_host = found_by(config, rows, sampling, true);
  EXPECT_EQ(found.counts, on_host.counts);
  EXPECT_EQ(found.tokens, on_host.tokens);
  EXPECT_TRUE(found == on_host);
  return found;
}

// The rule in doubles, with each share off by so much.
struct Reference {
  std::vector<int> order;
  std::vector<double> through;
  int count = 0;

  Reference(const Row& row, bool joint, double error) : order(row.logits.size()) {
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](int i) { return row.logits[i] == -INFINITY; });
    std::ranges::stable_sort(order, std::greater(), [&](int i) { return row.logits[i]; });
    const auto weight = [&](int i) {
      return std::exp((double{row.logits[i]} - row.logits[order[0]]) / row.temperature);
    };
    for (const int i : order) through.push_back((through.empty() ? 0 : through.back()) + weight(i));
    const int size = static_cast<int>(order.size());
    count = row.k > 0 ? std::min(row.k, size) : size;
    if (row.p < 1) count = std::min(count, 1 + reaching((row.p + error) * through[(joint ? size : count) - 1]));
    while (weight(order[count - 1]) < row.min_p * (1 - error)) --count;
    count = std::max(count, std::min(row.min_keep, size));
  }

  [[nodiscard]] int reaching(double weight) const {
    return static_cast<int>(std::ranges::lower_bound(through, weight) - through.begin());
  }
};

void expect_as_in_doubles(const std::vector<Row>& rows, bool joint) {
  constexpr double kError = 2e-6;
  const Found found = top_p(rows, {.joint = joint ? 1U : 0U});
  const Floats probabilities = elements_of<float>(found.rows);
  for (std::size_t r = 0, begin = 0; r < rows.size(); begin += rows[r++].logits.size()) {
    SCOPED_TRACE(testing::Message() << "row " << r);
    const Reference least(rows[r], joint, -kError);
    const int count = found.counts[r];
    ASSERT_GE(count, least.count);
    ASSERT_LE(count, Reference(rows[r], joint, kError).count);
    const double kept = least.through[count - 1];
    const auto probability = [&](int rank) {
      return rank >= count ? 0 : (least.through[rank] - (rank > 0 ? least.through[rank - 1] : 0)) / kept;
    };
    double worst = 0;
    for (int rank = 0; rank < std::ssize(least.order); ++rank)
      worst = std::max(
          worst, std::abs(probabilities[begin + least.order[rank]] - probability(rank)) / (probability(rank) + 1e-6));
    EXPECT_LT(worst, 1e-5);
    const auto drawn = static_cast<int>(std::ranges::find(least.order, found.tokens[r]) - least.order.begin());
    EXPECT_GE(drawn, least.reaching((rows[r].uniform - kError) * kept));
    EXPECT_LE(drawn, std::min(least.reaching((rows[r].uniform + kError) * kept), count - 1));
    EXPECT_NEAR(elements_of<float>(found.log_probabilities)[r], std::log(probability(drawn)), 1e-4);
  }
}

// From flat to peaked, and with few to many ties.
std::vector<Row> drawn_rows(int count, std::uint64_t seed,
                            std::initializer_list<int> lengths = {1, 3, 40, 1000, 5000, 20000}) {
  Random random(seed);
  const auto one_of = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  std::normal_distribution<float> normal;
  std::vector<Row> rows;
  for (int i = 0; i < count; ++i) {
    Row row{Floats(one_of(lengths) + random() % 9),
            one_of({1.0F, 0.9F, 0.9F, 0.3F, 0.999F, 0.0F}),
            one_of({0, 0, 0, 50, 1, 700, 3000, 1 << 20}),
            one_of({1.0F, 1.0F, 0.6F, 3.0F, 1e-2F}),
            one_of({0.0F, 0.0F, 0.0F, 0.05F}),
            one_of({1, 1, 1, 1, 200}),
            std::uniform_real_distribution<float>()(random)};
    const float spread = one_of({0.01F, 1.0F, 4.0F, 100.0F});
    const float centre = one_of({0.0F, 0.0F, -120.0F, 3e6F});
    const float step = one_of({1e-9F, 1e-9F, 0.25F, 100.0F});
    const int masked_of_8 = one_of({0, 0, 1, 7});
    for (float& logit : row.logits) {
      logit = centre + step * std::round(spread * normal(random) / step);
      if (static_cast<int>(random() % 8) < masked_of_8 && &logit != row.logits.data()) logit = -INFINITY;
    }
    rows.push_back(row);
  }
  return rows;
}

TEST_F(TopP, KeepsTheItemThatCrossesAndTheEarlierOfTies) {
  const Floats logits{0, 1, 0, -INFINITY, 0, 1, 0};
  const Found found = top_p({{logits, 0.6F},
                             {logits, 0.6F, 3},
                             {logits, 1, 0, 1, 0.5F, 1, 0.6F},
                             {logits, 0.1F, 0, 1, 0, 4, 0.99F},
                             {logits, 0.9F, 0, 0},
                             {logits}},
                            {}, kMaskedHalves);
  EXPECT_EQ(found.counts, (Ints{3, 2, 2, 4, 1, 6}));
  EXPECT_EQ(found.tokens, (Ints{5, 5, 5, 2, 1, 5}));
  const auto halves = elements_of<std::uint16_t>(found.rows);
  EXPECT_EQ(std::vector(halves.begin(), halves.begin() + 7),
            (std::vector<std::uint16_t>{0, 0x3f80, 0xff80, 0xff80, 0xff80, 0x3f80, 0xff80}));
  EXPECT_EQ(top_p({{logits, 0.6F, 3}}, {.joint = 1}).counts, Ints{3});
}

TEST_F(TopP, MatchesTheRuleInDoubles) {
  const Trace trace;
  const int rows = on_simulator() ? 24 : 400;
  expect_as_in_doubles(drawn_rows(rows, 1), false);
  expect_as_in_doubles(drawn_rows(rows, 2), true);
  EXPECT_TRUE(trace.took({Path::kNucleusByMaxima, Path::kNucleusByDepth, Path::kNucleusByWords, Path::kNucleusSorted}));
  top_p(drawn_rows(rows, 3), {}, kMaskedHalves);
}

// With so few rows, several blocks share each.
TEST_F(TopP, LongRowsAreShared) {
  const Trace trace;
  std::vector<Row> rows = drawn_rows(on_simulator() ? 6 : 60, 5, {33'000, 70'000});
  Random random(6);
  rows.push_back({Floats(70'000), 0.9F});
  for (float& logit : rows.back().logits) logit = std::normal_distribution<float>()(random);
  for (const Row& row : rows) expect_as_in_doubles({row}, false);
  top_p({rows.end() - 3, rows.end()}, {}, kMaskedHalves);
  EXPECT_TRUE(trace.took({Path::kNucleusShared, Path::kNucleusDrawnAlong}));
}

// Most of the weight is in the peak's own group, and so not in the maxima. The rest is in a far tail.
TEST_F(TopP, AFloorThatIsTooHighCostsOnlyTime) {
  Floats logits(15'000, -12);
  std::fill_n(logits.begin(), 2, 0);
  const Trace trace;
  expect_as_in_doubles({{logits, 0.98F}}, false);
  EXPECT_TRUE(trace.took({Path::kNucleusFloorTooHigh}));
}

TEST_F(TopP, ARowWithAPeakNeedsNoTallyOfItsItems) {
  Floats logits(on_simulator() ? 140'000 : 1 << 21, -20);
  for (int i = 0; i < 60; ++i) logits[logits.size() - 1 - 2000 * i] = -0.1F * static_cast<float>(i);
  const Trace trace;
  EXPECT_EQ(top_p({{logits, 0.9F}, {logits, 1, 50}}).counts, (Ints{23, 50}));
  EXPECT_TRUE(trace.avoided(Path::kNucleusByDepth));
}

// Each p is the very weight through an item, which the first read knows only roughly.
TEST_F(TopP, ACutThatIsInDoubtIsExact) {
  EXPECT_EQ(top_p({{Floats(4096, 3), 0.25F}, {Floats(8, -1), 0.5F}}).counts, (Ints{1024, 4}));
  Floats with_a_tail(5000, -30);
  std::fill_n(with_a_tail.begin(), 4, 0);
  EXPECT_EQ(top_p({{with_a_tail, 0.5F}}).counts, Ints{2});
}

TEST_F(TopP, ARowDoesNotDependOnItsBatch) {
  const std::vector<Row> rows = drawn_rows(12, 4);
  const Found together = top_p(rows);
  auto its_row = together.rows.begin();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Found alone = top_p({rows[i]});
    EXPECT_EQ(alone.tokens[0], together.tokens[i]);
    EXPECT_TRUE(std::equal(alone.rows.begin(), alone.rows.end(), its_row));
    its_row += std::ssize(alone.rows);
  }
}

TEST_F(TopP, NoRowStopsIt) {
  const Floats numbers{1, 3, 2};
  const Found found = top_p({{{1, NAN, 2}, 0.9F},
                             {Floats(100, -INFINITY), 0.9F},
                             {},
                             {{1, INFINITY, 3e38F, INFINITY}, 0.9F, 0, 1, 0, 1, 0.7F},
                             {numbers, NAN, -3, NAN, NAN, -1, NAN},
                             {numbers, -1, 0, INFINITY, 7, 0, 2},
                             {numbers, 0.9F, 0, 1e-38F},
                             {{-3e38F, 3e38F}, 1, 0, 3e38F}});
  EXPECT_EQ(found.counts, (Ints{0, 0, 0, 2, 1, 1, 1, 2}));
  EXPECT_EQ(found.tokens, (Ints{0, 0, -1, 3, 1, 1, 1, 1}));
  const Floats probabilities = elements_of<float>(found.rows);
  EXPECT_EQ(std::count(probabilities.begin(), probabilities.begin() + 103, 0), 103);
}

TEST_F(TopP, SeededDrawsFollowTheProbabilities) {
  const std::int64_t seed = 7;
  const segsort_sampling seeded{.seed = {&seed, SEGSORT_I64}};
  const std::vector<Row> rows(100'000, {{std::log(0.2F), std::log(0.5F), std::log(0.05F), std::log(0.25F)}, 0.9F});
  const Ints tokens = found_by(kProbabilities, rows, seeded, true).tokens;
  for (const auto& [token, share] : {std::pair{0, 0.2}, {1, 0.5}, {2, 0.0}, {3, 0.25}})
    EXPECT_NEAR(std::ranges::count(tokens, token) / 1e5, share / 0.95, 0.005);
  EXPECT_EQ(top_p({rows.begin(), rows.begin() + 50}, seeded).tokens, Ints(tokens.begin(), tokens.begin() + 50));
}

TEST_F(TopP, RefusesWhatMakesNoSense) {
  const double half = 0.5;
  const double negative = -1;
  const std::int32_t zero = 0;
  const segsort_parameter uniform{&half, SEGSORT_F64};
  const auto status_with = [](const segsort_sampling& sampling, std::uint32_t form = SEGSORT_AS_OFFSETS) {
    const segsort_dispatch_args args{
        .struct_size = sizeof(args), .num_items = 8, .num_segments = 2, .segments_as = form, .sampling = &sampling};
    return segsort_dispatch(handle_for(kProbabilities), &args, nullptr);
  };
  const auto is_refused = [](segsort_status status, const char* text) {
    return fails_with(status, SEGSORT_ERROR_INVALID_ARGUMENT, text);
  };
  EXPECT_TRUE(is_refused(status_with({.p = {&negative, SEGSORT_F64}, .uniform = uniform}), "p is -1"));
  EXPECT_TRUE(is_refused(status_with({.temperature = {&negative, SEGSORT_F64}}), "temperature is -1"));
  EXPECT_TRUE(is_refused(status_with({.k = uniform}), "k has the kind"));
  EXPECT_TRUE(is_refused(status_with({.min_keep = {&zero, SEGSORT_I32}}), "min_keep is 0"));
  EXPECT_TRUE(is_refused(status_with({}), "either uniform or seed"));
  EXPECT_TRUE(is_refused(status_with({.uniform = uniform}, SEGSORT_AS_PAIRS), "no pairs"));

  Config of_doubles = kProbabilities;
  of_doubles.key = {SEGSORT_F64};
  const segsort_build_desc desc = of_doubles.desc();
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(is_refused(segsort_build(&desc, &handle), "takes f32, f16 or bf16"));
}

}  // namespace
}  // namespace test
