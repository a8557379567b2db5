// Where only a few neighbouring ranks are wanted, two keys from the sample bracket them. One read of the range counts
// the keys below the bracket, and passes on those inside it, as a coarse round with one bucket would.
#pragma once

#include "passes/long_sort/scales.cuh"
#include "passes/long_sort/task.cuh"

namespace segsort::long_sort {

template <class Job>
class Bracket {
  using Encoding = typename Job::Order::Encoding;
  using RadixKey = typename Encoding::RadixKey;
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;
  static constexpr int kItems = kPolicy.tile.items_per_thread;

 public:
  // It takes the place of the range's scale.
  static SEGSORT_DEVICE Bracket& of(const RoundView<Job>& round, u32 range) {
    return reinterpret_cast<Bracket&>(scale_of(round, range));
  }

  static SEGSORT_DEVICE bool suits(const Job& job, const Range& range) {
    const Bounds<i64> wanted = wanted_in(job, range);
    return range.stalls == 0 && kPolicy.may_bracket(range.part.length, job.args().num_items) &&
           wanted.low <= wanted.high && (wanted.high - wanted.low) * kPolicy.bracketed_one_in < range.part.length;
  }

  // For a team, after a barrier. `inside` is the next round's range for the keys inside.
  SEGSORT_DEVICE Verdict make(const Job& job, const Team& team, Sample<Job>& storage, const Range& range, u64 inside) {
    simt::trace(Path::kLongSortBracket);
    const SampledKeys<Job> sample(job, team, storage);
    auto* sorted = reinterpret_cast<RadixKey*>(storage.room);
    sample.sort_into(sorted);
    const auto among_samples = [&](i64 rank, float side) {
      const float share = simt::divide_roughly(float(rank), float(range.part.length));
      const float deviation = simt::square_root_roughly(simt::absolute(float(sample.count) * share * (1 - share)));
      return int(float(sample.count) * share +
                 side * (kPolicy.bracket_deviations * deviation + kPolicy.bracket_margin));
    };
    const Bounds<i64> wanted = wanted_in(job, range);
    const int first = among_samples(wanted.low, -1);
    const int last = among_samples(wanted.high, 1);
    const Bounds<RadixKey> keys{first > 0 ? sorted[first] : 0,
                                last < sample.count ? sorted[last] : Encoding::kGreatest};
    if (team.thread() == 0) {
      keys_ = keys;
      inside_ = inside;
    }
    return {.equal_every = keys.low == keys.high};
  }

  // The task of a tile. Its keys go where they would be if it were in order.
  SEGSORT_DEVICE void pass_on(const RoundView<Job>& round, const Team& team, const Task<kPolicy>& task) const {
    const Job& job = round.job;
    const Span<kItems> span = task.span();
    const auto source = job.source_around(Place(simt::uniform(int(task.from))), span.begin);
    const auto cells = job.order().load(team, Streamed<Span<kItems>, Reuse::kLikely>{span}, source.keys());
    const Bounds<RadixKey> keys = keys_;
    u32 inside = 0;  // a bit for each slot of the stripe
    u32 below = 0;
    RadixKey greatest = 0;
    for_each_slot<kItems>(team, [&](Slot slot) {
      const RadixKey key = job.order().encoding().encode(job.order().scalar_of(cells[slot.item], holds(span, slot)));
      simt::add_if(key < keys.low && holds(span, slot), below, 1U);
      simt::add_if(key - keys.low <= keys.high - keys.low && holds(span, slot), inside, 1U << slot.item);
      if (Job::Window::kPropagatesNans && holds(span, slot)) greatest = greater(greatest, key);
    });
    if (Job::Window::kPropagatesNans && greatest == Encoding::kGreatest)
      simt::store_relaxed(&round.next().range(inside_).items_read, kSawNan);

    const Sums<u32> sums = team.sums(below << 16 | simt::popcount(inside));
    const u32 start = sums.total >> 16;
    if (team.thread() == 0) {
      simt::global(task.starts.own)[0] = u16(start);
      simt::global(task.starts.own)[task.starts.stride] = u16(start + u16(sums.total));
    }
    const auto sink = job.sink(kSpare);
    const Mover to_keys(source.keys(), simt::global(sink.keys() + span.begin));
    u32 place = start + u16(broadcast(sums.before, 0));
    for_each_slot<kItems>(team, [&](Slot slot) {
      const bool is_inside = simt::has_bit(inside, slot.item);
      const u32 lanes = simt::ballot(is_inside);
      const u32 own = place + count_before(lanes, team.lane);
      to_keys.put(is_inside, own, cells[slot.item]);
      if constexpr (Job::Source::kHasValues)
        Mover(source.values(), sink.values()).move(span, {{is_inside, slot, span.begin + own}});
      place += simt::popcount(lanes);
    });
  }

  // For one thread, with the range of the keys inside, which still has the part of the whole. Returns whether they
  // have all that is wanted. If not, the whole is a range again.
  static SEGSORT_DEVICE bool confirm(const RoundView<Job>& round, Range& range, i64 below, i64 inside) {
    const Job& job = round.job;
    const Bounds<i64> wanted = wanted_in(job, range);
    if (wanted.low < below || wanted.high >= below + inside || range.items_read == kSawNan) {
      simt::trace(Path::kLongSortBracketMissed);
      round.next().add(range.part, range.segment, round.number == 1 ? kInput : kSecondSpare, 1);
      return false;
    }
    // The last key is only looked at for being a NaN, so any number serves.
    const i64 last = range.part.begin + range.part.length - 1;
    if (Job::Window::kPropagatesNans && last + 1 == range.segment.begin + range.segment.count)
      Mover(job.source(kSpare).keys(), job.sink(kOutput).keys()).put(true, last, 0);
    return true;
  }

 private:
  static constexpr u64 kSawNan = 1;

  static SEGSORT_DEVICE Bounds<i64> wanted_in(const Job& job, const Range& range) {
    return job.window().wanted(range.part.begin - range.segment.begin, range.part.length, range.segment.count,
                               job.window().count());
  }

  Bounds<RadixKey> keys_;
  u64 inside_;
};

}  // namespace segsort::long_sort
