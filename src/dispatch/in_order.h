// A dispatch with an `order` is a plain one on copies of its inputs, which are gathered into scratch in that order.
// Afterwards its positions are traced back, and what it has for each item goes to that item's place.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "passes/arena.h"
#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort {

class InOrder {
 public:
  // With no memory it only counts, and follows no pointer.
  InOrder(const Spec& spec, const segsort_dispatch_args& given, const Problem& problem, void* memory);
  InOrder(const InOrder&) = delete;
  InOrder& operator=(const InOrder&) = delete;

  // Of the copies. The plain dispatch has the scratch after those.
  [[nodiscard]] std::size_t size() const { return arena_.size(); }

  std::vector<segsort_copy_args> before;
  segsort_dispatch_args plain;
  std::vector<segsort_copy_args> after;

  // A further dispatch in the plain one's scratch, in place of a long scatter. Where it does not run, it may for fewer
  // items or rows, and so still needs its scratch.
  std::optional<Problem> placing;
  bool places = false;

 private:
  void gather_masks();
  void redirect_results();
  void trace_positions();

  // Between an array of the caller's and one in the order, with the places of the first as those of `from`.
  segsort_copy_args by_order(const Type& item, const void* from, void* to);
  const void* gathered(const Type& item, const void* array);
  segsort_mask gathered(const segsort_mask& mask, std::size_t index);
  void scatter_later(void*& array, const Type& item, u64 outside);
  void fill_first(void* array, i64 count, const Type& item, u64 bits);

  const Spec& spec_;
  const segsort_dispatch_args& given_;
  const GivenBounds& bounds_;
  const bool only_counts_;
  Arena arena_;

  // What the copies and the plain dispatch point to.
  std::deque<std::array<segsort_axis, 3>> axes_;
  std::deque<u64> fills_;
  std::array<segsort_mask, SEGSORT_MAX_MASKS> masks_{};
  std::array<segsort_column_args, SEGSORT_MAX_COLUMNS> columns_{};
};

}  // namespace segsort
