#include "os/threads.h"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <new>

namespace segsort::os {
namespace {

// A fork closes the gate, and then waits for the threads that have passed it.
std::mutex gate;
std::atomic<int> past_gate = 0;
thread_local int nested = 0;
std::atomic<std::uint64_t> forks = 0;

void before_fork() {
  gate.lock();
  const int own = nested > 0 ? 1 : 0;
  for (int threads = past_gate; threads > own; threads = past_gate) past_gate.wait(threads);
}

void in_parent() { gate.unlock(); }

void in_child() {
  ++forks;
  gate.unlock();
}

[[maybe_unused]] const int kWatchesForks = pthread_atfork(before_fork, in_parent, in_child);

}  // namespace

struct Thread::Running {
  std::function<void()> body;
  pthread_t thread{};
};

Thread::Thread(std::size_t stack_bytes, std::function<void()> body)
    : running_(std::make_unique<Running>(Running{std::move(body)})) {
  const auto start = [](void* running) -> void* {
    static_cast<Running*>(running)->body();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const int error = pthread_create(&running_->thread, &attributes, start, running_.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::bad_alloc();
}

Thread::~Thread() { pthread_join(running_->thread, nullptr); }

NoFork::NoFork() {
  if (nested++ > 0) return;
  const std::lock_guard lock(gate);
  ++past_gate;
}

NoFork::~NoFork() {
  if (--nested > 0) return;
  --past_gate;
  past_gate.notify_all();
}

std::uint64_t fork_depth() { return forks; }

}  // namespace segsort::os
