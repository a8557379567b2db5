// The builds that are under way. One that takes over a second is reported meanwhile, once in a process.
#pragma once

#include <future>

namespace segsort::arrays {

// It is called on a thread of its own, which no build waits for, so it may take a lock that the builder holds.
void report_slow_build_with(void (*report)());

// For the thread that ends the process, which would destroy a compiler's variables as that runs. It waits for the
// builds, and no other thread starts one after it.
void finish_builds();

// Lives as long as a build.
class BuildWatch {
 public:
  BuildWatch();
  ~BuildWatch();
  BuildWatch(const BuildWatch&) = delete;
  BuildWatch& operator=(const BuildWatch&) = delete;

 private:
  std::promise<void> lives_;
};

}  // namespace segsort::arrays
