// Lets threads that want the same result at the same time share the work.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "os/threads.h"

namespace segsort {

template <class Result>
class OnceAtATime {
 public:
  // Runs `work`, unless another thread is at it for this key: then its result, or its exception, is ours too.
  template <class Work>
  Result run(const std::string& name, Work work) {
    const Key key{os::fork_depth(), name};  // the work of a parent's threads never ends in its child
    std::packaged_task<Result()> task(std::move(work));
    const auto [result, is_first] = with_table([&] {
      const auto [entry, is_new] = running_.try_emplace(key, task.get_future());
      return std::pair(entry->second, is_new);
    });
    if (is_first) {
      task();
      with_table([&] { running_.erase(key); });
    }
    return result.get();
  }

 private:
  using Key = std::pair<std::uint64_t, std::string>;

  template <class Use>
  auto with_table(Use use) {
    const os::NoFork no_fork;
    const std::lock_guard lock(mutex_);
    return use();
  }

  std::mutex mutex_;
  std::map<Key, std::shared_future<Result>> running_;
};

}  // namespace segsort
