// What a test builds a handle for.
#pragma once

#include <segsort/segsort.h>

#include <cstdint>
#include <memory>
#include <ostream>
#include <vector>

#include "support/operators.h"

namespace test {

bool has_device();
bool on_simulator();

constexpr segsort_type bytes(std::uint32_t size, std::uint32_t alignment) {
  return {SEGSORT_BYTES, size, alignment, 0};
}

struct Config {
  std::uint32_t algorithm = SEGSORT_SORT;
  segsort_type key{SEGSORT_U32};
  segsort_type value{};
  std::uint32_t offset = SEGSORT_I32;
  std::uint32_t length = SEGSORT_NONE;
  std::uint32_t k_per_segment = SEGSORT_NONE;
  std::uint32_t index = SEGSORT_NO_INDEX;
  std::uint32_t order = SEGSORT_ASCENDING;
  std::uint32_t nan_order = SEGSORT_NAN_GREATEST;
  std::uint32_t null_order = SEGSORT_NOT_NULLABLE;
  std::uint32_t flags = 0;
  std::uint32_t begin_bit = 0;
  std::uint32_t end_bit = 0;
  std::uint32_t arch = 0;        // 0: the device's
  const Op* ordering = nullptr;  // less or project
  const Op* key_reader = nullptr;
  const Op* value_reader = nullptr;
  const Op* offset_reader = nullptr;
  const Op* length_reader = nullptr;
  const Op* k_reader = nullptr;
  std::uint32_t method = 0;
  std::uint32_t result = SEGSORT_NONE;
  std::vector<segsort_column> columns;  // then `key` is none

  [[nodiscard]] std::size_t key_size() const;
  [[nodiscard]] std::size_t value_size() const;
  [[nodiscard]] bool top_k() const { return algorithm == SEGSORT_TOP_K; }
  [[nodiscard]] bool selects() const { return algorithm == SEGSORT_SELECT; }
  [[nodiscard]] bool may_sort_in_place() const { return algorithm == SEGSORT_SORT && columns.empty(); }
  [[nodiscard]] bool nullable() const { return null_order != SEGSORT_NOT_NULLABLE; }
  [[nodiscard]] bool propagates_nans() const {
    const bool by_default = selects() && method != SEGSORT_SELECT_RANKS && !has_comparator();
    return nan_order == SEGSORT_NAN_PROPAGATE || (nan_order == SEGSORT_NAN_GREATEST && by_default);
  }
  [[nodiscard]] bool has_comparator() const { return ordering != nullptr && ordering->projected == SEGSORT_NONE; }
  [[nodiscard]] bool may_rank_runs() const { return !has_comparator() && !nullable(); }
  [[nodiscard]] bool by_position() const { return (flags & SEGSORT_BUILD_BY_POSITION) != 0; }
  [[nodiscard]] bool writes_keys() const {
    return (flags & SEGSORT_BUILD_NO_KEYS_OUT) == 0 && (result == SEGSORT_NONE || algorithm == SEGSORT_UNIQUE);
  }

  // The same, with that column as its only one.
  [[nodiscard]] Config column(std::size_t index) const;

  // It points into this. Operators come as LTO-IR, except on the simulator.
  [[nodiscard]] segsort_build_desc desc() const;
};

// Tests share handles, since building one takes seconds. These serve most.
inline const Config kKeysOnly{};
inline const Config kPairs{.key = {SEGSORT_F32}, .value = {SEGSORT_U32}};
inline const Config kWideArgsort{.key = {SEGSORT_I64},
                                 .value = {SEGSORT_I64},
                                 .offset = SEGSORT_I64,
                                 .index = SEGSORT_INDEX_IN_SEGMENT,
                                 .order = SEGSORT_DESCENDING};
inline const Config kNullableKeys{.null_order = SEGSORT_NULLS_LAST};
inline const Config kNullablePairs{.key = {SEGSORT_F64}, .value = {SEGSORT_U32}, .null_order = SEGSORT_NULLS_FIRST};
inline const Config kLargestWithIndices{.algorithm = SEGSORT_TOP_K,
                                        .key = {SEGSORT_F32},
                                        .value = {SEGSORT_I32},
                                        .k_per_segment = SEGSORT_I32,
                                        .index = SEGSORT_INDEX_IN_SEGMENT,
                                        .order = SEGSORT_DESCENDING};
inline const Config kQuantiles{.algorithm = SEGSORT_SELECT,
                               .key = {SEGSORT_F32},
                               .nan_order = SEGSORT_NAN_PROPAGATE,
                               .method = SEGSORT_SELECT_LINEAR,
                               .result = SEGSORT_F32};
inline const Config kAverageRanks{.algorithm = SEGSORT_RANK,
                                  .key = {SEGSORT_F32},
                                  .null_order = SEGSORT_NULLS_FIRST,
                                  .method = SEGSORT_RANK_AVERAGE,
                                  .result = SEGSORT_F64};
inline const Config kUniqueKeys{.algorithm = SEGSORT_UNIQUE, .result = SEGSORT_I32};
inline const Config kTwoColumns{
    .key = {},
    .value = {SEGSORT_U16},
    .columns = {{{SEGSORT_I16}, SEGSORT_DESCENDING, 0, SEGSORT_NULLS_LAST}, {{SEGSORT_F32}}}};

std::size_t size_of(std::uint32_t kind);
bool is_float(std::uint32_t kind);

// A name that is fit for a test, and differs between configs.
std::string name_of(const Config& config);
inline std::ostream& operator<<(std::ostream& out, const Config& config) { return out << name_of(config); }

using Handle = std::unique_ptr<segsort_handle, decltype(&segsort_cleanup)>;

// These throw if the library fails.
void check(segsort_status status);
Handle build(const segsort_build_desc& desc);
std::string blob_of(const segsort_handle* handle);
Handle from_blob(std::string_view blob);
const segsort_handle* handle_for(const Config& config);

// That one and, on the simulator, whose device memory is the host's, one for the host if the config has no operators.
std::vector<const segsort_handle*> handles_for(const Config& config);

}  // namespace test
