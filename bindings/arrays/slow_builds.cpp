#include "arrays/slow_builds.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace segsort::arrays {
namespace {

std::atomic<void (*)()> reporter = nullptr;  // null once it has been called

}  // namespace

void report_slow_build_with(void (*report)()) { reporter = report; }

BuildWatch::BuildWatch() {
  if (reporter == nullptr) return;
  std::thread([ended = lives_.get_future()] {
    if (ended.wait_for(std::chrono::seconds(1)) != std::future_status::timeout) return;
    if (auto* const report = reporter.exchange(nullptr)) report();
  }).detach();
}

}  // namespace segsort::arrays
