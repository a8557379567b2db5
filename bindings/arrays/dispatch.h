// A call as one dispatch of the C library, with the copies around it. Groups take one more, which comes first.
#pragma once

#include "arrays/plan.h"
#include "arrays/staging.h"

namespace segsort::arrays {

// Either may be null, if the call has no such dispatch.
struct Handles {
  const segsort_handle* grouping;
  const segsort_handle* main;
};

class Dispatch {
 public:
  // There is a result for each of the plan's outputs, unless the call only checks. `staging` may be null, to learn how
  // much it must be.
  Dispatch(const Plan& plan, std::span<const Array> results, void* staging);
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;

  [[nodiscard]] std::int64_t staged_bytes() const { return staging_.bytes(); }
  [[nodiscard]] std::int64_t scratch_bytes(const Handles& handles) const;

  void enqueue(const Handles& handles, void* scratch, std::int64_t bytes, void* stream);

 private:
  // dispatch_inputs.cpp
  void add_segments();
  void add_groups();
  void add_selection();
  void add_parameters();
  void add_keys_and_values();
  const void* rows_of(const Array& array, Role role, std::int64_t& stride, std::uint32_t broadcast);
  void add_masks();
  Source source_of(const Mask& mask);
  segsort_mask readable(const Mask& mask, std::size_t index);
  segsort_mask joined_masks(std::size_t column);

  // dispatch_outputs.cpp
  void add_fills();
  void add_positions();
  void add_output(const Output& output, const Array& result);
  void add_mask_out(const Output& output, const Array& result);
  void gather_values(const Array& values, const Array& result);
  void gather(const Source& source, const Array& result);
  void gather_in_rows(Source source, const Array& result);
  void gather_in_array(Source source, const Array& result, std::uint32_t to_kind = SEGSORT_TO_ELEMENTS);
  Array written(const Array& result);
  [[nodiscard]] const Array* result_for(Role role) const;
  [[nodiscard]] bool keeps_unused() const { return !call_.out.empty() && !plan_.writes_all(); }

  const Plan& plan_;
  const Call& call_ = plan_.call;
  std::span<const Array> results_;
  Staging staging_;
  segsort_dispatch_args args_{.struct_size = sizeof(args_), .flags = SEGSORT_SPEND_SCRATCH};
  std::optional<segsort_dispatch_args> grouping_;

  // What the arguments point to on the host.
  std::array<segsort_column_args, SEGSORT_MAX_COLUMNS> columns_{};
  std::array<segsort_mask, SEGSORT_MAX_MASKS> masks_{};
  std::array<std::uint64_t, SEGSORT_MAX_COLUMNS> fills_{};
  Few<std::uint64_t> value_fill_;
  Few<std::int64_t> ranks_;
  std::optional<segsort_sampling> sampling_;

  Array positions_;  // as the dispatch writes them
};

}  // namespace segsort::arrays
