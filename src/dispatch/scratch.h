// Divides a dispatch's scratch among its stages, and tells each where its items are.
#pragma once

#include <array>

#include "jit/binary.h"
#include "params.h"
#include "passes/arena.h"
#include "passes/route.h"

namespace segsort {

class Scratch {
 public:
  // Points the tables of `params` into the memory, which may have any alignment, or be null. The binary, the route and
  // the params must outlive this.
  Scratch(const Binary& binary, const Route& route, void* memory, Params& params);

  // It does not depend on the memory.
  [[nodiscard]] std::size_t size() const { return size_; }

  // Turns the caller's arguments into those of a stage, in this round of the sort.
  void redirect(Arguments& args, const Stage& stage, int round) const;

  // Puts what a stage of the first phase has made in place of what the caller gave.
  void adopt_results(Arguments& args, const Stage& stage) const;

 private:
  struct Items {
    void* keys = nullptr;
    void* values = nullptr;
  };

  void carve_sorted_copy(Arena& arena);
  void carve_spares(Arena& arena);

  const Binary& binary_;
  const Route& route_;
  const Params& params_;
  std::size_t size_ = 0;

  std::array<Items, 2> sorted_copies_;  // rounds take turns with them
  i64* null_counts_ = nullptr;
  i64 first_found_ = 0;
  u64* wanted_ = nullptr;
  Items spare_;
  Items ring_;
  Items second_spare_;  // null where the target serves
};

std::size_t scratch_size(const Binary& binary, const Problem& problem);

}  // namespace segsort
