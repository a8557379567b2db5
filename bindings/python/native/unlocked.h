// Lets other Python threads run while it lives.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace segsort::python {

// Until 3.14, Python ends a daemon thread that wants the lock back after the interpreter has begun to exit, by an
// unwinding that would abort the process here. The thread stays where it is instead, as it does in later versions.
class Unlocked {
 public:
  Unlocked() = default;
  ~Unlocked() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      while (true) pause();
    }
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace segsort::python
