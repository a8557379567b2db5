// One thread follows the rule of top-p, and sets the tasks that list the items around each of its goals. Later goals
// mostly lie among those. Every block of a crew has the same findings, and so sets the same tasks.
//
// A tally of the groups' maxima gives a floor that the goal is likely above. In a row with a peak, few items are above
// it, and they are listed. Else a tally of the items tells which bin the goal is in, and which the draw will be in.
// A bin with too many items is the range of another tally, by words.
#pragma once

#include "passes/nucleus/run.cuh"
#include "passes/nucleus/worker.cuh"

namespace segsort::nucleus {

template <class Job>
class Search {
  using Task = TaskOf<Job>;
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  static constexpr u32 kLastBin = Depths<kPolicy.bin_bits>::kLast;
  static constexpr int kRoom = List<Job>::kRoom;

  // Each tally by words takes so many bits off the range. Only faulty segments could change the row meanwhile.
  static constexpr int kMostRounds = ceil_div(64, kPolicy.bin_bits) + 1;

 public:
  Rule rule;
  Task task;

  SEGSORT_DEVICE Search(const Rule& of_row, int length) : rule(of_row), length_(length) {}

  // Takes in what the task has found, and sets the next.
  SEGSORT_DEVICE void advance(Findings<Job>& findings) {
    const Tally<Job> tally(findings.tally);
    if (task.kind == Task::kTallyMaxima) return choose_floor(tally);
    if (task.kind == Task::kTallyByWords) return choose_words(tally);
    if (task.kind != Task::kTallyByDepth && !follow_rule(findings)) return;
    choose_bins(tally);
  }

 private:
  SEGSORT_DEVICE bool is_by_weight() const { return goal_.by == Goal::kWeight; }

  // As far as the list serves. Returns whether the next goal is within the last tally.
  SEGSORT_DEVICE bool follow_rule(const Findings<Job>& findings) {
    bool is_listed = task.kind != Task::kSurvey;
    if (is_listed && !take_list(findings)) return false;
#pragma unroll 1
    for (;; is_listed = false) {
      if (!is_listed) goal_ = rule.goal();
      if (goal_.by == Goal::kNothing) {
        task.kind = Task::kFinish;
        return false;
      }
      const bool is_drawn_along = rule.is_drawing() && for_draw_.has(findings.list, goal_);
      if (is_drawn_along) simt::trace(Path::kNucleusDrawnAlong);
      if (!is_listed && !is_drawn_along && !run_.has(findings.list, goal_)) return start();
      rule.accept(Run<Job>(is_drawn_along ? for_draw_ : run_).find(findings.list, goal_));
    }
  }

  SEGSORT_DEVICE bool start() {
    rounds_ = 0;
    before_ = 0;
    if (goal_.by == Goal::kWord) {  // which needs only the sums before an empty list
      gather(Task::kGatherByWords, Span::of_words({goal_.target + 1, goal_.target}));
      return false;
    }
    if (is_by_weight() && goal_.target <= tallied_weight_) return true;

    tallied_weight_ = 0;
    const u64 of_top = is_by_weight() ? rule.weigher()(rule.top()) : 1;
    const int peaks = length_ / (kPolicy.groups_per_peak << kPolicy.group_bits) >> lowest_bit(CrewOf<Job>::blocks());
    task.depths = {lesser(rule.top(), kGreatestFloat), bins_per_unit(of_top)};
    if (goal_.target <= of_top) {
      try_floor(0);
    } else if (is_by_weight() && goal_.target > of_top * peaks) {
      tally_down_to(kLastBin - 1);
    } else {
      set_tally(Task::kTallyMaxima);
    }
    return false;
  }

  // An item weighs at least the mean of the later ones, which bounds the depth of a goal by weight.
  SEGSORT_DEVICE float bins_per_unit(u64 top_weight) const {
    const Settings& settings = rule.settings();
    if (!is_by_weight()) return simt::divide_roughly(kLastBin / 48.0F, greater(settings.temperature, 1.0F));
    const float ratio = simt::divide_roughly(float(top_weight) * float(length_), float(goal_.beyond + 1));
    const float octaves = float(simt::bit_cast<u32>(ratio)) * 0x1p-23F - 126.8F;  // a little over its logarithm
    return simt::divide_roughly(kLastBin * settings.scale, simt::clamp_float(octaves, 1, 45));
  }

  // Where the maxima alone reach the goal. Or else, as a guess, where the lesser ones weigh little of what lies beyond.
  SEGSORT_DEVICE void choose_floor(const Tally<Job>& tally) {
    const u64 total = tally.total();
    if (!is_by_weight() && total < goal_.target) return tally_down_to(kLastBin);
    const u32 floor = tally.bin_of(
        is_by_weight() ? lesser(goal_.target + Task::kGroupBits, total - lesser(total / 2, goal_.beyond / 8))
                       : goal_.target);
    const bool are_few = is_by_weight() ? (tally.through(floor) & Task::kGroupBits) <= kPolicy.few_groups
                                        : tally.through(floor) <= kRoom / 2;
    are_few ? try_floor(floor) : tally_down_to(floor);
  }

  SEGSORT_DEVICE void choose_bins(const Tally<Job>& tally) {
    if (task.kind == Task::kTallyByDepth) {
      const auto floor = u32(task.span.places.high);
      if (tally.through(floor) < goal_.target && floor < kLastBin) return lower_floor();
      tallied_weight_ = is_by_weight() ? tally.through(floor) : 0;
    }
    const u32 bin = tally.bin_of(goal_.target);
    const u32 first = !is_by_weight() && tally.through(bin) <= kRoom ? 0 : bin;
    before_ = tally.before(first);
    gather(Task::kGatherByDepth, task.depths.span_of(first, bin));
    if (!is_by_weight() || !rule.will_draw()) return;

    // What is kept weighs from the target up to the sum through its bin.
    const u32 low = tally.bin_of(rule.draw_among(goal_.target));
    if (low >= bin) return;
    task.for_draw = task.depths.span_of(low, lesser(tally.bin_of(rule.draw_among(tally.through(bin))), bin - 1));
    for_draw_.before.weight = tally.before(low);
  }

  SEGSORT_DEVICE void choose_words(const Tally<Job>& tally) {
    const u32 bin = tally.bin_of(goal_.target - before_);
    before_ += tally.before(bin);
    gather(Task::kGatherByWords, Span::of_words(Bins<u64>(task.span.places, kPolicy.bin_bits).bounds_of(bin)));
  }

  // Returns whether the goal is in the list, and else sets the next task.
  SEGSORT_DEVICE bool take_list(const Findings<Job>& findings) {
    const Seen& seen = findings.seen;
    const bool fits = findings.list.size <= kRoom;
    for_draw_.size = fits ? int(seen.for_draw) : 0;
    run_ = {for_draw_.size,
            fits ? findings.list.size - for_draw_.size : 0,
            {0, is_by_weight() ? before_ : seen.weight_before, seen.count_before}};
    if (is_guess_ && !fits) {
      tally_down_to(u32(task.span.places.high));
    } else if (is_guess_ && !run_.has(findings.list, goal_)) {
      lower_floor();
    } else if (!fits && rounds_++ < kMostRounds) {
      tallied_weight_ = 0;
      task.span = Span::of_words(seen.words);
      set_tally(Task::kTallyByWords);
    } else {
      return true;
    }
    return false;
  }

  SEGSORT_DEVICE void try_floor(u32 floor) {
    gather(Task::kGatherByDepth, task.depths.span_of(0, floor));
    is_guess_ = true;
  }

  // The last bin comes last, since its many items would queue for it.
  SEGSORT_DEVICE void lower_floor() {
    simt::trace(Path::kNucleusFloorTooHigh);
    tally_down_to(greater<u32>(task.span.places.high + 1, kLastBin - 1));
  }

  SEGSORT_DEVICE void tally_down_to(u32 floor) {
    task.span = task.depths.span_of(0, floor);
    set_tally(Task::kTallyByDepth);
  }

  SEGSORT_DEVICE void set_tally(typename Task::Kind kind) {
    task.kind = kind;
    task.weighs = is_by_weight();
  }

  SEGSORT_DEVICE void gather(typename Task::Kind kind, const Span& span) {
    task = {kind, !is_by_weight() && span.places.low > 0, task.depths, span, Span::of_none()};
    is_guess_ = false;
  }

  int length_;
  Goal goal_;
  u64 before_ = 0;          // the task's span, in the goal's own measure
  u64 tallied_weight_ = 0;  // A tally of weights by depth serves later goals too, up to this.
  int rounds_ = 0;
  bool is_guess_ = false;  // whether the goal may lie past the gather's span
  Run<Job> run_;
  Run<Job> for_draw_;  // whose counts are not known
};

}  // namespace segsort::nucleus
