#include "arrays/builds.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace segsort::arrays {
namespace {

std::atomic<void (*)()> reporter = nullptr;  // null once it has been called
std::atomic<int> under_way = 0;              // builds, and the threads that time them
std::atomic<std::thread::id> last_thread;    // once the process is ending

void end_one() {
  --under_way;
  under_way.notify_all();
}

}  // namespace

void report_slow_build_with(void (*report)()) {
  reporter = report;
  pthread_atfork(nullptr, nullptr, [] { under_way = 0; });  // a child has none of those threads
}

void finish_builds() {
  reporter = nullptr;
  last_thread = std::this_thread::get_id();
  for (int count = under_way; count > 0; count = under_way) under_way.wait(count);
}

BuildWatch::BuildWatch() {
  ++under_way;
  if (const std::thread::id last = last_thread; last != std::thread::id() && last != std::this_thread::get_id()) {
    end_one();
    last_thread.wait(last);  // for ever
  }
  if (reporter == nullptr) return;
  ++under_way;
  try {
    std::thread([ended = lives_.get_future()] {
      const bool is_slow = ended.wait_for(std::chrono::seconds(1)) == std::future_status::timeout;
      if (auto* const report = is_slow ? reporter.exchange(nullptr) : nullptr) report();
      end_one();
    }).detach();
  } catch (const std::system_error&) {  // the build can do without its report
    end_one();
  }
}

BuildWatch::~BuildWatch() { end_one(); }

}  // namespace segsort::arrays
