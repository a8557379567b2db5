// The scout's plans for what a fine chunk takes from the ring: the buckets that start in it. Mostly they make one
// piece. A bucket that is too long for a piece is copied, and each chunk copies its own places of that.
#pragma once

#include "passes/long_sort/handover.cuh"
#include "passes/long_sort/ring.cuh"
#include "warp/search.cuh"

namespace segsort::long_sort {

template <class Job>
class PiecePlanner {
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;
  static constexpr int kCapacity = kPolicy.capacity();

 public:
  // Of the chunk at hand.
  struct Storage {
    Range range;
    alignas(16) int starts[kPolicy.most_buckets() + 4];  // of its buckets
  };

  SEGSORT_DEVICE PiecePlanner(const RoundView<Job>& round, Handover<kPolicy>& handover, Storage& storage)
      : round_(round), handover_(handover), storage_(storage) {}

  SEGSORT_DEVICE bool has_work() const { return is_unread_ || begin_ < end_; }

  // It only starts to read the range, and waits for nothing.
  SEGSORT_DEVICE void take(u32 chunk, Range& range) {
    chunk_ = chunk;
    is_unread_ = true;
    global_range_ = &range;
    simt::sync_warp();
    fetch(&storage_.range, &range, sizeof(Range) - sizeof(range.tiles_written) - sizeof(range.items_read));
  }

  // A tile ends too soon to hide all the planning of a piece. So some is done before it starts, if that needs no wait.
  SEGSORT_DEVICE void read_ahead() {
    if (!is_unread_) return;
    const u64 written = simt::load_acquire(simt::global(&global_range_->tiles_written));
    wait_for_fetches();
    if (simt::ballot(written != range_.chunks) == 0) read_chunk(false);
  }

  SEGSORT_DEVICE void plan_next(Plan& plan, u32 ring_tiles) {
    if (is_unread_) read_chunk(true);
    if (begin_ == end_) return;
    plan.table = {.starts = simt::global(round_.tables().ring_starts),
                  .tile_stride = kPolicy.bucket_room(),
                  .first_tile = int(range_.first_chunk % ring_tiles),
                  .tiles = int(ring_tiles),
                  .strips = int(range_.chunks)};
    int end = end_of_unwanted(first_);
    if (end == begin_) {
      end = lesser(limit(), start_of(last_));
      is_too_long(first_) ? plan_copy(plan, first_, end) : plan_piece(plan, first_, last_);
    }
    plan.report = {&global_range_->items_read, u32(end - begin_)};
    if (!plan.exists) {
      simt::trace(Path::kLongSortUnwanted);
      if (lane_index() == 0) simt::atomic_add(simt::global(plan.report.counter), u64{plan.report.amount});
    }
    begin_at(end);
  }

 private:
  // Where few pieces are wanted, one chunk stands for several.
  SEGSORT_DEVICE void read_chunk(bool must_wait) {
    constexpr int kChunks = Job::Window::kMaySkip ? kPolicy.sparse_chunks : 1;
    is_unread_ = false;
    wait_for_fetches();
    const int index = int(chunk_ - range_.first_chunk);
    if (index % kChunks != 0) return;
    if (must_wait) handover_.await(global_range_->tiles_written, range_.chunks);
    fetch(storage_.starts, simt::global(round_.tables().totals) + range_.first_start, 4 * int(range_.buckets + 1));
    wait_for_fetches();
    end_ = edge_from((index + kChunks) * int(range_.step));
    begin_at(edge_from(index * int(range_.step)));
  }

  SEGSORT_DEVICE void begin_at(int place) {
    begin_ = place;
    if (begin_ == end_) return;
    first_ = bucket_at(begin_);
    last_ = is_too_long(first_) ? first_ + 1 : bucket_at(limit());
  }

  SEGSORT_DEVICE int limit() const { return lesser(end_, begin_ + kCapacity); }

  // Where the chunk that nominally begins at this place does.
  SEGSORT_DEVICE int edge_from(int place) const {
    if (place >= range_.part.length) return int(range_.part.length);
    const int bucket = bucket_at(place);
    return start_of(bucket) == place || is_too_long(bucket) ? place : start_of(bucket + 1);
  }

  // Of the buckets from this one on, within the chunk.
  SEGSORT_DEVICE int end_of_unwanted(int first) const {
    if constexpr (!Job::Window::kMaySkip) return begin_;
    const Bounds<i64> wanted = round_.wanted(range_.segment, slice(start_of(first), int(range_.part.length)));
    if (wanted.low > wanted.high) return end_;
    return clamp(start_of(bucket_at(start_of(first) + int(wanted.low))), begin_, end_);
  }

  // Of the buckets from `first` to before `last`.
  SEGSORT_DEVICE void plan_piece(Plan& plan, int first, int last) const {
    const Bounds<i64> wanted = round_.wanted(range_.segment, slice(begin_, start_of(last)));
    if (wanted.low > wanted.high) return;
    if constexpr (Job::Window::kMaySkip) last = bucket_at(begin_ + int(wanted.high)) + 1;
    const bool is_in_order = range_.verdict.equal_every > 0 && gathers_in_order(plan.table, first, last);
    const bool is_copy = is_in_order || round_.takes_unsorted(range_, slice(begin_, start_of(last)));
    if (!is_in_order) {
      plan.table.starts += first;
      plan.table.to_ends = last - first;
      plan.is_slow = range_.verdict.has_many_frequent != 0 && !Job::kPiecesAreWords;
    }
    describe(plan, is_copy ? Kind::kCopy : Kind::kPiece, start_of(last), kOutput);
  }

  // If only buckets of equal keys have items, to gather those one after another is to sort them.
  SEGSORT_DEVICE bool gathers_in_order(StripTable& table, int first, int last) const {
    const int every = range_.verdict.equal_every;
    const int first_equal = round_up(first, every);
    const int count = ceil_div(last - first_equal, every);
    u32 items = 0;
    for (int bucket = first_equal + lane_index() * every; bucket < last; bucket += kWarpSize * every)
      items += range_.verdict.has_equal_keys(bucket) ? start_of(bucket + 1) - start_of(bucket) : 0;
    if (int(simt::warp_sum(items)) < start_of(last) - begin_ || count * table.strips > kPolicy.most_strips)
      return false;
    simt::trace(Path::kLongSortOnlyGathered);
    table.starts += first_equal;
    table.to_ends = 1;
    table.repeats = count;
    table.repeat_stride = every;
    return true;
  }

  SEGSORT_DEVICE void plan_copy(Plan& plan, int bucket, int end) const {
    const Part whole = slice(start_of(bucket), start_of(bucket + 1));
    const bool is_in_order = range_.verdict.has_equal_keys(bucket) || is_hopeless<Job>(range_, whole.length) ||
                             round_.takes_unsorted(range_, whole);
    if (!round_.wants(range_.segment, is_in_order ? slice(begin_, end) : whole)) return;
    simt::trace(is_in_order ? Path::kLongSortEqualKeys : Path::kLongSortBucketTooLong);
    if (!is_in_order && begin_ == start_of(bucket) && lane_index() == 0)
      round_.next().add(whole, range_.segment, kSecondSpare, stalls_of(range_, whole.length));
    plan.table.starts += bucket;
    plan.table.to_ends = 1;
    plan.table.skipped = begin_ - start_of(bucket);
    describe(plan, Kind::kCopy, end, is_in_order ? kOutput : kSecondSpare);
  }

  SEGSORT_DEVICE void describe(Plan& plan, Kind kind, int end, Place to) const {
    Work work{.kind = kind, .has_strips = true, .from = kRing, .length = end - begin_};
    work.send(slice(begin_, end), to);
    handover_.describe(plan, work);
  }

  SEGSORT_DEVICE Part slice(int begin, int end) const { return Job::Window::slice(range_.part, begin, end - begin); }
  SEGSORT_DEVICE int start_of(int bucket) const { return storage_.starts[bucket]; }
  SEGSORT_DEVICE bool is_too_long(int bucket) const { return start_of(bucket + 1) - start_of(bucket) > kCapacity; }

  // For the end of the range, one past the last.
  SEGSORT_DEVICE int bucket_at(int place) const {
    return warp_first_true(lane_index(), 0, int(range_.buckets),
                           [&](int bucket) { return start_of(bucket + 1) > place; });
  }

  static SEGSORT_DEVICE void fetch(void* target, const void* source, int bytes) {
    for (int i = lane_index(); 16 * i < bytes; i += kWarpSize)
      simt::copy_async_if(true, static_cast<u128*>(target) + i, static_cast<const u128*>(source) + i);
  }

  static SEGSORT_DEVICE void wait_for_fetches() {
    simt::wait_for_copies();
    simt::sync_warp();
  }

  const RoundView<Job> round_;
  Handover<kPolicy>& handover_;
  Storage& storage_;
  const Range& range_ = storage_.range;
  Range* global_range_ = nullptr;  // for its counters
  u32 chunk_ = 0;
  bool is_unread_ = false;

  // The places of the range that are left to plan.
  int begin_ = 0;
  int end_ = 0;

  // The buckets of the next task, from the first to before the last.
  int first_ = 0;
  int last_ = 0;
};

}  // namespace segsort::long_sort
