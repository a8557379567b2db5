// The first step for a range, by a small team: choose its way, cut it into chunks, and make its scale from a sample.
#pragma once

#include "passes/long_sort/bracket.cuh"
#include "passes/long_sort/coarse_bucket.cuh"
#include "passes/long_sort/scales.cuh"

namespace segsort::long_sort {

template <class Job>
class Cut {
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;
  static constexpr int kCapacity = kPolicy.capacity();
  static constexpr int kBucketsPerCell = Job::Order::kHasRadixKeys ? 1 : 2;  // of which one is mostly empty
  using Sampler = long_sort::Sampler<kPolicy>;
  using Bucket = CoarseBucket<kPolicy>;

 public:
  struct Storage {
    typename Bucket::Storage bucket;
    typename Scale<Job>::Storage sample;
    Range range;
    u64 first_bucket;  // among the next round's ranges
    Sampler sampler;
  };

  SEGSORT_DEVICE Cut(const RoundView<Job>& round, const Team& team, Storage& storage, u32 index)
      : round_(round), team_(team), storage_(storage), index_(index), range_(storage.range) {}

  SEGSORT_DEVICE void run() const {
    simt::trace(round_.number == 0 ? Path::kLongSortFirstRound : Path::kLongSortLaterRound);
    const bool leads = team_.thread() == 0;
    if (leads) range_ = round_.range(index_);
    team_.sync();
    const bool has_strips = simt::uniform(int(range_.tiles)) > 0;
    const i64 weight = has_strips ? measure_strips() : range_.part.length;
    const bool is_wanted = leads && range_.part.length > 0 && round_.wants(range_.segment, range_.part);
    if (is_wanted) {
      choose_way(weight);
      take_tables();
    }
    if (!team_.any(is_wanted)) return;

    const Way way = Way(simt::uniform(int(range_.way)));
    has_strips ? walk_strips() : walk_items();
    if (way == Way::kFine) zero_totals();
    const Verdict verdict = way == Way::kJoined || way == Way::kInOrder ? Verdict{} : make_scale(way);
    if (way == Way::kCoarse || way == Way::kBracket) list_buckets(verdict);
    if (simt::thread_index() % team_.threads() > 0) return;
    range_.verdict = verdict;
    round_.range(index_) = range_;
    if (way == Way::kJoined) round_.next().add(range_.part, range_.segment, kSecondSpare, range_.stalls);
  }

 private:
  SEGSORT_DEVICE Bucket as_bucket() const {
    return {round_.previous().coarse_starts() + range_.strip_starts, range_.tiles, storage_.bucket};
  }

  // The first thread notes the bucket's part of the coarse range. Returns its weight.
  SEGSORT_DEVICE i64 measure_strips() const {
    const auto sizes = as_bucket().measure(team_);
    if (team_.thread() == 0) {
      i64 length = sizes.of[Bucket::kItems];
      const bool is_bracketed = Job::kTraits.may_bracket() && range_.buckets == 1;
      if constexpr (Job::kTraits.may_bracket()) {
        if (is_bracketed && !Bracket<Job>::confirm(round_, range_, sizes.of[Bucket::kLowerItems], length)) length = 0;
      }
      if (!is_bracketed && is_hopeless<Job>(range_, length)) range_.way = Way::kInOrder;
      range_.stalls = stalls_of(range_, length);
      range_.part = Job::Window::slice(range_.part, sizes.of[Bucket::kLowerItems], length);
      if (round_.takes_unsorted(range_, range_.part)) range_.way = Way::kInOrder;
    }
    return sizes.of[Bucket::kWeight];
  }

  // ---- The way, and the tables, by one thread ----

  static SEGSORT_DEVICE int buckets_for(i64 cells, int fewest, int most) {
    int buckets = int(round_up<i64>(clamp<i64>(cells * kBucketsPerCell, fewest, most * kBucketsPerCell), kWarpSize));
    if (kBucketsPerCell > 1) buckets = 1 << ceil_log2(buckets);
    return clamp(buckets, Scale<Job>::kFewestBuckets, Scale<Job>::kMostBuckets);
  }

  SEGSORT_DEVICE void choose_way(i64 weight) const {
    const i64 length = range_.part.length;
    if (range_.tiles == 0) {
      range_.way = kPolicy.is_coarse(length, round_.job.args().num_items) ? Way::kCoarse : Way::kFine;
      if constexpr (Job::kTraits.may_bracket()) {
        if (Bracket<Job>::suits(round_.job, range_)) range_.way = Way::kBracket;
      }
    } else if (range_.way == Way::kFine &&
               kPolicy.most_chunks_of(weight) > lesser<i64>(kPolicy.most_chunks, round_.tables().ring_tiles / 2)) {
      range_.way = Way::kJoined;
    }
    range_.step = kCapacity;
    range_.buckets = 1;
    if (range_.way == Way::kFine) {
      range_.buckets = buckets_for(length / kPolicy.items_per_bucket, kPolicy.fewest_buckets, kPolicy.most_buckets());
      // In a small dispatch there are blocks to spare, and a chunk with two pieces would hold up the end.
      const bool is_small =
          round_.job.args().num_items < i64{kPolicy.small_per_block} * kCapacity * simt::block_count();
      const int bucket = kBucketsPerCell * int(length) / int(range_.buckets);
      const int margin = is_small ? kPolicy.widest_margin() : lesser(bucket + bucket / 4, kPolicy.widest_margin());
      range_.step = round_up(ceil_div(int(weight), ceil_div(int(weight), kCapacity - margin)), kWarpSize);
    } else if (range_.way == Way::kCoarse) {
      range_.buckets = buckets_for(length / (kPolicy.tiles_per_coarse_bucket * kCapacity),
                                   kPolicy.fewest_coarse_buckets, kPolicy.most_coarse_buckets);
    }
    range_.chunks = u32(ceil_div<i64>(weight, range_.step));
  }

  SEGSORT_DEVICE void take_tables() const {
    Round& taken = round_.taken();
    const bool is_fine = range_.way == Way::kFine;
    const bool is_coarse = range_.way == Way::kCoarse || range_.way == Way::kBracket;
    const u64 starts = is_fine     ? range_.buckets + kRowPadding
                       : is_coarse ? u64{range_.buckets + 1} * row_of_tiles(range_.chunks)
                                   : 0;
    const u64 first_chunk = simt::atomic_add(is_fine ? &taken.fine_chunks : &taken.other_chunks, u64{range_.chunks});
    const u64 first_start = simt::atomic_add(is_fine ? &taken.totals : &taken.coarse_starts, starts);
    if (is_fine) simt::atomic_max(&taken.most_chunks, range_.chunks);
    if (is_coarse) storage_.first_bucket = simt::atomic_add(&round_.next().ranges(), u64{range_.buckets});
    range_.first_chunk = u32(first_chunk);
    range_.first_start = first_start;
    if (range_.stalls > 0) simt::trace(Path::kLongSortStalled);
    storage_.sampler = Sampler(range_.part.length, range_.stalls > 0 ? simt::clock() + range_.stalls : 0);
    storage_.sample.count = storage_.sampler.count();
    storage_.sample.place = range_.place;
    storage_.sample.begin = range_.part.begin;
  }

  // ---- The rest, by the team ----

  SEGSORT_DEVICE void zero_totals() const {
    u32* totals = simt::global(round_.tables().totals) + range_.first_start;
    for (int i = team_.thread(), end = int(range_.buckets) + kRowPadding; i < end; i += team_.threads()) totals[i] = 0;
  }

  SEGSORT_DEVICE Chunk& chunk_numbered(u32 index) const {
    const Tables& tables = round_.tables();
    return simt::global(range_.way == Way::kFine ? tables.fine_chunks
                                                 : tables.other_chunks)[range_.first_chunk + index];
  }

  // Tiles read all of a scale, and whole rows of tiles, so what is not used is zeroed: here, and in list_buckets().
  SEGSORT_DEVICE Verdict make_scale(Way way) const {
    if constexpr (Job::kTraits.may_bracket()) {
      if (way == Way::kBracket) {
        team_.sync();
        return Bracket<Job>::of(round_, index_).make(round_.job, team_, storage_.sample, range_, storage_.first_bucket);
      }
    }
    Scale<Job>& scale = scale_of(round_, index_);
    for (int i = team_.thread(); i < words_on_chip<Job>(); i += team_.threads()) reinterpret_cast<u32*>(&scale)[i] = 0;
    team_.sync();
    return scale.make(round_.job, team_, storage_.sample, simt::uniform(int(range_.buckets)));
  }

  SEGSORT_DEVICE void list_buckets(Verdict verdict) const {
    if (range_.way == Way::kCoarse) simt::trace(Path::kLongSortCoarse);
    const u64 row = row_of_tiles(range_.chunks);
    for (u32 bucket = team_.thread(); bucket <= range_.buckets; bucket += team_.threads()) {
      Row<u16, kTilesAtOnce>{}.store(round_.coarse_starts() + range_.first_start + (bucket + 1) * row - kTilesAtOnce);
      if (bucket == range_.buckets) break;
      round_.next().range(storage_.first_bucket + bucket) = {
          .part = range_.part,
          .segment = range_.segment,
          .place = kSpare,
          .stalls = range_.stalls,
          .tiles_begin = range_.part.begin,
          .strip_starts = range_.first_start + bucket * row,
          .tiles = range_.chunks,
          .way = verdict.has_equal_keys(bucket) ? Way::kInOrder : Way::kFine,
          .buckets = range_.buckets};
    }
  }

  // These two list the chunks, and find the samples: of a range in one piece, and of one in strips.

  SEGSORT_DEVICE void walk_items() const {
    const Sampler sampler = storage_.sampler;
    for (u32 i = team_.thread(); i < range_.chunks; i += team_.threads())
      chunk_numbered(i) = {i64{i} * range_.step, index_};
    for (int i = team_.thread(); i < sampler.count(); i += team_.threads())
      storage_.sample.indices[i] = range_.part.begin + sampler.position(i);
  }

  SEGSORT_DEVICE void walk_strips() const {
    const Sampler sampler = storage_.sampler;
    if (range_.way != Way::kFine)
      simt::trace(range_.way == Way::kJoined ? Path::kLongSortJoined : Path::kLongSortEqualKeys);
    const Bucket bucket = as_bucket();
    bucket.cut(team_, int(range_.step), range_.part.length, [&](u32 index, const auto& spot) {
      chunk_numbered(index) = {spot.offset, index_, spot.tile, spot.in_strip};
    });
#pragma unroll 1
    for (int i = team_.thread(); i < sampler.count() && range_.way == Way::kFine; i += team_.threads()) {
      const auto spot = bucket.find(sampler.position(i));
      storage_.sample.indices[i] = range_.tiles_begin + i64{spot.tile} * kCapacity + spot.in_tile;
    }
  }

  const RoundView<Job> round_;
  const Team team_;
  Storage& storage_;
  const u32 index_;
  Range& range_;
};

}  // namespace segsort::long_sort
