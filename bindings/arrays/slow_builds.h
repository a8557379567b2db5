// A build that keeps its caller waiting for over a second is reported meanwhile, once in a process.
#pragma once

#include <future>

namespace segsort::arrays {

// It is called on a thread of its own, which nothing waits for, so it may take a lock that the builder holds.
void report_slow_build_with(void (*report)());

// Lives as long as a build.
class BuildWatch {
 public:
  BuildWatch();

 private:
  std::promise<void> lives_;
};

}  // namespace segsort::arrays
