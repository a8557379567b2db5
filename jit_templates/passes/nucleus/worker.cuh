// The tallies and gathers of a row, by all warps of a block but its leader.
#pragma once

#include "passes/nucleus/task.cuh"

namespace segsort::nucleus {

template <class Job>
class Worker {
  using Crew = CrewOf<Job>;
  using Floats = typename Scan<Job>::Floats;
  static constexpr int kItems = Scan<Job>::kItems;

 public:
  SEGSORT_DEVICE Worker(const Team& workers, const Logits<Job>& logits, Board<Job>& board)
      : workers_(workers), scan_(workers, logits, board.scan), board_(board), tally_(board.tally), list_(board.list) {}

  SEGSORT_DEVICE void run() const {
#pragma unroll 1
    while (true) {
      Crew::meet_in_block(workers_);
      const Kind kind = Kind(simt::surely_uniform(int(board_.kind)));
      if (kind == Kind::kFinish) return;
      if (kind == Kind::kMeet) {
        Crew::meet(workers_);
      } else if (kind <= Kind::kWeighMaxima) {
        tally_maxima(kind == Kind::kWeighMaxima);
      } else {
        read_items(kind);
      }
      Crew::meet_in_block(workers_);
    }
  }

 private:
  // Each block tallies those of all.
  SEGSORT_DEVICE void tally_maxima(bool weighs) const {
    simt::trace(Path::kNucleusByMaxima);
    const auto depths = board_.by_depth.depths;
    const auto bin_of = [&](float logit, u32 position) {
      const u32 bin = depths.bin_of(logit, depths.shift_at(position));
      return bin < depths.kLast ? bin : tally_.no_bin();
    };
    if (weighs) {
      const Weigher weigh = board_.weigher;
      scan_.for_each_maximum([&](float logit, u32 position) {
        tally_.add({bin_of(logit, position)}, {(weigh(logit) & ~kGroupBits) + 1});
      });
    } else {
      scan_.for_each_maximum([&](float logit, u32 position) { tally_.count(bin_of(logit, position)); });
    }
    tally_.sum_own(workers_, 0);
  }

  SEGSORT_DEVICE void read_items(Kind kind) const {
    int unit_bits = 0;
    if (kind == Kind::kTallyByDepth) {
      unit_bits = tally_by_depth();
    } else {
      const Seen seen = kind == Kind::kGatherByDepth ? gather_by_depth() : look_by_words(kind == Kind::kTallyByWords);
      const Seen of_warp = seen.of_warp();
      if (workers_.lane == 0 && kind == Kind::kTallyByWords) tally_.add({0}, {of_warp.weight_before});
      if (workers_.lane == 0 && kind != Kind::kTallyByWords) board_.seen[workers_.warp] = of_warp;
    }
    if (kind <= Kind::kTallyByWords) return tally_.sum_all(workers_, unit_bits, board_.list.through);
    Crew::meet(workers_);
    list_.complete(workers_, board_.weigher);
  }

  // Returns the log of its amounts' unit. A weight has a float's 24 digits. Without the zeros below those, most take
  // one atomic sum rather than two.
  SEGSORT_DEVICE int tally_by_depth() const {
    simt::trace(Path::kNucleusByDepth);
    const auto span = board_.by_depth;
    const float least = span.depths.least_through(span.bins.count - 1);
    const int unit_bits = bit_width(u32(board_.measure(least) >> 25));
    const Weigher measure = board_.measure.in_units_of(unit_bits);
    const u32 no_bin = tally_.no_bin();
    scan_.for_each_packet(span, [&](const Floats& logits, u32 position) {
      constexpr int kAtOnce = 4;
      const auto shift = span.depths.shift_at(position);
#pragma unroll
      for (int first = 0; first < kItems; first += kAtOnce) {
        u32 bins[kAtOnce];
        u64 amounts[kAtOnce];
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) {
          const float logit = logits[first + i];
          bins[i] = span.depths.bin_of(logit, shift);
          simt::set_if(logit < least, bins[i], no_bin);
          amounts[i] = measure(logit);
        }
        tally_.add(bins, amounts);
      }
    });
    return unit_bits;
  }

  SEGSORT_DEVICE Seen gather_by_depth() const {
    const auto span = board_.by_depth;
    Seen seen;
    scan_.for_each_packet(span, [&](const Floats& logits, u32 position) {
      const auto shift = span.depths.shift_at(position);
      u32 before = 0;
      u32 wanted = 0;
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const u32 bin = span.depths.bin_of(logits[i], shift);
        simt::add_if(bin < span.bins.first, before, 1U << i);
        simt::add_if(span.bins.holds(bin) | span.for_draw.holds(bin), wanted, 1U << i);
      }
      seen.count_before += simt::popcount(before);
      scan_.for_each_of(wanted, logits, position, [&](int item, float logit, u64 word) {
        if (logit < -kGreatestFloat) return;
        const u32 is_for_draw = before >> item & 1;
        seen.for_draw += is_for_draw;
        if (is_for_draw == 0) seen.add_key_of(word);
        list_.append(word);
      });
    });
    return seen;
  }

  // It sums the items before the span, and lists or tallies those within.
  SEGSORT_DEVICE Seen look_by_words(bool tallies) const {
    simt::trace(Path::kNucleusByWords);
    const WordSpan span = board_.by_words;
    const float most = logit_in(lesser(span.words.low, span.words.high));
    const float least = logit_in(span.words.high);
    const Weigher measure = board_.measure;
    Seen seen;
    scan_.for_each_packet(span, [&](const Floats& logits, u32 position) {
      u32 near = 0;
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const u64 amount = measure(logits[i]);
        simt::add_if(logits[i] > most, seen.count_before, 1U);
        seen.weight_before += logits[i] > most ? amount : 0;
        simt::add_if((logits[i] <= most) & (logits[i] >= least), near, 1U << i);
      }
      scan_.for_each_of(near, logits, position, [&](int /*item*/, float logit, u64 word) {
        if (word < span.words.low) {
          ++seen.count_before;
          seen.weight_before += measure(logit);
        } else if (word <= span.words.high) {
          seen.add_key_of(word);
          tallies ? tally_.add({board_.bins_of_words().bin_of(word)}, {measure(logit)}) : list_.append(word);
        }
      });
    });
    return seen;
  }

  const Team& workers_;
  const Scan<Job> scan_;
  Board<Job>& board_;
  const Tally<Job> tally_;
  const List<Job> list_;
};

}  // namespace segsort::nucleus
