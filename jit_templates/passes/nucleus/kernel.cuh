// A block for each row follows the rule of top-p: it finds the last item that is kept, and the one that is drawn.
#pragma once

#include "passes/nucleus/finder.cuh"

namespace segsort::nucleus {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.sampling.threads;
  static constexpr int kResidentThreads = kThreads * Job::kPolicy.sampling.resident_finders;

  struct Storage {
    typename Finder<Job>::Storage finder;
    Team::Storage<kThreads> team;
    Summary summaries[kThreads / kWarpSize];
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Team team = Team::of_block(&storage.team);
#pragma unroll 1
    for (i64 index = simt::block_index(); index < job.args().segments.count; index += simt::block_count()) {
      Segment segment = read_segment(job, index);
      segment.index = index;
      const Settings settings = settings_of(job, segment);
      const Summary row = summary_of_row(job, team, storage, index, settings.scale);
      const Weigher weigh = Weigher::of_row(settings.scale, segment.length, row.top);
      Outcome outcome{};
      if (simt::uniform(has_items(row.top) ? 1 : 0) != 0) {
        const Logits<Job> logits(job, segment);
        Finder<Job> finder(team, storage.finder, logits, weigh, {row.top, settings.temperature});
        const bool is_summed = !Weigher::is_far(Weigher::octave_of(row.top, settings.scale));
        const Total total{is_summed ? row.weight : 0, u64(segment.length)};
        outcome = Rule(settings, weigh, row.top, total, Job::Source::kHasValues).follow([&](Goal goal) {
          return finder.find(goal);
        });
      }
      if (team.thread() == 0) write(job, segment, outcome, weigh);
      team.sync();
    }
  }

 private:
  static SEGSORT_DEVICE Summary summary_of_row(const Job& job, const Team& team, Storage& storage, i64 index,
                                               float scale) {
    const Tables& tables = job.params.sampling;
    const auto of_warp = [&](const Summary* parts, int own, int count) {
      return joined(own < count ? parts[own] : Summary{0, minus_infinity()}, scale);
    };
    const Summary own = of_warp(simt::global(tables.summaries + index * tables.tasks_per_segment), team.thread(),
                                int(tables.tasks_per_segment));
    if (team.lane == 0) storage.summaries[team.warp] = own;
    team.sync();
    return of_warp(storage.summaries, team.lane, team.warps);
  }

  static SEGSORT_DEVICE void write(const Job& job, const Segment& segment, const Outcome& outcome,
                                   const Weigher& weigh) {
    static_assert(sizeof(Trim) == kTrimBytes);
    const SamplingArguments& given = job.sampling();
    if (given.counts != nullptr) given.counts[segment.index] = i32(outcome.kept.count);
    if constexpr (Job::kTraits.top_p == TopP::kTrims)
      static_cast<Trim*>(job.params.sampling.trims)[segment.index] = Trim::of(outcome.kept, weigh);
    if constexpr (Job::Source::kHasValues) {
      using Token = Unsigned<sizeof(typename Job::Value)>;
      static_cast<Token*>(job.args().values[kOutput])[segment.index] =
          segment.length > 0
              ? Token(Job::Source::Values::Counting::of_first(job.args().rows, segment.begin) + u32(outcome.drawn))
              : ~Token{0};
      if (given.log_probabilities != nullptr) given.log_probabilities[segment.index] = log_probability(outcome, weigh);
    }
  }
};

}  // namespace segsort::nucleus
