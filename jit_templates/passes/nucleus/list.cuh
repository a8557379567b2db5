// The items that a crew has picked from a row. Each block gets all of them, sorted, with the weight through each.
#pragma once

#include "block/ranks.cuh"
#include "passes/nucleus/logits.cuh"
#include "thread/search.cuh"

namespace segsort::nucleus {

// For a block's workers.
template <class Job>
class List {
  using Crew = CrewOf<Job>;
  static constexpr int kWorkers = Job::kPolicy.sampling.workers();
  static constexpr int kItems = Job::kPolicy.sampling.listed_per_worker;
  static constexpr int kSamples = Job::kPolicy.sampling.samples;

 public:
  static constexpr int kRoom = kWorkers * kItems;

  struct Storage {
    alignas(16) u64 words[kRoom];
    alignas(16) u64 through[kRoom];
    u64 samples[kSamples];
    u32 starts[kSamples + 2];  // of the buckets between those
    u64 picked[kRoom];         // by this block
    u32 picks;                 // 0 at the start of a gather
    int size;                  // above kRoom if they did not fit
  };

  SEGSORT_DEVICE explicit List(Storage& storage) : storage_(storage) {}

  // For any thread. To sum a warp's calls first, as the compiler would if it knew their target for one, costs more.
  SEGSORT_DEVICE void append(u64 word) const {
    const u32 place = simt::atomic_add(&storage_.picks + (word == ~u64{0} ? 1 : 0), 1U);
    if (place < kRoom) storage_.picked[place] = word;
  }

  // After a barrier of the crew.
  SEGSORT_DEVICE void complete(const Team& workers, const Weigher& weigh) const {
    const int size = collect(workers);
    if (workers.thread() == 0) storage_.size = size;
    if (size > kRoom) return;
    workers.sync();
    if (size > Job::kPolicy.sampling.most_by_pairs) {
      order_by_samples(workers, size);
      return sum<kItems>(workers, size, weigh);
    }
    const auto word_at = [&](int i) { return storage_.through[i]; };
    rank_by_pairs(workers, size, word_at, [&](int rank, int i) { storage_.words[rank] = word_at(i); });
    workers.sync();
    sum<1>(workers, size, weigh);
  }

 private:
  // Into the sums' place, in any order. Returns their number.
  SEGSORT_DEVICE int collect(const Team& workers) const {
    const ReaderOf<Job> reader;
    const Storage& source = *reader.there(&storage_);
    const int count = int(source.picks);
    const u64 first_word = source.picked[reader.index];  // which need not wait for the count
    if (reader.index == 0) workers.posted<int>(reader.block) = count;
    workers.sync();
    int first = 0;
    int size = 0;
#pragma unroll
    for (int block = 0; block < Job::kPolicy.chip.largest_cluster(); ++block) {
      const int picks = block < Crew::blocks() ? workers.posted<int>(block) : 0;
      first += block < reader.block ? picks : 0;
      size += picks;
    }
#pragma unroll 1
    for (int i = reader.index; i < count && size <= kRoom; i += reader.readers)
      storage_.through[first + i] = i == reader.index ? first_word : source.picked[i];
    return simt::surely_uniform(size);
  }

  // Sorted samples divide the words into buckets, and each is ranked within its own. It ends with a barrier.
  SEGSORT_DEVICE void order_by_samples(const Team& workers, int size) const {
    simt::trace(Path::kNucleusSorted);
    const int thread = workers.thread();
    const auto sample = [&](int i) { return storage_.through[i * size / kSamples]; };
    const bool has_bucket = thread < kSamples + 2;
    if (has_bucket) storage_.starts[thread] = 0;
    rank_by_pairs(workers, kSamples, sample, [&](int rank, int i) { storage_.samples[rank] = sample(i); });
    workers.sync();

    struct Item {
      u64 word;
      u32* start;
      u32 place;
    } items[kItems]{};
    const auto for_each_item = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        if (i * kWorkers + thread < size) visit(items[i], i * kWorkers + thread);
      }
      workers.sync();
    };
    for_each_item([&](Item& item, int index) {
      item.word = storage_.through[index];
      item.start = storage_.starts + first_true(0, kSamples, [&](int i) { return storage_.samples[i] >= item.word; });
      item.place = simt::atomic_add(item.start, 1U);
    });
    const u32 start = workers.exclusive_sum(has_bucket ? storage_.starts[thread] : 0);
    if (has_bucket) storage_.starts[thread] = start;
    workers.sync();
    for_each_item([&](const Item& item, int /*index*/) { storage_.through[*item.start + item.place] = item.word; });
    for_each_item([&](const Item& item, int /*index*/) {
      u32 rank = item.start[0];
#pragma unroll 4
      for (u32 other = rank, end = item.start[1]; other < end; ++other)
        rank += storage_.through[other] < item.word ? 1 : 0;
      storage_.words[rank] = item.word;
    });
  }

  template <int kEach>
  SEGSORT_DEVICE void sum(const Team& workers, int size, const Weigher& weigh) const {
    const int first = workers.thread() * kEach;
    u64 through[kEach];
    u64 own = 0;
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      through[i] = own += first + i < size ? weigh(logit_in(storage_.words[first + i])) : 0;
    const u64 earlier = workers.exclusive_sum(own);
#pragma unroll
    for (int i = 0; i < kEach; ++i) storage_.through[first + i] = earlier + through[i];
  }

  Storage& storage_;
};

}  // namespace segsort::nucleus
