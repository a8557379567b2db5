// A block finds where a row's order reaches a goal, and lists the items around it, among which later goals mostly lie.
//
// If the groups' maxima alone reach the goal, it lies among the items above those, which are few in a row with a peak.
// Else a tally of the items tells which bin it is in. A bin with too many items is the range of another tally.
#pragma once

#include "block/cut.cuh"
#include "passes/nucleus/list.cuh"
#include "passes/nucleus/scan.cuh"
#include "passes/nucleus/tally.cuh"

namespace segsort::nucleus {

template <class Job>
class Finder {
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  using Listed = List<kPolicy, Job::kPolicy.merge_sort>;

  // What a gather has seen.
  struct Seen {
    u64 weight_before = 0;
    u32 count_before = 0;
    Bounds<u64> words{~u64{0}, 0};
  };

 public:
  struct Storage {
    typename Scan<Job>::Storage scan;
    typename Tally<kPolicy>::Storage tally;
    typename Listed::Storage list;
  };

  SEGSORT_DEVICE Finder(const Team& team, Storage& storage, const Logits<Job>& logits, const Weigher& weigh,
                        const DepthBins<kPolicy.bin_bits>& depths)
      : team_(team),
        scan_(logits, storage.scan),
        tally_(team, storage.tally),
        list_(team, storage.list),
        weigh_(weigh),
        depths_(depths) {}

  SEGSORT_DEVICE Mark find(Goal goal) {
    if (simt::uniform(list_.has(goal) ? 1 : 0) == 0) list_around(goal);
    Mark mark = list_.find(goal);
    if (goal.by == Goal::kWord) mark.word = goal.target;
    return mark;
  }

 private:
  enum Round { kOfMaxima, kByDepth, kByWords };

  // Each round by words takes so many bits off the range. Only faulty segments could change the row meanwhile.
  static constexpr int kMostRounds = kByWords + ceil_div(64, kPolicy.bin_bits) + 1;

  // A goal by word needs only the sums before an empty list.
  SEGSORT_DEVICE void list_around(Goal goal) {
    const bool by_weight = goal.by == Goal::kWeight;
    const bool is_tallied = by_weight && goal.target <= tallied_weight_;
    Bounds<u64> range = is_tallied ? Bounds<u64>{0, tallied_end_} : Bounds<u64>{0, last_word_of(-kGreatestFloat)};
    u64 before = 0;  // in the goal's own measure
#pragma unroll 1
    for (int round = simt::uniform(is_tallied ? kByDepth : kOfMaxima); round < kMostRounds; ++round) {
      if (goal.by == Goal::kWord) {
        range = {goal.target + 1, goal.target};
      } else {
        const Bins<u64> by_words(range, kPolicy.bin_bits);
        if (round != kByDepth || !is_tallied) tally(round, by_weight, range, by_words);
        if (round == kOfMaxima && simt::uniform(tally_.total() < goal.target ? 1 : 0) != 0) continue;
        const u32 bin = tally_.bin_of(goal.target - before);
        range = round == kOfMaxima  ? Bounds<u64>{0, last_word_of(depths_.floor_of(bin))}
                : round == kByDepth ? depths_.bounds_of(bin, {word_of(-minus_infinity(), 0), range.high})
                                    : by_words.bounds_of(bin);
        if (round != kOfMaxima) before += tally_.before(bin);
      }
      const Seen seen = gather(range, !by_weight);
      if (list_.complete(weigh_, seen.count_before, by_weight ? before : seen.weight_before)) return;
      range = team_.combine(seen.words);
    }
  }

  SEGSORT_DEVICE void tally(int round, bool by_weight, Bounds<u64> range, const Bins<u64>& by_words) {
    simt::trace(round == kOfMaxima  ? Path::kNucleusByMaxima
                : round == kByDepth ? Path::kNucleusByDepth
                                    : Path::kNucleusByWords);
    tally_.make([&](auto add) {
      const auto amount_of = [&](float logit) { return by_weight ? weigh_(logit) : 1; };
      if (round == kOfMaxima) {
        return scan_.for_each_maximum([&](float logit) {
          if (has_items(logit)) add(depths_.bin_of(logit), amount_of(logit));
        });
      }
      scan_.for_each_item(logit_in(range.high), [&](float logit, u32 position) {
        const u64 word = word_of(logit, position);
        if (by_words.hold(word))
          add(round == kByDepth ? depths_.bin_of(logit) : by_words.bin_of(word), amount_of(logit));
      });
    });
    tallied_weight_ = round == kByDepth && by_weight ? tally_.total() : 0;
    tallied_end_ = range.high;
  }

  // Lists the items of the range, and sums those before it. Its words are this thread's. It ends with a barrier.
  SEGSORT_DEVICE Seen gather(Bounds<u64> range, bool weighs) {
    list_.clear();
    Seen seen;
    bool has_room = true;
    scan_.for_each_item(logit_in(range.high), [&](float logit, u32 position) {
      const u64 word = word_of(logit, position);
      seen.count_before += word < range.low ? 1 : 0;
      if (weighs && word < range.low) seen.weight_before += weigh_(logit);
      if (word < range.low || word > range.high) return;
      seen.words = {lesser(seen.words.low, word), greater(seen.words.high, word)};
      list_.append(word, has_room);
    });
    if (simt::uniform(range.low > 0 ? 1 : 0) != 0) {
      seen.count_before = team_.sums(seen.count_before).total;
      team_.sync();
      seen.weight_before = team_.sums(seen.weight_before).total;
    }
    team_.sync();
    return seen;
  }

  const Team& team_;
  const Scan<Job> scan_;
  const Tally<kPolicy> tally_;
  Listed list_;
  const Weigher& weigh_;
  const DepthBins<kPolicy.bin_bits> depths_;

  // A tally of weights by depth serves later goals too, up to its total and its last word.
  u64 tallied_weight_ = 0;
  u64 tallied_end_ = 0;
};

}  // namespace segsort::nucleus
