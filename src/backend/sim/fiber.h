// A function that can pause itself, on a stack of its own.
#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace segsort::sim {

class Fiber {
 public:
  explicit Fiber(std::function<void()> body);
  ~Fiber();

  // Runs the body until it suspends or returns.
  void resume();

  // For the body to call.
  void suspend();

  [[nodiscard]] bool finished() const { return !body_; }

 private:
  // AddressSanitizer must be told of every switch, and to which stack.
  struct Stack {
    const void* bottom = nullptr;
    std::size_t size = 0;
  };

  Stack own_stack_;
  Stack caller_stack_;
  boost::context::fiber caller_;
  boost::context::fiber body_;
};

}  // namespace segsort::sim
