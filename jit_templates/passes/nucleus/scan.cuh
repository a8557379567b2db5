// A block's workers read the groups of a row that reach some span, and skip the others.
#pragma once

#include "passes/nucleus/logits.cuh"

namespace segsort::nucleus {

template <class Job>
class Scan {
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  static constexpr int kWorkers = kPolicy.workers();

 public:
  static constexpr int kItems = Logits<Job>::kItems;
  using Floats = Row<float, kItems>;

  struct Storage {
    typename Logits<Job>::Maxima maxima;
    u16 queue[Logits<Job>::kMostGroups];  // by their numbers in the row
    u32 queued;                           // 0 at the start of a task
  };

  SEGSORT_DEVICE Scan(const Team& workers, const Logits<Job>& logits, Storage& storage)
      : workers_(workers), logits_(logits), storage_(storage) {}

  // Calls visit(the greatest logit, the position of its end) for the groups of all blocks.
  SEGSORT_DEVICE void for_each_maximum(auto visit) const {
    constexpr int kInFlight = kPolicy.maxima_in_flight;
    const ReaderOf<Job> reader;
    const auto* maxima = reader.there(+storage_.maxima);
    const int groups = logits_.own_groups(reader.block);
#pragma unroll 1
    for (int first = reader.index; first < groups; first += kInFlight * reader.readers) {
      typename Logits<Job>::Keys::Key keys[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) keys[i] = maxima[lesser(first + i * reader.readers, groups - 1)];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const int group = first + i * reader.readers;
        const int end = logits_.packet_of(group << logits_.group_bits, reader.block) + (1 << logits_.group_bits);
        visit(group < groups ? logits_.of(keys[i]) : minus_infinity(),
              logits_.position_of(lesser(end, logits_.packets)));
      }
    }
  }

  // Calls visit(a packet's logits, its first position) for this block's items up to the span's end, and some others.
  SEGSORT_DEVICE void for_each_packet(const auto& span, auto visit) const {
    constexpr int kInFlight = kPolicy.packets_in_flight;
    const int bits = logits_.group_bits;
    const int count = queue_groups(span) << bits;
#pragma unroll 1
    for (int first = workers_.thread(); first < count; first += kInFlight * kWorkers) {
      typename Logits<Job>::Packet packets[kInFlight];
      int numbers[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const int place = lesser(first + i * kWorkers, count - 1);
        numbers[i] = (storage_.queue[place >> bits] << bits) + (place & ((1 << bits) - 1));
        packets[i] = logits_.keys.load(lesser(numbers[i], logits_.packets - 1));
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        if (i > 0 && first + i * kWorkers >= count) break;
        Floats logits;
#pragma unroll
        for (int item = 0; item < kItems; ++item) logits[item] = logits_.in(packets[i], item);
        if (numbers[i] < logits_.packets) visit(logits, logits_.position_of(numbers[i]));
      }
    }
    if (logits_.has_loose()) {
      Floats alone;
#pragma unroll
      for (int i = 0; i < kItems; ++i) alone[i] = i == 0 ? logits_.loose() : minus_infinity();
      visit(alone, logits_.loose_position());
    }
  }

  // Calls visit(item, logit, word) for the few of a packet's items that have a bit.
  static SEGSORT_DEVICE void for_each_of(u32 left, const Floats& logits, u32 position, auto visit) {
#pragma unroll 1
    while (left != 0) {
      const int item = bit_width(left) - 1;
      left ^= 1U << item;
      float logit = logits[0];
#pragma unroll
      for (int i = 1; i < kItems; ++i) logit = item == i ? logits[i] : logit;
      visit(item, logit, word_of(logit, position + item));
    }
  }

 private:
  // Returns their number. It ends with a barrier.
  SEGSORT_DEVICE int queue_groups(const auto& span) const {
    const int groups = logits_.own_groups();
#pragma unroll 1
    for (int group = workers_.thread(); group < groups; group += kWorkers) {
      const int packet = logits_.packet_of(group << logits_.group_bits);
      const float greatest = logits_.of(storage_.maxima[group]);
      if (span.reaches(greatest, logits_.position_of(packet)))
        storage_.queue[simt::atomic_add(&storage_.queued, 1U)] = u16(packet >> logits_.group_bits);
    }
    workers_.sync();
    return int(storage_.queued);
  }

  const Team& workers_;
  const Logits<Job>& logits_;
  Storage& storage_;
};

}  // namespace segsort::nucleus
