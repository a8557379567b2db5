// Threads, and what a fork does to them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace segsort::os {

// Like std::jthread, with a stack of a chosen size. Only the pages that it touches take memory.
class Thread {
 public:
  // The body must not throw. Throws std::bad_alloc if there is no room for the thread.
  Thread(std::size_t stack_bytes, std::function<void()> body);
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

// A forked child has only the thread that forked, so a lock that another one held would stay locked there for good.
// A fork therefore waits while any of these lives. Its thread must not wait for one that has yet to make its own.
class NoFork {
 public:
  NoFork();
  ~NoFork();  // NOLINT(performance-trivially-destructible): only on Windows
  NoFork(const NoFork&) = delete;
  NoFork& operator=(const NoFork&) = delete;
};

// Greater in a forked child than in its parent.
std::uint64_t fork_depth();

}  // namespace segsort::os
