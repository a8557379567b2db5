// A block reads a row's items down to some logit, and skips the groups that have none.
#pragma once

#include "sampling/logits.cuh"

namespace segsort::nucleus {

using namespace sampling;

template <class Job>
class Scan {
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  static constexpr int kWarps = kPolicy.threads / kWarpSize;
  static constexpr int kRounds = kPolicy.maxima_in_flight;
  static constexpr int kGroup = Logits<Job>::kGroup;

 public:
  struct Storage {
    u16 queues[kWarps][kRounds * kWarpSize];
  };

  SEGSORT_DEVICE Scan(const Logits<Job>& logits, Storage& storage) : logits_(logits), storage_(storage) {}

  // Calls visit(logit) for the groups' maxima, and with -inf where there is none.
  SEGSORT_DEVICE void for_each_maximum(auto visit) const {
    for_each_batch([&](int /*first*/, const auto& maxima) {
#pragma unroll
      for (const float maximum : maxima.at) visit(maximum);
    });
  }

  // Calls visit(logit, position) for all items from `least` up, and for some others.
  SEGSORT_DEVICE void for_each_item(float least, auto visit) const {
    u16* queue = storage_.queues[simt::warp_index()];
    for_each_batch([&](int first, const auto& maxima) {
      int count = 0;
#pragma unroll
      for (int round = 0; round < kRounds; ++round) {
        const u32 wanted = simt::ballot(maxima[round] >= least);
        if (maxima[round] >= least) queue[count + count_before(wanted, lane_index())] = u16(offset_of(round));
        count += simt::popcount(wanted);
      }
      simt::sync_warp();
      read_groups(first, queue, count, visit);
      simt::sync_warp();
    });
    if (const int lane = simt::thread_index(); logits_.has_loose(lane))
      visit(logits_.loose(lane), logits_.loose_position(lane));
  }

 private:
  // Likely tokens crowd at the start of a vocabulary, so each warp has some of every part of a batch.
  static SEGSORT_DEVICE int offset_of(int round) { return round * kPolicy.threads + simt::thread_index(); }

  SEGSORT_DEVICE void for_each_batch(auto visit) const {
#pragma unroll 1
    for (int first = 0; first < logits_.groups(); first += kRounds * kPolicy.threads) {
      using Key = typename Logits<Job>::Keys::Key;
      Row<Key, kRounds> keys;
#pragma unroll
      for (int round = 0; round < kRounds; ++round) {
        const int group = first + offset_of(round);
        keys[round] = simt::load_if(group < logits_.groups(), logits_.maximum_of(group), Key{0});
      }
      Row<float, kRounds> maxima;
#pragma unroll
      for (int round = 0; round < kRounds; ++round)
        maxima[round] = first + offset_of(round) < logits_.groups() ? logits_.of(keys[round]) : minus_infinity();
      visit(first, maxima);
    }
  }

  // Neighbouring lanes share a group.
  SEGSORT_DEVICE void read_groups(int first, const u16* queue, int count, auto& visit) const {
    constexpr int kAtOnce = kWarpSize / kGroup;
    constexpr int kInFlight = kPolicy.packets_in_flight;
#pragma unroll 1
    for (int done = 0; done < count; done += kAtOnce * kInFlight) {
      typename Logits<Job>::Packet packets[kInFlight];
      int numbers[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const int place = done + i * kAtOnce + lane_index() / kGroup;
        const int number = (first + queue[lesser(place, count - 1)]) * kGroup + lane_index() % kGroup;
        packets[i] = logits_.keys.load(lesser(number, logits_.packets() - 1));
        numbers[i] = place < count ? number : logits_.packets();
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        if (numbers[i] >= logits_.packets()) continue;
#pragma unroll
        for (int item = 0; item < Logits<Job>::kItems; ++item)
          visit(logits_.in(packets[i], item), logits_.position_of(numbers[i]) + item);
      }
    }
  }

  const Logits<Job>& logits_;
  Storage& storage_;
};

}  // namespace segsort::nucleus
