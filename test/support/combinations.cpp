#include "support/combinations.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/input.h"

namespace test {
namespace {

// Deals its choices in a new random order each time round, so that a few draws have them all.
template <class T>
class Deck {
 public:
  Deck(std::initializer_list<T> choices) : choices_(choices), next_(choices.size()) {}

  T draw(Random& random) {
    if (next_ == choices_.size()) {
      std::ranges::shuffle(choices_, random);
      next_ = 0;
    }
    return choices_[next_++];
  }

 private:
  std::vector<T> choices_;
  std::size_t next_;
};

const Op* reader_of(std::size_t size) {
  return size == 4 ? &kRead4 : size == 8 ? &kRead8 : size == 40 ? &kRead40 : nullptr;
}

}  // namespace

std::vector<Config> combinations(std::size_t usual_count) {
  Deck<Config> orders{{.key = {SEGSORT_I16}},
                      {.key = {SEGSORT_U64}},
                      {.key = {SEGSORT_I128}},
                      {.key = {SEGSORT_BF16}, .nan_order = SEGSORT_NAN_FIRST},
                      {.key = {SEGSORT_F32}, .nan_order = SEGSORT_NAN_TOTAL_ORDER},
                      {.key = {SEGSORT_I64}, .flags = SEGSORT_BUILD_BIT_RANGE, .begin_bit = 19, .end_bit = 64},
                      {.key = {SEGSORT_U64},
                       .flags = SEGSORT_BUILD_BIT_RANGE,
                       .begin_bit = 1,
                       .end_bit = 6,
                       .ordering = &kProjectLowByte},
                      {.key = bytes(40, 4), .ordering = &kProjectFloat},
                      {.key = {SEGSORT_I32}, .ordering = &kLessInt},
                      {.key = {SEGSORT_U64}, .ordering = &kLessRemainder},
                      {.key = bytes(40, 4), .ordering = &kLessInt}};
  Deck<Config> modes{{.algorithm = SEGSORT_TOP_K},
                     {.null_order = SEGSORT_NULLS_FIRST},
                     {.null_order = SEGSORT_NULLS_LAST},
                     {.algorithm = SEGSORT_TOP_K, .null_order = SEGSORT_NULLS_FIRST},
                     {.algorithm = SEGSORT_TOP_K, .null_order = SEGSORT_NULLS_LAST},
                     {.algorithm = SEGSORT_SELECT, .null_order = SEGSORT_NULLS_LAST, .method = SEGSORT_SELECT_NEAREST},
                     {.algorithm = SEGSORT_RANK, .method = SEGSORT_RANK_MAX, .result = SEGSORT_I32},
                     {.algorithm = SEGSORT_UNIQUE, .null_order = SEGSORT_NULLS_FIRST, .result = SEGSORT_I64}};
  Deck<Config> values{{},
                      {},
                      {.value = {SEGSORT_U64}},
                      {.value = bytes(40, 4)},
                      {.value = {SEGSORT_I32}, .index = SEGSORT_INDEX_IN_SEGMENT, .flags = SEGSORT_BUILD_NO_KEYS_OUT},
                      {.value = {SEGSORT_I64}, .index = SEGSORT_INDEX_IN_ARRAY}};
  Deck<std::uint32_t> offsets{SEGSORT_NONE, SEGSORT_NONE, SEGSORT_I32, SEGSORT_I32, SEGSORT_U64};
  Deck<std::uint32_t> lengths{SEGSORT_NONE, SEGSORT_I32, SEGSORT_I64};
  Deck<std::uint32_t> outputs{0, 0, SEGSORT_BUILD_BY_POSITION};
  Deck<std::uint32_t> k_per_segment{SEGSORT_NONE, SEGSORT_I64, SEGSORT_U32};
  Deck<std::uint32_t> directions{SEGSORT_ASCENDING, SEGSORT_DESCENDING};
  Deck<int> readers{0, 0, 1};

  const char* asked = std::getenv("SEGSORT_TEST_COMBINATIONS");
  const std::size_t count = asked != nullptr ? std::stoul(asked) : usual_count;
  Random random(4);
  std::vector<Config> configs;
  std::set<std::string> names;
  while (configs.size() < count) {
    Config config = orders.draw(random);
    const Config mode = modes.draw(random);
    const Config value = mode.algorithm == SEGSORT_RANK ? Config{} : values.draw(random);
    config.algorithm = mode.algorithm;
    config.null_order = mode.null_order;
    config.method = mode.method;
    config.result = mode.result;
    config.value = value.value;
    config.index = value.index;
    config.flags |= value.flags;
    config.offset = offsets.draw(random);
    config.order = directions.draw(random);
    if (config.offset == SEGSORT_NONE) config.length = lengths.draw(random);
    if (config.top_k()) config.flags |= outputs.draw(random);
    if (config.top_k()) config.k_per_segment = k_per_segment.draw(random);
    if (readers.draw(random) != 0) {
      config.key_reader = reader_of(config.key_size());
      config.value_reader = config.index == SEGSORT_NO_INDEX ? reader_of(config.value_size()) : nullptr;
      config.offset_reader = reader_of(size_of(config.offset));
      config.length_reader = reader_of(size_of(config.length));
      config.k_reader = reader_of(size_of(config.k_per_segment));
    }
    if (names.insert(name_of(config)).second) configs.push_back(config);
  }
  return configs;
}

}  // namespace test
