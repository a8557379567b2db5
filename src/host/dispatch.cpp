#include "host/dispatch.h"

#include <algorithm>
#include <array>
#include <cfenv>

#include "dispatch/argument.h"
#include "dispatch/routing.h"
#include "host/numbers.h"
#include "host/order.h"
#include "host/top_p.h"
#include "passes/fault.h"
#include "passes/passes.h"
#include "window/neighbours.h"

namespace segsort::host {
namespace {

// The host refuses the windows that this GPU does, so a program that is tested on the host runs there too.
constexpr Arch kModel = 90;

// Frameworks have their threads flush subnormal numbers to zero, which a GPU does not.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardArithmetic() { std::fesetenv(&callers_); }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;

 private:
  std::fenv_t callers_{};
};

class Algorithms {
 public:
  Algorithms(const Spec& spec, const segsort_dispatch_args& given, const Arguments& args, const Problem& problem)
      : spec_(spec), given_(given), problem_(problem), items_(spec, given, args, problem) {}

  void run(const Segments& segments) {
    items_.start_outputs();
    write_number(given_.offsets_out, 0, spec_.result, 0);
    for (i64 index = 0; index < problem_.segments; ++index) {
      const Segment segment = segments[index];
      if (spec_.is(Algorithm::kSort)) items_.move(segment, order_.sort(segment), segment.begin);
      if (spec_.is(Algorithm::kTopK)) top_k(segment);
      if (spec_.is(Algorithm::kSelect)) select(segment);
      if (spec_.is(Algorithm::kRank)) rank(segment);
      if (spec_.is(Algorithm::kUnique)) unique(segment);
      if (spec_.is(Algorithm::kTopP)) top_p(spec_, given_, items_.columns()[0], segment);
      if (given_.null_counts != nullptr) given_.null_counts[index] = left_out();
    }
    if (!spec_.is(Algorithm::kUnique)) return;
    items_.fill(groups_, problem_.items_to_fill);
    for (i64 i = groups_; i < problem_.items_to_fill; ++i) write_number(given_.results, i, spec_.result, 0);
  }

 private:
  [[nodiscard]] i64 left_out() const {
    return order_.counts().nulls + (spec_.nan_order == SEGSORT_NAN_OMIT ? order_.counts().nans : 0);
  }

  [[nodiscard]] i64 k_of(i64 segment) const {
    const Type& type = spec_.k_per_segment;
    if (!type.exists() || given_.k == 0) return given_.k;
    const i64 index = problem_.bounds.share_k ? segment % (problem_.segments / problem_.bounds.rows) : segment;
    return std::clamp<i64>(Integers{given_.k_per_segment, type.size, type.family == Family::kSigned}[index], 0,
                           given_.k);
  }

  void top_k(const Segment& segment) {
    const std::span<Entry> best =
        order_.sort_first(segment, segment.length == 0 ? 0 : std::min(segment.length, k_of(segment.index)));
    if (spec_.by_position) std::ranges::sort(best, {}, &Entry::position);
    const i64 first = segment.index * given_.k;
    items_.move(segment, best, first);
    if (problem_.items_to_fill > 0) items_.fill(first + std::ssize(best), first + given_.k);
  }

  // What is left out comes last in the order, and so do NaNs that propagate.
  void select(const Segment& segment) {
    const std::span<const Entry> entries = order_.load(segment);
    const i64 keys = segment.length - left_out();
    const bool gives_nan = spec_.nan_order == SEGSORT_NAN_PROPAGATE && order_.counts().nans > 0;
    const auto neighbours = [&](int i) {
      const Neighbours found = neighbours_of(static_cast<SelectMethod>(spec_.method), wanted_, i, keys);
      return gives_nan && found.low >= 0 ? Neighbours{keys - 1} : found;
    };
    ranks_.clear();
    for (int i = 0; i < given_.k; ++i) {
      if (const Neighbours found = neighbours(i); found.low >= 0) ranks_.insert(ranks_.end(), {found.low, found.high});
    }
    std::ranges::sort(ranks_);
    order_.place({ranks_.begin(), std::unique(ranks_.begin(), ranks_.end())});

    for (int i = 0; i < given_.k; ++i) {
      const i64 output = segment.index * given_.k + i;
      if (const Neighbours found = neighbours(i); spec_.interpolates()) {
        interpolate(segment, entries, found, output);
      } else if (found.low < 0) {
        items_.fill(output, output + 1);
      } else {
        items_.move(segment, entries.subspan(found.low, 1), output);
      }
    }
  }

  void interpolate(const Segment& segment, std::span<const Entry> entries, const Neighbours& ranks, i64 output) {
    bool has_slope = false;
    items_.mark(output, ranks.low >= 0);
    if (ranks.low < 0) {
      store(given_.results, output, spec_.result.size,
            given_.fill != nullptr ? given_.fill : default_fill(spec_.result));
      items_.fill_values(2 * output, 2 * output + 2);
    } else {
      const std::array both{entries[ranks.low], entries[ranks.high]};
      const std::byte* const keys = items_.columns()[0].keys.start_of(segment);
      const f64 lower = number_at(keys, both[0].position, spec_.key);
      const f64 higher = number_at(keys, both[1].position, spec_.key);
      write_number(given_.results, output, spec_.result, quantiles::interpolate(lower, higher, ranks.weight));
      items_.move_values(segment, both, 2 * output);
      has_slope = quantiles::is_finite(lower) && quantiles::is_finite(higher);
    }
    const Type& weight = known_types()[spec_.result.size == 8 ? SEGSORT_F64 : SEGSORT_F32];
    write_number(given_.weights, 2 * output, weight, has_slope ? 1 - ranks.weight : 0);
    write_number(given_.weights, 2 * output + 1, weight, has_slope ? ranks.weight : 0);
  }

  // Calls visit(the entries of a group of equal keys), for each in the order of the sort.
  template <class Visit>
  void for_each_group(const Segment& segment, Visit visit) {
    for (std::span<const Entry> rest = order_.sort(segment); !rest.empty();) {
      const i64 count = order_.count_equal(rest);
      visit(rest.first(count));
      rest = rest.subspan(count);
    }
  }

  void rank(const Segment& segment) {
    f64 ordinal = 0;
    f64 dense = 0;
    for_each_group(segment, [&](std::span<const Entry> group) {
      const f64 least = ordinal + 1;
      const f64 most = ordinal + static_cast<f64>(group.size());
      ++dense;
      for (const Entry& entry : group) {
        const std::array by_method{++ordinal, least, most, dense, (least + most) / 2};
        write_number(given_.results, segment.begin + entry.position, spec_.result, by_method.at(spec_.method));
      }
    });
  }

  void unique(const Segment& segment) {
    for_each_group(segment, [&](std::span<const Entry> group) {
      if (groups_ < problem_.masks.outputs) {
        items_.move(segment, group.first(1), groups_);
        write_number(given_.results, groups_, spec_.result, static_cast<f64>(group.size()));
      }
      ++groups_;
    });
    write_number(given_.offsets_out, segment.index + 1, spec_.result, static_cast<f64>(groups_));
  }

  const Spec& spec_;
  const segsort_dispatch_args& given_;
  const Problem& problem_;
  Items items_;
  Order order_{Encoder(items_.columns(), spec_.bit_range)};
  const WantedRanks wanted_ = spec_.is(Algorithm::kSelect) ? wanted_of(spec_, given_) : WantedRanks{};
  std::vector<i64> ranks_;
  i64 groups_ = 0;  // of unique keys, so far
};

}  // namespace

void dispatch(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  const Arguments arguments = arguments_of(spec, args, problem);
  const auto on_model = [&](auto use) { return use(route_for(empty_binary(spec, kModel), problem)); };
  const Segments segments(problem, arguments.segments,
                          problem.bounds.may_overlap ? on_model(longest_window) : kMostItems);
  if (segments.faults() != 0) {
    if (problem.check != Check::kNone || args.faults == nullptr)
      on_model([&](const Route& route) { throw FaultySegments(route, segments.first_fault()); });
    *args.faults |= segments.faults();
  }
  if (problem.check == Check::kOnly) return;
  const StandardArithmetic arithmetic;
  Algorithms(spec, args, arguments, problem).run(segments);
}

}  // namespace segsort::host
