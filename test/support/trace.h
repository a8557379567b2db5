// Which paths the kernels take. Only the simulator can tell; on a GPU the same inputs take them unseen.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "support/environment.h"

namespace test {

// Collects the names that kernels pass to simt::trace() while it lives.
class Trace {
 public:
  [[nodiscard]] testing::AssertionResult took(std::initializer_list<std::string_view> paths) const;
  [[nodiscard]] testing::AssertionResult avoided(std::string_view path) const;

 private:
  ScopedFolder folder_;
  std::string file_ = folder_ / "trace";
  ScopedVariable variable_{"SEGSORT_SIM_TRACE", file_.c_str()};
};

}  // namespace test
