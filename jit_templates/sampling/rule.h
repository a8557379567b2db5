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
  // With a total of 0, that is found if it is needed.
  SEGSORT_DEVICE Rule(const Settings& settings, const Weigher& weigh, float top, Total total, bool draws)
      : settings_(settings),
        weigh_(weigh),
        top_(top),
        total_(total),
        draws_(draws),
        step_(has_items(top) ? kByK : kDone) {}

  // What is to be found next, or nothing once all is.
  SEGSORT_DEVICE Goal goal() {
    const Mark& kept = outcome_.kept;
    const auto by_weight = [](u64 target, u64 whole) {
      return Goal{Goal::kWeight, target, whole - lesser(target, whole)};
    };
    if (reaches(kByK) && settings_.k > 0) return {Goal::kCount, settings_.k};
    if (reaches(kForTotal) && settings_.needs_total() && total_.most == 0)
      return {Goal::kWord, last_word_of(-kGreatestFloat)};
    if (reaches(kByP) && settings_.has_p && (kept.count == 0 || kept.weight >= least_target()))
      return by_weight(share_of(base().most, settings_.p, true), base().most);
    if (reaches(kByMinP)) {  // which also sums a row that nothing cuts
      if (const u64 last = last_by_min_p(); last < kept.word) return {Goal::kWord, last};
    }
    if (reaches(kByMinKeep) && kept.count < settings_.min_keep) return {Goal::kCount, settings_.min_keep};
    if (reaches(kDraw) && draws_) return by_weight(draw_among(kept.weight), kept.weight);
    return {};
  }

  // Takes the place of that goal.
  SEGSORT_DEVICE void accept(const Mark& mark) {
    if (step_ == kByP && is_in_doubt(mark)) {
      total_.most = 0;
      step_ = kByK;  // so that the total comes next
    } else if (step_ == kForTotal) {
      total_ = {mark.weight, 0};
    } else if (step_ == kDraw) {
      outcome_.drawn = mark.word;
    } else if (step_ == kByMinKeep || mark.word < outcome_.kept.word) {
      outcome_.kept = mark;
    }
    ++step_;
  }

  [[nodiscard]] SEGSORT_DEVICE bool is_drawing() const { return step_ == kDraw; }
  [[nodiscard]] SEGSORT_DEVICE bool will_draw() const { return draws_ && step_ < kDraw; }
  [[nodiscard]] SEGSORT_DEVICE u64 draw_among(u64 weight) const { return share_of(weight, settings_.uniform, false); }

  [[nodiscard]] SEGSORT_DEVICE const Settings& settings() const { return settings_; }
  [[nodiscard]] SEGSORT_DEVICE const Weigher& weigher() const { return weigh_; }
  [[nodiscard]] SEGSORT_DEVICE float top() const { return top_; }
  [[nodiscard]] SEGSORT_DEVICE const Outcome& outcome() const { return outcome_; }

 private:
  enum Step { kByK, kForTotal, kByP, kByMinP, kByMinKeep, kDraw, kDone };

  // Moves on to a step, unless that is done.
  SEGSORT_DEVICE bool reaches(Step step) {
    step_ = greater<int>(step_, step);
    return step_ == step;
  }

  // What p is a share of.
  [[nodiscard]] SEGSORT_DEVICE Total base() const {
    return settings_.needs_total() ? total_ : Total{outcome_.kept.weight, 0};
  }
  [[nodiscard]] SEGSORT_DEVICE u64 least_target() const {
    return share_of(base().most - lesser(base().most, base().doubt), settings_.p, true);
  }

  // Whether a lesser total would have given an earlier item.
  [[nodiscard]] SEGSORT_DEVICE bool is_in_doubt(const Mark& mark) const {
    return base().doubt > 0 && mark.weight - weigh_(logit_in(mark.word)) >= least_target();
  }

  [[nodiscard]] SEGSORT_DEVICE u64 last_by_min_p() const {
    if (settings_.min_p == 0) return last_word_of(-kGreatestFloat);
    const f64 least =
        greater<f64>(top_ + simt::multiply(settings_.temperature, logarithm(settings_.min_p)), -kGreatestFloat);
    const auto nearest = float(least);
    return nearest < least ? word_of(nearest, 0) - 1 : last_word_of(nearest);
  }

  Settings settings_;
  Weigher weigh_;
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
