// Which passes a dispatch needs, and how they divide its scratch.
#pragma once

#include <bitset>

#include "jit/binary.h"
#include "passes/passes.h"
#include "spec/spec.h"

namespace segsort {

class Schedule {
 public:
  // The spec and the binary must outlive it.
  Schedule(const Binary& binary, const Problem& problem);

  [[nodiscard]] const Work& work() const { return work_; }

  // By its index in kPasses.
  [[nodiscard]] bool runs(std::size_t pass) const { return running_[pass]; }

  // Points the tables and the spare copies of `params`, whose outputs must be set, into the scratch. Returns its size,
  // which does not depend on `scratch`: that may have any alignment, or be null.
  std::size_t carve(void* scratch, Params& params) const;

  [[nodiscard]] std::size_t scratch_size() const;

 private:
  void carve_spares(Arena& arena, Arguments& args) const;

  Work work_;
  std::bitset<kPasses.size()> running_;
};

}  // namespace segsort
