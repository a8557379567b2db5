#include "host/top_p.h"

#include <algorithm>
#include <cmath>

#include "dispatch/sampling.h"
#include "host/numbers.h"
#include "sampling/rule.h"

namespace segsort::host {
namespace {

using namespace sampling;

// Sorts no more of a row than its goals need.
class Finder {
 public:
  Finder(std::span<const float> logits, const Weigher& weigh) : weigh_(weigh) {
    for (std::size_t i = 0; i < logits.size(); ++i) {
      if (has_items(logits[i])) words_.push_back(word_of(logits[i], static_cast<u32>(i)));
    }
  }

  static bool agree(bool choice) { return choice; }

  bool find(Goal goal, Mark& mark) {
    mark = place_of(goal);
    return true;
  }

 private:
  Mark place_of(Goal goal) {
    Mark mark{goal.target};
    if (goal.by == Goal::kWord) {
      for (const u64 word : words_) mark = word <= goal.target ? after(mark, word, goal.target) : mark;
      return mark;
    }
    const auto measure = [&](const Mark& one) { return goal.by == Goal::kWeight ? one.weight : one.count; };
    while (marks_.size() < words_.size() && (marks_.empty() || measure(marks_.back()) < goal.target)) sort_more();
    return *std::ranges::lower_bound(marks_, std::min(goal.target, measure(marks_.back())), {}, measure);
  }

  [[nodiscard]] Mark after(const Mark& mark, u64 item, u64 word) const {
    return {word, mark.weight + weigh_(logit_in(item)), mark.count + 1};
  }

  void sort_more() {
    const auto first = words_.begin() + std::ssize(marks_);
    const auto end = words_.begin() + std::min(256 + 8 * std::ssize(marks_), std::ssize(words_));
    std::nth_element(first, end, words_.end());
    std::sort(first, end);
    for (const u64 word : std::span(first, end))
      marks_.push_back(after(marks_.empty() ? Mark{} : marks_.back(), word, word));
  }

  const Weigher& weigh_;
  std::vector<u64> words_;
  std::vector<Mark> marks_;  // of the first words
};

}  // namespace

void top_p(const Spec& spec, const segsort_dispatch_args& args, Items& items, const Segment& segment) {
  const Column& column = items.columns()[0];
  const std::byte* const given = column.keys.start_of(segment);
  std::vector<float> logits(segment.length, minus_infinity());
  float top = minus_infinity();
  for (i64 i = 0; i < segment.length; ++i) {
    if (column.is_valid(segment.begin + i)) logits[i] = static_cast<float>(number_at(given, i, spec.key));
    if (logits[i] > top || std::isnan(logits[i])) top = logits[i];
  }

  const SamplingArguments sampling = sampling_of(args);
  const Settings settings = settings_of(sampling, segment.index, segment.length, [&](ParameterName name) {
    return sampling.parameters[name].at(segment.index, name);
  });
  const Weigher weigh = Weigher::of_row(settings.scale, segment.length, top);
  Rule rule(settings, weigh, top, {}, spec.value.exists());
  if (has_items(top)) {
    Finder finder(logits, weigh);
    rule.follow(finder);
  }
  const Outcome& outcome = rule.outcome();

  if (sampling.counts != nullptr) sampling.counts[segment.index] = static_cast<i32>(outcome.kept.count);
  if (sampling.log_probabilities != nullptr)
    sampling.log_probabilities[segment.index] = log_probability(outcome, weigh);
  const Entry drawn{.position = static_cast<u32>(outcome.drawn)};
  segment.length > 0 ? items.move_values(segment, {&drawn, 1}, segment.index)
                     : items.fill_values(segment.index, segment.index + 1);
  if (!spec.writes_keys) return;

  const Trim trim = Trim::of(outcome.kept, weigh);
  for (i64 i = 0; i < segment.length; ++i) {
    const bool keeps = trim.keeps(logits[i], static_cast<u32>(i));
    const float probability = keeps && spec.method != 0 ? trim.probability(logits[i]) : 0;
    write_number(args.keys_out, segment.begin + i, spec.key,
                 spec.method == SEGSORT_TOP_P_PROBABILITIES ? probability
                 : keeps                                    ? logits[i]
                                                            : minus_infinity());
  }
}

}  // namespace segsort::host
