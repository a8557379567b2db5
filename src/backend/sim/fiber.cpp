#include "backend/sim/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <vector>

namespace segsort::sim {
namespace {

using boost::context::stack_context;

// Mapping a stack costs more than most threads do, so each host thread keeps those that it has used.
class StackPool {
 public:
  StackPool() = default;
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool() {
    for (stack_context& stack : idle_) allocator_.deallocate(stack);
  }

  stack_context take() {
    if (idle_.empty()) return allocator_.allocate();
    const stack_context stack = idle_.back();
    idle_.pop_back();
    return stack;
  }

  void give_back(const stack_context& stack) { idle_.push_back(stack); }

 private:
  static constexpr std::size_t kStackBytes = std::size_t{128} * 1024;

  boost::context::protected_fixedsize_stack allocator_{kStackBytes};
  std::vector<stack_context> idle_;
};

thread_local StackPool pool;

struct PooledStack {
  static stack_context allocate() { return pool.take(); }
  static void deallocate(const stack_context& stack) { pool.give_back(stack); }
};

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::allocator_arg, PooledStack{}, [this, body = std::move(body)](boost::context::fiber&& caller) {
        caller_ = std::move(caller);
        body();
        return std::move(caller_);
      }) {}

}  // namespace segsort::sim
