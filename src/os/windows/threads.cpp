#include "os/threads.h"

#include <process.h>

#include <new>

#include "os/windows/system.h"

namespace segsort::os {

struct Thread::Running {
  std::function<void()> body;
  HANDLE thread = nullptr;
};

Thread::Thread(std::size_t stack_bytes, std::function<void()> body)
    : running_(std::make_unique<Running>(Running{std::move(body)})) {
  const auto start = [](void* running) -> unsigned {
    static_cast<Running*>(running)->body();
    return 0;
  };
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the runtime returns the handle as an integer
  running_->thread = reinterpret_cast<HANDLE>(_beginthreadex(
      nullptr, static_cast<unsigned>(stack_bytes), start, running_.get(), STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (running_->thread == nullptr) throw std::bad_alloc();
}

Thread::~Thread() {
  WaitForSingleObject(running_->thread, INFINITE);
  CloseHandle(running_->thread);
}

// Windows has no fork.
NoFork::NoFork() = default;
NoFork::~NoFork() = default;
std::uint64_t fork_depth() { return 0; }

}  // namespace segsort::os
