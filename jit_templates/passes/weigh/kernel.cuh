// Top-p's one read of all logits, by the whole device. Like top-k's survey it keeps each group's best key. Where p
// needs the row's weight it sums that too, to within one for each item.
#pragma once

#include "io/faults.cuh"
#include "sampling/logits.cuh"

namespace segsort::weigh {

using namespace sampling;

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.sampling.streaming_threads;
  static constexpr int kResidentThreads = Job::kPolicy.sampling.resident_threads;

  // Not used, as in the survey.
  struct Storage {
    char unused[Job::kPolicy.sampling.streaming_bytes()];
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    Batches::of_warp<kThreads>(kWarpSize).report(job);
    for_each_task<kThreads>(job, [&](i64 index, u32 task, i64 number) {
      const Summary summary = summary_of(job, read_segment(job, index), task);
      if (lane_index() == 0) simt::global(job.params.sampling.summaries)[number] = summary;
    });
  }

 private:
  using Keys = typename Logits<Job>::Keys;

  // A lane's sum is in the octave of the greatest logit that it has met.
  static SEGSORT_DEVICE Summary summary_of(const Job& job, const Segment& segment, u32 task) {
    if (segment.length == 0) return {0, minus_infinity()};
    const Logits<Job> logits(job, segment);
    const Settings settings = settings_of(job, segment);
    const float scale = settings.scale;
    const float inverse = 1 / scale;
    const int bits = Weigher::bits_for(segment.length);
    Summary own{0, minus_infinity()};
    const auto raised_to = [&](float top) {
      own = joined(own, {0, top}, scale);
      return Weigher(scale, inverse, bits, Weigher::octave_of(own.top, scale));
    };

    const Stretch stretch = logits.stretch_of(task, job.params.sampling.tasks_per_segment);
    MinimaFinder(logits.keys, stretch, logits.maximum_of(int(stretch.first >> stretch.group_bits)))
        .run(Team::of_warp(), [&](const auto& packets, typename Keys::Quick best, int new_rows) {
          const Weigher weigher = raised_to(logits.of(best.least_key()));
          if (!settings.needs_total()) return;
#pragma unroll
          for (int row = 0; row < Keys::kInFlight; ++row) {
            u64 sum = 0;
#pragma unroll
            for (int i = 0; i < Keys::kItems; ++i) sum += weigher(logits.in(packets[row], i));
            own.weight += row < new_rows ? sum : 0;
          }
        });
    if (task == 0) {
      const float loose = logits.loose(lane_index());
      const Weigher weigher = raised_to(loose);
      own.weight += weigher(loose);
    }
    return joined(own, scale);
  }
};

}  // namespace segsort::weigh
