// A function that can pause itself, on a stack of its own.
#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace segsort::sim {

class Fiber {
 public:
  // Destroying a fiber that has not finished unwinds its stack.
  explicit Fiber(std::function<void()> body);

  // Runs the body until it suspends or returns.
  void resume() { body_ = std::move(body_).resume(); }

  // For the body to call.
  void suspend() { caller_ = std::move(caller_).resume(); }

  [[nodiscard]] bool finished() const { return !body_; }

 private:
  boost::context::fiber caller_;
  boost::context::fiber body_;
};

}  // namespace segsort::sim
