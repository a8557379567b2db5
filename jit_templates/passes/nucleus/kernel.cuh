// Top-p. A crew surveys a row, finds the last item that is kept and the one that is drawn, and may then write the row.
#pragma once

#include "io/faults.cuh"
#include "passes/nucleus/search.cuh"
#include "passes/nucleus/survey.cuh"
#include "passes/nucleus/trim.cuh"

namespace segsort::nucleus {

template <class Job>
struct Kernel {
  using Crew = CrewOf<Job>;
  static constexpr int kThreads = Job::kPolicy.sampling.threads;
  static constexpr int kResidentThreads = Job::kPolicy.sampling.resident_threads;

  struct Storage {
    Findings<Job> findings;
    Search<Job> search;
    Settings settings;
    Summary summaries[Crew::kWarps];
    typename Scan<Job>::Storage scan;
    Team::Storage<kThreads> team;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    Batches::of_warp<kThreads>(kWarpSize).report(job);
    if (Crew::blocks() > 1) simt::trace(Path::kNucleusShared);
    const Team team = Team::of_block(&storage.team);
#pragma unroll 1
    for (i64 index = Crew::index(); index < job.args().segments.count; index += Crew::count()) {
      Segment segment = read_segment(job, index);
      segment.index = index;
      const Logits<Job> logits(job, segment);
      const Settings settings = settings_of(job, segment);
      if (team.thread() == 0) storage.settings = settings;
      const Summary summary = survey(logits, settings.scale, settings.needs_total());
      if (team.lane == 0) storage.summaries[team.warp] = summary;
      Crew::sync();
      search(team, logits, storage);
      Crew::sync();

      const Rule& rule = storage.search.rule;
      if (Crew::thread() == 0) write(job, segment, rule.outcome(), rule.weigher());
      if constexpr (Job::kTraits.top_p == TopP::kTrims)
        Trimmer<Job>::run(job, segment, Trim::of(rule.outcome().kept, rule.weigher()));
    }
  }

 private:
  static SEGSORT_DEVICE void search(const Team& team, const Logits<Job>& logits, Storage& storage) {
    if (team.warp == 0) {
      const Rule rule = rule_for(logits.keys.length(), storage);
      if (team.lane == 0) storage.search = {rule, int(logits.keys.length())};
    }
    const Scan<Job> scan(logits, storage.scan);
#pragma unroll 1
    while (true) {
      if (simt::thread_index() == 0) storage.search.advance(storage.findings);
      team.sync();
      const int kind = simt::surely_uniform(storage.search.task.kind);
      if (kind == TaskOf<Job>::kFinish) return;
      Worker<Job>(team, scan, storage.search.task, storage.search.rule.weigher(), storage.findings).run(kind);
    }
  }

  static SEGSORT_DEVICE Rule rule_for(i64 length, Storage& storage) {
    const float scale = storage.settings.scale;
    const auto join = [&](Summary a, Summary b) { return joined(a, b, scale); };
    const Summary row = joined(Crew::share_of_posts(storage.summaries, Summary::of_none(), join), scale);
    const bool is_summed = !Weigher::is_far(Weigher::octave_of(row.top, scale));
    return {storage.settings,
            Weigher::of_row(scale, length, row.top),
            row.top,
            {is_summed ? row.weight : 0, u64(length)},
            Job::Source::kHasValues};
  }

  static SEGSORT_DEVICE void write(const Job& job, const Segment& segment, const Outcome& outcome,
                                   const Weigher& weigh) {
    const SamplingArguments& given = job.sampling();
    if (given.counts != nullptr) given.counts[segment.index] = i32(outcome.kept.count);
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
