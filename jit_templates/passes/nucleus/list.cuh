// The items that a crew has picked from a row. Each block gets all of them, sorted, with the weight through each.
#pragma once

#include "block/merge_sort.cuh"
#include "passes/nucleus/logits.cuh"

namespace segsort::nucleus {

template <class Job>
class List {
  using Crew = CrewOf<Job>;
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  static constexpr int kItems = kPolicy.listed_per_thread;

 public:
  static constexpr int kRoom = kPolicy.threads * kItems;

  struct Storage {
    u64 words[kRoom];
    u64 through[kRoom];
    u64 picked[kRoom];  // by this block
    u32 picks;
    int size;  // above kRoom if they did not fit
  };

  SEGSORT_DEVICE explicit List(Storage& storage) : storage_(storage) {}

  // It starts and ends with a barrier.
  SEGSORT_DEVICE void clear() const {
    Crew::sync();
    if (simt::thread_index() == 0) storage_.picks = 0;
    sync_block<kPolicy.threads>();
  }

  // For any thread, which stops once it has found no room.
  SEGSORT_DEVICE void append(u64 word, bool& has_room) const {
    if (!has_room) return;
    const u32 place = simt::atomic_add(&storage_.picks, 1U);
    has_room = place < kRoom;
    if (has_room) storage_.picked[place] = word;
  }

  // After a barrier of the crew. It ends with one of the block.
  SEGSORT_DEVICE void complete(const Team& team, const Weigher& weigh) const {
    const int size = collect(team);
    if (team.thread() == 0) storage_.size = size;
    team.sync();
    if (size > kRoom) return;
    size <= kPolicy.few ? order_by_pairs(team, size, weigh) : sort_and_sum(team, size, weigh);
    team.sync();
  }

 private:
  // Each warp copies from one block.
  SEGSORT_DEVICE int collect(const Team& team) const {
    const int picks = team.lane < Crew::blocks() ? int(*simt::in_block(team.lane, &storage_.picks)) : 0;
    const int rank = team.warp & (Crew::blocks() - 1);
    const int size = int(simt::warp_sum(picks));
    const int first = int(simt::warp_sum(team.lane < rank ? picks : 0));
    const int count = size > kRoom ? 0 : broadcast(picks, rank);
    const u64* const picked = simt::in_block(rank, +storage_.picked);
    const int shift = lowest_bit(Crew::blocks());
#pragma unroll 1
    for (int i = (team.warp >> shift) * kWarpSize + team.lane; i < count; i += kPolicy.threads >> shift)
      storage_.words[first + i] = picked[i];
    return size;
  }

  // Neighbouring lanes share the comparisons of one item.
  SEGSORT_DEVICE void order_by_pairs(const Team& team, int size, const Weigher& weigh) const {
    constexpr int kLanes = kPolicy.threads / kPolicy.few;
    u64* const weights = storage_.through;
    const int item = team.thread() / kLanes;
    const bool writes = item < size && team.thread() % kLanes == 0;
    const u64 word = item < size ? storage_.words[item] : 0;
    if (writes) weights[item] = weigh(logit_in(word));
    team.sync();
    u64 through = 0;
    u32 rank = 0;
#pragma unroll 4
    for (int other = team.thread() % kLanes; other < (item < size ? size : 0); other += kLanes) {
      through += storage_.words[other] <= word ? weights[other] : 0;
      rank += storage_.words[other] < word ? 1 : 0;
    }
#pragma unroll
    for (int mask = 1; mask < kLanes; mask *= 2) {
      through += shuffle_xor(through, mask);
      rank += shuffle_xor(rank, mask);
    }
    team.sync();
    if (!writes) return;
    storage_.words[rank] = word;
    storage_.through[rank] = through;
  }

  SEGSORT_DEVICE void sort_and_sum(const Team& team, int size, const Weigher& weigh) const {
    simt::trace(Path::kNucleusSorted);
    MergeSort<Job::kPolicy.merge_sort, kItems, Ties::kFree, u64>(team, storage_.words, nullptr, {0, size, size}).sort();
    const int first = team.thread() * kItems;
    u64 through[kItems];
    u64 own = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      through[i] = own += first + i < size ? weigh(logit_in(storage_.words[first + i])) : 0;
    const u64 earlier = team.exclusive_sum(own);
#pragma unroll
    for (int i = 0; i < kItems; ++i) storage_.through[first + i] = earlier + through[i];
  }

  Storage& storage_;
};

}  // namespace segsort::nucleus
