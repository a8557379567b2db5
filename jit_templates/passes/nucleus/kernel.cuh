// Top-p. A crew surveys a row, finds the last item that is kept and the one that is drawn, and may then write the row.
#pragma once

#include "io/faults.cuh"
#include "passes/nucleus/search.cuh"
#include "passes/nucleus/survey.cuh"
#include "passes/nucleus/trim.cuh"
#include "passes/nucleus/worker.cuh"

namespace segsort::nucleus {

template <class Job>
struct Kernel {
  using Crew = CrewOf<Job>;
  static constexpr int kThreads = Job::kPolicy.sampling.threads;
  static constexpr int kResidentThreads = Job::kPolicy.sampling.resident_threads;
  static constexpr int kLeader = Crew::kWarps - 1;

  struct Storage {
    Board<Job> board;
    Settings settings;
    Summary summaries[Crew::kWarps];
    Trim trim;
    Team::Storage<kThreads> team;
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& any_storage) {
    Storage& storage = *simt::shared(&any_storage);
    Batches::of_warp<kThreads>(kWarpSize).report(job);
    if (Crew::blocks() > 1) simt::trace(Path::kNucleusShared);
    Board<Job>& board = storage.board;
    if (simt::warp_index() != kLeader) Tally<Job>(board.tally).clear();
    if (simt::thread_index() == 0) board.seen[kLeader] = {};
#pragma unroll 1
    for (i64 index = Crew::index(); index < job.args().segments.count; index += Crew::count()) {
      Segment segment = read_segment(job, index);
      segment.index = index;
      const Logits<Job> logits(job, segment);
      if (simt::warp_index() == kLeader) {
        const Settings settings = settings_of(job, segment);
        if (lane_index() == 0) storage.settings = settings;
      }
      sync_block<kThreads>();
      const Summary summary = survey(logits, board.scan.maxima, storage.settings.scale, storage.settings.needs_total());
      Summary& own = storage.summaries[simt::warp_index()];
      if (lane_index() == 0) own = summary;
      Crew::sync();

      if (simt::warp_index() == kLeader) {
        lead(job, segment, storage);
      } else {
        Worker<Job>(Team::of_warps(0, kLeader, storage.team), logits, board).run();
      }
      if constexpr (Job::kTraits.top_p == TopP::kTrims)
        Trimmer<Job>::run(job, segment, board.scan.maxima, storage.trim);
      Crew::sync();
    }
  }

 private:
  static SEGSORT_DEVICE void lead(const Job& job, const Segment& segment, Storage& storage) {
    Board<Job>& board = storage.board;
    const float scale = storage.settings.scale;
    Row<Summary, Crew::kTurns> parts;
    Crew::visit_posts(storage.summaries, [&](int turn, const Summary& part) { parts[turn] = part; });
    const Summary row = joined(parts, scale);
    const Weigher weigher = Weigher::of_row(scale, segment.length, row.top);
    if (lane_index() == 0) board.weigher = weigher;
    simt::sync_warp();

    const bool is_summed = !Weigher::is_far(Weigher::octave_of(row.top, scale));
    Rule rule(storage.settings, board.weigher, row.top, {is_summed ? row.weight : 0, u64(segment.length)},
              Job::Source::kHasValues);
    const Team leader = Team::of_warps(kLeader, 1, storage.team);
    Search<Job>(leader, rule, int(segment.length), row.digits, board).run();
    if (lane_index() == 0) {
      board.kind = Kind::kFinish;
      if constexpr (Job::kTraits.top_p == TopP::kTrims) storage.trim = Trim::of(rule.outcome().kept, board.weigher);
    }
    Crew::meet_in_block(leader);
    if (Crew::rank() == 0 && lane_index() == 0) write(job, segment, rule.outcome(), board.weigher);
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
