// Which items of a row are kept, and which is drawn. Each step of the rule asks for one place in the row's order.
#pragma once

#include "sampling/settings.h"

namespace segsort::sampling {

// The first item at which the count or the weight of the items so far reaches the target, or else the last that adds
// to it. By word, it is the end of the items up to the target. Logits of -inf are no items.
struct Goal {
  enum By { kNothing, kCount, kWeight, kWord } by = kNothing;
  u64 target = 0;
  u64 beyond = 0;  // about the least that the later items weigh, for a goal by weight
  bool is_draw = false;
};

// A place in the order, with the sums through it.
struct Mark {
  u64 word = ~u64{0};
  u64 weight = 0;
  u32 count = 0;
};

// The weight of a row is at most `most`, and less by up to `doubt`.
struct Total {
  u64 most;
  u64 doubt;
};

struct Outcome {
  Mark kept;
  u64 drawn;  // its word
};

// The least weight that is above a fraction of 2^32 of another, or with `or_equal` reaches it.
SEGSORT_DEVICE u64 share_of(u64 weight, u32 fraction, bool or_equal) {
  const u64 low = u64{u32(weight)} * fraction;
  const u64 below = (weight >> 32) * fraction + (low >> 32);
  return or_equal && u32(low) == 0 && below > 0 ? below : below + 1;
}

// Whether a row with this greatest logit has anything to keep. It is a NaN if any is.
SEGSORT_DEVICE bool has_items(float top) { return top >= -kGreatestFloat; }

class Rule {
 public:
  // With a total of 0, that is found if it is needed. The settings and the weigher must outlive it.
  SEGSORT_DEVICE Rule(const Settings& settings, const Weigher& weigh, float top, Total total, bool draws)
      : settings_(settings),
        weigh_(weigh),
        top_(top),
        total_(total),
        draws_(draws),
        step_(has_items(top) ? kByK : kDone) {}

  // Goes on from where it stopped, and returns nothing once all is found. finder.find(goal, mark) gives a goal's place,
  // or returns false. The rule then stops, and returns that goal. Its choices pass through finder.agree(), which tells
  // a compiler that the lanes of a warp make them alike.
  SEGSORT_DEVICE Goal follow(auto& finder) {
    const Goal all{Goal::kWord, last_word_of(-kGreatestFloat)};
    Mark& kept = outcome_.kept;
    Mark mark;
    Goal goal;
    const auto takes = [&](Step step, bool is_needed) { return finder.agree(step_ <= step && is_needed); };
    const auto misses = [&](Step step, Goal wanted) {
      step_ = step;
      goal = wanted;
      return !finder.find(wanted, mark);
    };
    const auto by_weight = [](u64 target, u64 whole, bool is_draw) {
      return Goal{Goal::kWeight, target, whole - lesser(target, whole), is_draw};
    };

    if (takes(kByK, settings_.k > 0)) {
      if (misses(kByK, {Goal::kCount, settings_.k})) return goal;
      kept = mark;
    }
    if (takes(kForTotal, total_.most == 0 && settings_.needs_total())) {
      if (misses(kForTotal, all)) return goal;
      total_ = {mark.weight, 0};
    }
    const Total base = settings_.needs_total() ? total_ : Total{kept.weight, 0};
    const u64 least_target = share_of(base.most - lesser(base.most, base.doubt), settings_.p, true);
    if (takes(kByP, settings_.has_p && (kept.count == 0 || kept.weight >= least_target))) {
      if (misses(kByP, by_weight(share_of(base.most, settings_.p, true), base.most, false))) return goal;
      // A lesser total might have given an earlier item.
      if (finder.agree(base.doubt > 0 && mark.weight - weigh_(logit_in(mark.word)) >= least_target)) {
        total_.most = 0;
        step_ = kForTotal;
        return all;
      }
      if (mark.word < kept.word) kept = mark;
    }
    const u64 last = step_ <= kByMinP && settings_.min_p > 0 ? last_by_min_p() : all.target;
    if (takes(kByMinP, last < kept.word)) {  // which also sums a row that nothing cuts
      if (misses(kByMinP, {Goal::kWord, last})) return goal;
      kept = mark;
    }
    if (takes(kByMinKeep, kept.count < settings_.min_keep)) {
      if (misses(kByMinKeep, {Goal::kCount, settings_.min_keep})) return goal;
      kept = mark;
    }
    if (takes(kDraw, draws_)) {
      if (misses(kDraw, by_weight(draw_among(kept.weight), kept.weight, true))) return goal;
      outcome_.drawn = mark.word;
    }
    return {};
  }

  [[nodiscard]] SEGSORT_DEVICE bool will_draw() const { return draws_ && step_ < kDraw; }
  [[nodiscard]] SEGSORT_DEVICE u64 draw_among(u64 weight) const { return share_of(weight, settings_.uniform, false); }

  [[nodiscard]] SEGSORT_DEVICE const Settings& settings() const { return settings_; }
  [[nodiscard]] SEGSORT_DEVICE const Weigher& weigher() const { return weigh_; }
  [[nodiscard]] SEGSORT_DEVICE float top() const { return top_; }
  [[nodiscard]] SEGSORT_DEVICE const Outcome& outcome() const { return outcome_; }

 private:
  enum Step { kByK, kForTotal, kByP, kByMinP, kByMinKeep, kDraw, kDone };

  [[nodiscard]] SEGSORT_DEVICE u64 last_by_min_p() const {
    const f64 least =
        greater<f64>(top_ + simt::multiply(settings_.temperature, logarithm(settings_.min_p)), -kGreatestFloat);
    const auto nearest = float(least);
    return nearest < least ? word_of(nearest, 0) - 1 : last_word_of(nearest);
  }

  const Settings& settings_;
  const Weigher& weigh_;
  float top_;
  Total total_;
  bool draws_;
  int step_;
  Outcome outcome_{};
};

// Among the kept items.
SEGSORT_DEVICE float log_probability(const Outcome& outcome, const Weigher& weigh) {
  if (outcome.kept.count == 0) return minus_infinity();
  return float(logarithm(f64(weigh(logit_in(outcome.drawn))) / f64(outcome.kept.weight)));
}

// All that is needed to write a row.
struct Trim {
  u64 end;  // the words before it are kept
  Weigher weigh;
  float share;  // the probability for a weight of 1

  static SEGSORT_DEVICE Trim of(const Mark& kept, const Weigher& weigh) {
    return kept.count == 0 ? Trim{0, weigh, 0} : Trim{kept.word + 1, weigh, 1 / float(kept.weight)};
  }

  [[nodiscard]] SEGSORT_DEVICE bool keeps(float logit, u32 position) const { return word_of(logit, position) < end; }
  [[nodiscard]] SEGSORT_DEVICE float probability(float logit) const { return float(weigh(logit)) * share; }
};

}  // namespace segsort::sampling
