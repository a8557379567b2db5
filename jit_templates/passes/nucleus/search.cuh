// The last warp of a block leads. It follows the rule of top-p, and has the workers list the items around each of its
// goals. Later goals mostly lie among those. Every block of a crew has the same findings, and so sets the same tasks.
//
// A tally of the groups' maxima gives a floor that the goal is likely above. In a row with a peak, few items are above
// it, and they are listed. Else a tally of the items tells which bin the goal is in, and which the draw will be in.
// A bin with too many items is the range of another tally, by words.
#pragma once

#include "passes/nucleus/run.cuh"
#include "passes/nucleus/task.cuh"

namespace segsort::nucleus {

template <class Job>
class Search {
  using Crew = CrewOf<Job>;
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;
  using Depths = nucleus::Depths<kPolicy>;
  using Range = typename BinSpan<kPolicy>::Range;
  static constexpr u32 kLastBin = Depths::kLast;
  static constexpr int kRoom = List<Job>::kRoom;

  // Each tally by words takes at least 9 bits off the range. Only faulty segments could change the row meanwhile.
  static constexpr int kMostRounds = 8;

 public:
  SEGSORT_DEVICE Search(const Team& leader, Rule& rule, int length, u32 digits, Board<Job>& board)
      : leader_(leader), rule_(rule), length_(length), digits_(digits), board_(board), tally_(board.tally) {}

  SEGSORT_DEVICE void run() {
#pragma unroll 1
    while (true) {
      goal_ = rule_.follow(*this);
      goal_.by = Goal::By(simt::surely_uniform(goal_.by));
      if (goal_.by == Goal::kNothing) return;
      list_around_goal();
      has_listed_goal_ = true;
    }
  }

  // ---- For the rule ----

  static SEGSORT_DEVICE bool agree(bool choice) { return simt::ballot(choice) != 0; }

  SEGSORT_DEVICE bool find(Goal goal, Mark& mark) {
    if (goal.is_draw && agree(for_draw_.size > 0) && agree(for_draw_.has(board_.list, goal))) {
      simt::trace(Path::kNucleusDrawnAlong);
      run_ = for_draw_;
    } else if (!has_listed_goal_ && !agree(run_.has(board_.list, goal))) {
      return false;
    }
    has_listed_goal_ = false;
    mark = run_.find(board_.list, goal);
    return true;
  }

 private:
  static SEGSORT_DEVICE void post(auto& place, const auto& value) {
    simt::sync_warp();  // after their reads
    if (lane_index() == 0) place = value;
  }

  SEGSORT_DEVICE bool is_by_weight() const { return goal_.by == Goal::kWeight; }

  // A goal by word needs only the sums before an empty list. Only a gather by words sums weights.
  SEGSORT_DEVICE void list_around_goal() {
    words_ = {goal_.target + 1, goal_.target};
    bool fits = true;
    if (goal_.by != Goal::kWord) {
      if (agree(!is_by_weight() || goal_.target > tallied_weight_) && list_peak_or_tally()) return;
      const u32 bin = tally_.bin_of(goal_.target);
      const bool is_from_top = agree(bin == 0 || (!is_by_weight() && tally_.through(bin) <= kRoom));
      fits = gather_bins(is_from_top ? 0 : bin, bin, agree(is_by_weight() && rule_.will_draw()));
      if (fits && (is_by_weight() || is_from_top)) return;
    }
#pragma unroll 1
    for (int round = 0; round < kMostRounds; ++round) {
      if (!fits) narrow_words();
      post(board_.by_words, WordSpan{words_});
      if ((fits = gather(Kind::kGatherByWords, 0))) return;
    }
  }

  // Returns whether it has listed the goal. Else the tally reaches that.
  SEGSORT_DEVICE bool list_peak_or_tally() {
    tallied_weight_ = 0;
    const u64 of_top = is_by_weight() ? rule_.weigher()(rule_.top()) : 1;
    post(board_.by_depth.depths, Depths(rule_.top(), digits_, length_, reach(of_top)));
    const int peaks = length_ / kPolicy.items_per_peak >> Crew::block_bits();
    Floors floors{Depths::kFirstEven - 1, Depths::kFirstEven - 1, true};
    if (agree(goal_.target > of_top))
      floors = agree(is_by_weight() && goal_.target > of_top * peaks) ? Floors{kLastBin - 1} : floors_by_maxima();

    if (floors.is_peak) {
      if (gather_bins(0, floors.of_peak, false) && agree(run_.has(board_.list, goal_))) return true;
      simt::trace(Path::kNucleusFloorTooHigh);
    }
    // The last bin comes last, since its many items would queue for it.
#pragma unroll 1
    for (u32 floor = floors.of_tally;; floor = greater(floor + 1, kLastBin - 1)) {
      post(board_.by_depth.bins, Range{0, floor + 1});
      tally(Kind::kTallyByDepth);
      if (agree(tally_.through(floor) >= goal_.target || floor == kLastBin)) {
        tallied_weight_ = is_by_weight() ? tally_.through(floor) : 0;
        return false;
      }
    }
  }

  // How far below the top the goal can be. By weight, an item weighs at least the mean of the later ones.
  SEGSORT_DEVICE float reach(u64 top_weight) const {
    if (!is_by_weight()) return 48 * greater(rule_.settings().temperature, 1.0F);
    const float ratio = simt::divide_roughly(float(top_weight) * float(length_), float(goal_.beyond + 1));
    const float octaves = float(simt::bit_cast<u32>(ratio)) * 0x1p-23F - 126.8F;  // a little over its logarithm
    return simt::divide_roughly(simt::clamp_float(octaves, 1, 45), rule_.settings().scale);
  }

  // The last bins that a tally and a gather should take.
  struct Floors {
    u32 of_tally;
    u32 of_peak;
    bool is_peak;
  };

  // Where the maxima alone reach the goal. A peak may also end, as a guess, where the lesser ones weigh little of what
  // lies beyond the goal.
  SEGSORT_DEVICE Floors floors_by_maxima() {
    tally(is_by_weight() ? Kind::kWeighMaxima : Kind::kCountMaxima);
    const u64 total = tally_.total();
    const u64 sure = is_by_weight() ? goal_.target + kGroupBits : goal_.target;
    const u64 likely = is_by_weight() ? lesser(sure, total - lesser(total / 2, goal_.beyond / 8)) : sure;
    const u32 floor = tally_.bin_of(likely);
    const u64 groups = tally_.through(floor) & kGroupBits;
    const bool is_peak = is_by_weight() ? groups <= kPolicy.few_groups : total >= sure && groups <= kRoom / 2;
    const u32 deepest = is_by_weight() ? kLastBin - 1 : kLastBin;
    return {agree(total < sure) ? deepest : agree(likely == sure) ? floor : tally_.bin_of(sure), floor, agree(is_peak)};
  }

  // Those before the cut's. What is kept exceeds the target by less than the weight of its last item.
  SEGSORT_DEVICE Range bins_of_draw(u32 bin_of_cut) const {
    const u32 low = tally_.bin_of(rule_.draw_among(goal_.target));
    if (low >= bin_of_cut) return {};
    const u64 of_last = 2 * rule_.weigher()(board_.by_depth.depths.least_through(bin_of_cut));
    const u64 most = rule_.draw_among(lesser(goal_.target + of_last, tally_.through(bin_of_cut)));
    const u32 high = agree(most <= tally_.through(low)) ? low : lesser(tally_.bin_of(most), bin_of_cut - 1);
    return {low, high + 1 - low};
  }

  SEGSORT_DEVICE void narrow_words() {
    tallied_weight_ = 0;
    post(board_.by_words, WordSpan{words_});
    tally(Kind::kTallyByWords);
    words_ = board_.bins_of_words().bounds_of(tally_.bin_of(goal_.target));
  }

  // ---- The tasks ----

  SEGSORT_DEVICE void start(Kind kind, bool weighs) const {
    if (lane_index() == 0) {
      board_.kind = kind;
      board_.measure = weighs ? board_.weigher : Weigher::of_counts();
      board_.scan.queued = 0;
    }
    Crew::meet_in_block(leader_);
  }

  SEGSORT_DEVICE void tally(Kind kind) const {
    start(kind, is_by_weight());
    if (kind > Kind::kWeighMaxima) tally_.attend_sum_of_all();
    Crew::meet_in_block(leader_);
  }

  // From the first through the last. Unless that is from the top, the tally has the weight before them.
  SEGSORT_DEVICE bool gather_bins(u32 first, u32 last, bool with_draw) {
    const Range for_draw = with_draw ? bins_of_draw(last) : Range{};
    post(board_.by_depth.bins, Range{first, last + 1 - first});
    post(board_.by_depth.for_draw, for_draw);
    words_ = {0, ~u64{0}};
    const bool fits = gather(Kind::kGatherByDepth, tally_.before(first));
    for_draw_ = Run<Job>::of(board_.list, 0, run_.first, tally_.before(for_draw.first), 0);
    return fits;
  }

  // Returns whether the items fit the list.
  SEGSORT_DEVICE bool gather(Kind kind, u64 weight_before) {
    if (has_gathered_) {  // and other blocks may still be reading that
      start(Kind::kMeet, true);
      Crew::meet(leader_);
      Crew::meet_in_block(leader_);
    }
    has_gathered_ = true;
    post(board_.list.picks, 0U);
    start(kind, true);
    Crew::meet(leader_);
    Seen seen;
    Crew::visit_posts(board_.seen, [&](int /*turn*/, const Seen& posted) { seen.join(posted); });
    seen = seen.of_warp();
    words_ = {greater(words_.low, u64{seen.keys.low} << 32), lesser(words_.high, u64{seen.keys.high} << 32 | length_)};
    Crew::meet_in_block(leader_);

    const int size = simt::surely_uniform(board_.list.size);
    const bool fits = size <= kRoom;
    const int first = fits ? int(seen.for_draw) : 0;
    run_ = Run<Job>::of(board_.list, first, fits ? size - first : 0, weight_before + seen.weight_before,
                        seen.count_before);
    for_draw_ = {};
    return fits;
  }

  const Team& leader_;
  Rule& rule_;
  int length_;
  u32 digits_;
  Board<Job>& board_;
  const Tally<Job> tally_;
  Goal goal_;
  u64 tallied_weight_ = 0;  // A tally of weights by depth serves later goals too, up to this.
  Bounds<u64> words_{};     // that the goal lies within
  bool has_gathered_ = false;
  bool has_listed_goal_ = false;  // so the run is as near to it as any
  Run<Job> run_;
  Run<Job> for_draw_;  // whose counts are not known
};

}  // namespace segsort::nucleus
