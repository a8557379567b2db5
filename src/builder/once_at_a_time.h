// Lets threads that want the same result at the same time share the work.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

namespace segsort {

template <class Result>
class OnceAtATime {
 public:
  // Runs `work`, unless another thread is at it for this key: then its result, or its exception, is ours too.
  template <class Work>
  Result run(const std::string& key, Work work) {
    std::packaged_task<Result()> task(std::move(work));
    std::unique_lock lock(mutex_);
    const auto [entry, is_first] = running_.try_emplace(key, task.get_future());
    const std::shared_future<Result> result = entry->second;
    lock.unlock();
    if (is_first) {
      task();
      const std::lock_guard again(mutex_);
      running_.erase(entry);
    }
    return result.get();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_future<Result>> running_;
};

}  // namespace segsort
