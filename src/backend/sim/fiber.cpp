#include "backend/sim/fiber.h"

#include <sanitizer/asan_interface.h>

#include <memory>
#include <mutex>
#include <vector>

#include "os/os.h"

namespace segsort::sim {
namespace {

using boost::context::stack_context;

// Mapping a stack costs more than most threads do, so used ones are kept. Boost's own guarded stacks need static
// thread-local storage, with which the library could not be loaded after PyTorch.
class PooledStacks {
 public:
  static stack_context allocate() {
    const std::lock_guard lock(pool().mutex);
    if (pool().idle.empty()) return {.size = kStackBytes, .sp = os::map_stack(kStackBytes) + kStackBytes};
    const stack_context stack = pool().idle.back();
    pool().idle.pop_back();
    return stack;
  }

  static void deallocate(const stack_context& stack) {
    ASAN_UNPOISON_MEMORY_REGION(static_cast<char*>(stack.sp) - kStackBytes, kStackBytes);
    const std::lock_guard lock(pool().mutex);
    pool().idle.push_back(stack);
  }

 private:
  static constexpr std::size_t kStackBytes = std::size_t{128} * 1024;

  struct Pool {
    std::mutex mutex;
    std::vector<stack_context> idle;
  };

  // Never destroyed, since a dispatch may come as late as the process's exit.
  static Pool& pool() {
    static Pool& pool = *new Pool;
    return pool;
  }
};

#ifdef __SANITIZE_ADDRESS__
void start_switch(const void* bottom, std::size_t size) { __sanitizer_start_switch_fiber(nullptr, bottom, size); }
void finish_switch(const void** bottom, std::size_t* size) { __sanitizer_finish_switch_fiber(nullptr, bottom, size); }
#else
void start_switch(const void* /*bottom*/, std::size_t /*size*/) {}
void finish_switch(const void** /*bottom*/, std::size_t* /*size*/) {}
#endif

}  // namespace

Fiber::Fiber(std::function<void()> body) {
  const stack_context stack = PooledStacks::allocate();
  own_stack_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
  body_ = {std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), PooledStacks{},
           [this, body = std::move(body)](boost::context::fiber&& caller) {
             finish_switch(&caller_stack_.bottom, &caller_stack_.size);
             caller_ = std::move(caller);
             body();
             start_switch(caller_stack_.bottom, caller_stack_.size);
             return std::move(caller_);
           }};
}

// After a failure some are unfinished. A kernel's frames own nothing, so such a fiber is dropped and not unwound, which
// would switch stacks behind the sanitizer's back.
Fiber::~Fiber() {
  if (finished()) return;
  std::construct_at(&body_);
  PooledStacks::deallocate(
      {.size = own_stack_.size, .sp = static_cast<char*>(const_cast<void*>(own_stack_.bottom)) + own_stack_.size});
}

void Fiber::resume() {
  start_switch(own_stack_.bottom, own_stack_.size);
  body_ = std::move(body_).resume();
  finish_switch(nullptr, nullptr);
}

void Fiber::suspend() {
  start_switch(caller_stack_.bottom, caller_stack_.size);
  caller_ = std::move(caller_).resume();
  finish_switch(nullptr, nullptr);
}

}  // namespace segsort::sim
