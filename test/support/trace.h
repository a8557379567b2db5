// Which kernels are launched, and which paths they take. Only the simulator can tell; on a GPU the same inputs take
// them unseen.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "simt/paths.h"
#include "support/environment.h"

namespace test {

using segsort::Path;

// Of the dispatches while it lives.
class Trace {
 public:
  [[nodiscard]] testing::AssertionResult took(std::initializer_list<Path> paths) const;
  [[nodiscard]] testing::AssertionResult avoided(Path path) const;

  // Exactly these passes, in this order.
  [[nodiscard]] testing::AssertionResult launched(const std::vector<std::string>& passes) const;

 private:
  ScopedFolder folder_;
  std::string file_ = folder_ / "trace";
  ScopedVariable variable_{"SEGSORT_SIM_TRACE", file_.c_str()};
};

}  // namespace test
