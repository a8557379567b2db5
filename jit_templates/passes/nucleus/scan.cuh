// A crew reads a row's items down to some logit, and skips the groups that have none.
#pragma once

#include "passes/nucleus/logits.cuh"

namespace segsort::nucleus {

template <class Job>
class Scan {
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  using Crew = CrewOf<Job>;
  static constexpr int kRounds = kPolicy.maxima_in_flight;
  static constexpr int kGroup = Logits<Job>::kGroup;

 public:
  static constexpr int kItems = Logits<Job>::kItems;
  using Floats = Row<float, kItems>;

  struct Storage {
    u16 queues[Crew::kWarps][kRounds * kWarpSize];
  };

  SEGSORT_DEVICE Scan(const Logits<Job>& logits, Storage& storage) : logits_(logits), storage_(storage) {}

  // Calls visit(logit) for the groups' maxima, and with -inf where there is none.
  SEGSORT_DEVICE void for_each_maximum(auto visit) const {
    for_each_batch([&](int /*first*/, const auto& maxima) {
#pragma unroll
      for (const float maximum : maxima.at) visit(maximum);
    });
  }

  // Calls visit(a packet's logits, its first position) for all items from `least` up, and for some others.
  SEGSORT_DEVICE void for_each_packet(float least, auto visit) const {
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
    if (logits_.has_loose()) {
      Floats alone;
#pragma unroll
      for (int i = 0; i < kItems; ++i) alone[i] = i == 0 ? logits_.loose() : minus_infinity();
      visit(alone, logits_.loose_position());
    }
  }

  // Calls visit(logit, position) for those of a packet's items that pass a quick test, as few do.
  static SEGSORT_DEVICE void for_each_that(auto passes, const Floats& logits, u32 position, auto visit) {
    u32 left = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) left |= passes(logits[i]) ? 1U << i : 0;
#pragma unroll 1
    for (; left != 0; left &= left - 1) {
      const int item = lowest_bit(left);
      float logit = logits[0];
#pragma unroll
      for (int i = 1; i < kItems; ++i) logit = item == i ? logits[i] : logit;
      visit(logit, position + item);
    }
  }

 private:
  // Likely tokens crowd at the start of a vocabulary, so each warp has some of every part of a batch.
  static SEGSORT_DEVICE int offset_of(int round) { return round * Crew::threads() + Crew::thread(); }

  SEGSORT_DEVICE void for_each_batch(auto visit) const {
#pragma unroll 1
    for (int first = 0; first < logits_.groups(); first += kRounds * Crew::threads()) {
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

  // Neighbouring lanes share a group. The packets move up to be visited, so that the visit is compiled once.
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
#pragma unroll 1
      while (numbers[0] < logits_.packets()) {
        Floats logits;
#pragma unroll
        for (int item = 0; item < kItems; ++item) logits[item] = logits_.in(packets[0], item);
        visit(logits, logits_.position_of(numbers[0]));
#pragma unroll
        for (int i = 1; i < kInFlight; ++i) {
          packets[i - 1] = packets[i];
          numbers[i - 1] = numbers[i];
        }
        numbers[kInFlight - 1] = logits_.packets();
      }
    }
  }

  const Logits<Job>& logits_;
  Storage& storage_;
};

}  // namespace segsort::nucleus
