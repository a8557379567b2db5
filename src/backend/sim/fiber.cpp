#include "backend/sim/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <mutex>
#include <vector>

namespace segsort::sim {
namespace {

using boost::context::stack_context;

// Mapping a stack costs more than most threads do, so used ones are kept.
class PooledStacks {
 public:
  static stack_context allocate() {
    const std::lock_guard lock(pool().mutex);
    if (pool().idle.empty()) return boost::context::protected_fixedsize_stack(kStackBytes).allocate();
    const stack_context stack = pool().idle.back();
    pool().idle.pop_back();
    return stack;
  }

  static void deallocate(const stack_context& stack) {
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

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::allocator_arg, PooledStacks{}, [this, body = std::move(body)](boost::context::fiber&& caller) {
        caller_ = std::move(caller);
        body();
        return std::move(caller_);
      }) {}

}  // namespace segsort::sim
