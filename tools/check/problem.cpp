#include "check/problem.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace segsort::command {
namespace {

template <class T>
gpu::Memory upload(const std::vector<T>& items) {
  gpu::Memory memory = gpu::allocate(items.size() * sizeof(T));
  gpu::copy(memory.get(), items.data(), items.size() * sizeof(T));
  return memory;
}

template <class T>
std::vector<T> download(const gpu::Memory& memory, std::size_t count) {
  std::vector<T> items(count);
  gpu::copy(items.data(), memory.get(), count * sizeof(T));
  return items;
}

template <class T>
T* as(const gpu::Memory& memory) {
  return static_cast<T*>(memory.get());
}

std::vector<int> offsets_of(const std::vector<int>& lengths) {
  std::vector<int> offsets(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  return offsets;
}

}  // namespace

// The positions start as -1, so that what an earlier problem left in the same memory cannot pass for a result.
Problem::Problem(const TrialSorter& sorter, std::vector<float> keys, const std::vector<int>& lengths, int k)
    : sorter_(sorter),
      keys_(std::move(keys)),
      offsets_(offsets_of(lengths)),
      outputs_(k > 0 ? lengths.size() * k : keys_.size()),
      keys_in_(upload(keys_)),
      offsets_in_(upload(offsets_)),
      keys_out_(gpu::allocate(outputs_ * sizeof(float))),
      positions_out_(upload(std::vector<int>(outputs_, -1))) {
  args_.keys(std::ssize(keys_), as<float>(keys_in_), as<float>(keys_out_))
      .values(nullptr, as<int>(positions_out_))
      .offsets(std::ssize(lengths), as<int>(offsets_in_));
  args_.k = k;
  args_.max_segment_length = *std::ranges::max_element(lengths);
  args_.scratch_size = sorter.scratch_size(args_);
  scratch_ = gpu::allocate(args_.scratch_size);
  args_.scratch = scratch_.get();
}

void Problem::verify() const {
  gpu::wait();
  const auto keys_out = download<float>(keys_out_, outputs_);
  const auto positions = download<int>(positions_out_, outputs_);
  for (std::int64_t segment = 0; segment < args_.num_segments; ++segment) {
    const float* keys = keys_.data() + offsets_[segment];
    std::vector<int> order(offsets_[segment + 1] - offsets_[segment]);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int position) { return keys[position]; });

    const std::int64_t target = args_.k > 0 ? segment * args_.k : offsets_[segment];
    const std::int64_t kept = args_.k > 0 ? std::min(args_.k, std::ssize(order)) : std::ssize(order);
    for (std::int64_t rank = 0; rank < kept; ++rank) {
      if (positions[target + rank] == order[rank] && keys_out[target + rank] == keys[order[rank]]) continue;
      throw std::runtime_error(fmt::format("rank {} of segment {}, of {} items, has {} from {}, and not {} from {}",
                                           rank, segment, order.size(), keys_out[target + rank],
                                           positions[target + rank], keys[order[rank]], order[rank]));
    }
  }
}

}  // namespace segsort::command
