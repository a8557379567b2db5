// The tallies and gathers of a row, by all warps of its crew.
#pragma once

#include "block/cut.cuh"
#include "passes/nucleus/list.cuh"
#include "passes/nucleus/scan.cuh"
#include "passes/nucleus/tally.cuh"
#include "passes/nucleus/task.cuh"

namespace segsort::nucleus {

template <class Job>
using TaskOf = Task<Job::kPolicy.sampling.bin_bits>;

// What tasks leave for the thread that leads.
template <class Job>
struct Findings {
  typename Tally<Job>::Storage tally;
  typename List<Job>::Storage list;
  Seen seen_by_warps[CrewOf<Job>::kWarps];
  Seen seen;  // by the crew
};

template <class Job>
class Worker {
  using Crew = CrewOf<Job>;
  using Task = TaskOf<Job>;
  using Floats = typename Scan<Job>::Floats;
  static constexpr int kBinBits = Job::kPolicy.sampling.bin_bits;

 public:
  // The task and the weigher are in shared memory, so what is seldom used takes no register.
  SEGSORT_DEVICE Worker(const Team& team, const Scan<Job>& scan, const Task& task, const Weigher& weigh,
                        Findings<Job>& findings)
      : team_(team), scan_(scan), task_(task), weigh_(weigh), findings_(findings), tally_(findings.tally) {}

  // It ends with a barrier.
  SEGSORT_DEVICE void run(int kind) const {
    if (Task::gathers(kind)) return gather();
    tally_.clear();
    int unit_bits = 0;
    if (kind == Task::kTallyMaxima) tally_maxima();
    if (kind == Task::kTallyByDepth) unit_bits = tally_by_depth();
    if (kind == Task::kTallyByWords) tally_by_words();
    tally_.sum(team_, unit_bits);
  }

 private:
  SEGSORT_DEVICE void tally_maxima() const {
    simt::trace(Path::kNucleusByMaxima);
    const auto depths = task_.depths;
    scan_.for_each_maximum([&](float logit) {
      if (const u32 bin = depths.bin_of(logit); bin < depths.kLast)
        tally_.add({bin}, {task_.weighs ? (weigh_(logit) & ~Task::kGroupBits) + 1 : 1});
    });
  }

  // A weight has a float's 24 digits. Without the zeros below those, most take one atomic sum rather than two.
  SEGSORT_DEVICE int tally_by_depth() const {
    simt::trace(Path::kNucleusByDepth);
    const auto depths = task_.depths;
    const Weigher weigh = weigh_;
    const float least = task_.span.least;
    const bool weighs = task_.weighs;
    const int unit_bits = weighs ? bit_width(u32(weigh(least) >> 25)) : 0;
    scan_.for_each_packet(least, [&](const Floats& logits, u32 /*position*/) {
      constexpr int kAtOnce = 4;
#pragma unroll
      for (int first = 0; first < Scan<Job>::kItems; first += kAtOnce) {
        u32 bins[kAtOnce];
        u64 amounts[kAtOnce];
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) {
          const float logit = logits[first + i];
          bins[i] = logit >= least ? depths.bin_of(logit) : tally_.no_bin();
          amounts[i] = weighs ? weigh(logit) >> unit_bits : 1;
        }
        tally_.add(bins, amounts);
      }
    });
    return unit_bits;
  }

  SEGSORT_DEVICE void tally_by_words() const {
    simt::trace(Path::kNucleusByWords);
    const Span span = task_.span;
    const Bins<u64> bins(span.places, kBinBits);
    scan_.for_each_packet(span.least, [&](const Floats& logits, u32 first) {
      scan_.for_each_that([&](float logit) { return span.may_hold(logit); }, logits, first,
                          [&](float logit, u32 position) {
                            if (const u64 word = word_of(logit, position); bins.hold(word))
                              tally_.add({bins.bin_of(word)}, {task_.weighs ? weigh_(logit) : 1});
                          });
    });
  }

  SEGSORT_DEVICE void gather() const {
    const List<Job> list(findings_.list);
    list.clear();
    const Span span = task_.span;
    const Span for_draw = task_.for_draw;
    const bool weighs = task_.weighs;
    Seen seen;
    bool has_room = true;
    const auto is_near = [&](float logit) { return span.may_hold(logit) | for_draw.may_hold(logit); };
    const auto look_closely = [&](float logit, u32 position) {
      const u64 word = word_of(logit, position);
      const u64 place = task_.kind == Task::kGatherByDepth ? task_.depths.bin_of(logit) : word;
      if (logit <= span.most && place < task_.span.places.low) {
        ++seen.count_before;
        if (weighs) seen.weight_before += weigh_(logit);
      }
      if (task_.span.holds(place)) {
        seen.words = {lesser(seen.words.low, word), greater(seen.words.high, word)};
      } else if (task_.for_draw.holds(place)) {
        ++seen.for_draw;
      } else {
        return;
      }
      list.append(word, has_room);
    };
    scan_.for_each_packet(span.least, [&](const Floats& logits, u32 position) {
#pragma unroll
      for (const float logit : logits.at) seen.count_before += logit > span.most ? 1 : 0;
      if (weighs) {
#pragma unroll
        for (const float logit : logits.at) seen.weight_before += logit > span.most ? weigh_(logit) : 0;
      }
      scan_.for_each_that(is_near, logits, position, look_closely);
    });
    seen = seen.of_warp();
    if (team_.lane == 0) findings_.seen_by_warps[team_.warp] = seen;
    Crew::sync();
    if (team_.warp + 1 == Crew::kWarps) {  // which has the least to sort
      seen =
          Crew::share_of_posts(findings_.seen_by_warps, Seen{}, [](Seen a, Seen b) { return joined(a, b); }).of_warp();
      if (team_.lane == 0) findings_.seen = seen;
    }
    list.complete(team_, weigh_);
  }

  const Team& team_;
  const Scan<Job>& scan_;
  const Task& task_;
  const Weigher& weigh_;
  Findings<Job>& findings_;
  const Tally<Job> tally_;
};

}  // namespace segsort::nucleus
