// The third step: if the threshold let enough keys pass and not too many, copy those, and the nulls that are kept, to
// the spare copy, and list them as further work. Otherwise narrow the search for the next round.
#pragma once

#include "io/validity.cuh"
#include "order/nulls.cuh"
#include "passes/filter/compact.cuh"
#include "passes/filter/sieve.cuh"
#include "passes/pieces/intake.cuh"

namespace segsort::filter {

// How many items of each Mark a segment takes, the first ones, and where they go.
template <class Nulls>
struct Quota {
  i64 taken[kMarks];
  i64 wanted;  // of the keys
  i64 keys_begin;
  i64 nulls_begin;

  SEGSORT_DEVICE Quota(const Sense& sense, const Part& segment, const Sums<i64>* counts, i64 spare_begin) {
    const i64 nulls = counts[kNull].total;
    taken[kNull] = clamp<i64>(segment.kept - first_null<Nulls>(sense, segment.length - nulls), 0, nulls);
    wanted = segment.kept - taken[kNull];
    taken[kBelow] = wanted > 0 ? counts[kBelow].total : 0;
    taken[kEqual] = clamp<i64>(wanted - taken[kBelow], 0, counts[kEqual].total);
    keys_begin = spare_begin + first_key<Nulls>(sense, taken[kNull]);
    nulls_begin = spare_begin + first_null<Nulls>(sense, candidates());
  }

  SEGSORT_DEVICE i64 candidates() const { return taken[kBelow] + taken[kEqual]; }
  SEGSORT_DEVICE i64 begin(int mark) const {
    return mark == kNull ? nulls_begin : keys_begin + (mark == kEqual ? taken[kBelow] : 0);
  }
};

template <class Job>
class Collect {
  using Nulls = typename Job::Order::Nulls;
  static constexpr int kThreads = Job::kPolicy.filter.threads;

 public:
  struct Storage {
    Cursor cursors[kMarks];
    Sums<i64> counts[kMarks];  // of the chunks before this one, and of the segment
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Storage& storage, u64 number) {
    const ChunkOf<Job> chunk = chunk_numbered(job, number);
    SieveOf<Job>& sieve = chunk.array;
    if (!sieve.in_round) return;
    if (team.warp < 2 && team.lane < kMarks) {
      Sums<i64>& counts = storage.counts[team.lane];
      (team.warp == 0 ? counts.before : counts.total) =
          i64(count_tree(job, sieve.chunks, team.lane).before(team.warp == 0 ? chunk.index : sieve.chunks.count));
    }
    const Part segment = sieve.part;
    team.sync();

    const Quota<Nulls> quota(job.args().sense, segment, storage.counts, sieve.spare_begin);
    const bool too_few = quota.candidates() < quota.wanted;
    const bool too_many = quota.candidates() + quota.taken[kNull] > room_for<Job>(segment);
    const bool leads = chunk.index == 0 && team.thread() == 0;
    if (too_few || too_many) {
      simt::trace(too_few ? Path::kFilterTooFew : Path::kFilterTooMany);
      if (leads && too_few) sieve.low = sieve.threshold + 1;
      if (leads && too_many) sieve.high = sieve.threshold - 1;
      return;
    }

    if (leads) sieve.settled = true;
    if (chunk.index == 0 && team.warp == kThreads / kWarpSize - 1) list(job, team.lane, segment, quota);
    if constexpr (Nulls::kExist) {
      job.sink(kOutput).validity().write(
          NullSummary<i64>{sieve.segment, segment.target, segment.kept, segment.length, storage.counts[kNull].total},
          chunk.index * kThreads + team.thread(), sieve.chunks.count * kThreads);
    }
#pragma unroll
    for (int mark = 0; mark < kMarks; ++mark) {
      const i64 before = storage.counts[mark].before;
      if (team.thread() == 0) storage.cursors[mark] = {quota.begin(mark) + before, quota.taken[mark] - before};
    }
    constexpr int kTileItems = Compact<Job>::kTileItems;
    const MarkRow* marks = marks_of(job, chunk);
    for (i64 begin = chunk.begin(), end = chunk.end(); begin < end; begin += kTileItems, marks += kThreads) {
      Compact<Job>::run(job, team, storage.cursors, marks, {segment.begin + begin, begin},
                        int(lesser<i64>(end - begin, kTileItems)));
    }
  }

 private:
  // For one warp. The nulls are in order already, and only need copying to the output.
  static SEGSORT_DEVICE void list(const Job& job, int lane, const Part& segment, const Quota<Nulls>& quota) {
    using Piece = pieces::Piece<Job>;
    const pieces::Lists lists(job);
    const Sense& sense = job.args().sense;
    const i64 nulls = quota.taken[kNull];
    const Part keys{quota.keys_begin, quota.candidates(), segment.target + first_key<Nulls>(sense, nulls),
                    quota.wanted};
    Piece piece{};
    const bool is_long = keys.length > Job::kPolicy.pieces.longest();
    Job::LongSegments::Next::add(job, lane, keys, kSpare, is_long && lane == 0);
    if (!is_long && lane == 0) piece = Piece::part(keys, kSpare, kOutput);
    if (Nulls::kExist && lane == 1)
      piece = lists.add_full_copies({quota.nulls_begin, nulls, segment.target + first_null<Nulls>(sense, keys.kept)},
                                    kSpare);
    lists.add(lane, piece);
    if (lane == 0) simt::atomic_add(&job.params.filter.counters->settled, u64{1});
  }
};

}  // namespace segsort::filter
