#include "host/dispatch.h"

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>

#include "dispatch/argument.h"
#include "dispatch/routing.h"
#include "host/group.h"
#include "host/numbers.h"
#include "host/select.h"
#include "host/top_p.h"
#include "passes/fault.h"
#include "passes/passes.h"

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
      if (spec_.is(Algorithm::kSelect)) selector_.select(segment);
      if (spec_.is(Algorithm::kRank)) rank(segment);
      if (spec_.is(Algorithm::kUnique)) unique(segment);
      if (spec_.is(Algorithm::kTopP)) top_p(spec_, given_, items_, segment);
      if (given_.null_counts != nullptr)
        given_.null_counts[index] = spec_.has_found ? order_.counts().nulls : order_.counts().left_out(spec_);
      write_number(given_.offsets_out, index + 1, spec_.result, static_cast<f64>(packed_));
    }
    if (!spec_.packs()) return;
    items_.fill(packed_, problem_.items_to_fill);
    for (i64 i = packed_; i < problem_.items_to_fill; ++i) write_number(given_.results, i, spec_.result, 0);
  }

 private:
  [[nodiscard]] i64 k_of(i64 segment) const {
    const Type& type = spec_.k_per_segment;
    if (!type.exists() || given_.k == 0) return given_.k;
    const i64 index = problem_.bounds.share_k ? segment % (problem_.segments / problem_.bounds.rows) : segment;
    return std::clamp<i64>(Integers{given_.k_per_segment, type.size, type.family == Family::kSigned}[index], 0,
                           given_.k);
  }

  void top_k(const Segment& segment) {
    std::span<Entry> best =
        order_.sort_first(segment, segment.length == 0 ? 0 : std::min(segment.length, k_of(segment.index)));
    if (spec_.has_found)
      best = best.first(std::min<i64>(std::ssize(best), segment.length - order_.counts().left_out(spec_)));
    if (spec_.by_position) std::ranges::sort(best, {}, &Entry::position);
    if (spec_.packs()) return pack(segment, best);
    const i64 first = segment.index * given_.k;
    items_.move(segment, best, first);
    if (problem_.items_to_fill > 0) items_.fill(first + std::ssize(best), first + given_.k);
  }

  void pack(const Segment& segment, std::span<const Entry> entries) {
    items_.move(segment, entries.first(std::clamp<i64>(problem_.masks.outputs - packed_, 0, std::ssize(entries))),
                packed_);
    packed_ += std::ssize(entries);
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
        const bool is_omitted = spec_.nan_order == SEGSORT_NAN_OMIT &&
                                ordinal > static_cast<f64>(segment.length - order_.counts().left_out(spec_));
        const f64 none = spec_.result.has_nans() ? NAN : 0;
        write_number(given_.results, segment.begin + entry.position, spec_.result,
                     is_omitted ? none : by_method.at(spec_.method));
      }
    });
  }

  void unique(const Segment& segment) {
    for_each_group(segment, [&](std::span<const Entry> group) {
      if (packed_ < problem_.masks.outputs)
        write_number(given_.results, packed_, spec_.result, static_cast<f64>(group.size()));
      if (given_.inverse != nullptr) {
        for (const Entry& entry : group)
          store(given_.inverse, segment.begin + entry.position, spec_.result.size, &packed_);
      }
      pack(segment, group.first(1));
    });
  }

  const Spec& spec_;
  const segsort_dispatch_args& given_;
  const Problem& problem_;
  Items items_;
  Order order_{Encoder(items_.columns(), spec_.bit_range)};
  Selector selector_{spec_, given_, items_, order_};
  i64 packed_ = 0;  // outputs, so far
};

}  // namespace

void dispatch(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  const Arguments arguments = arguments_of(spec, args, problem);
  const auto on_model = [&](auto use) { return use(route_for(empty_binary(spec, kModel), problem)); };
  const Segments segments(problem, arguments.segments,
                          problem.bounds.may_overlap ? on_model(longest_window) : kMostItems);
  const auto report = [&](const bounds::Report& first, u32 faults) {
    if (problem.check != Check::kNone || args.faults == nullptr)
      on_model([&](const Route& route) { throw FaultySegments(route, first); });
    *args.faults |= faults;
  };
  if (segments.faults() != 0) report(segments.first_fault(), segments.faults());
  if (const auto id = spec.is(Algorithm::kGroup) ? first_faulty_id(spec, args, problem) : std::nullopt)
    report(*id, kFaultIdOutOfRange);
  if (problem.check == Check::kOnly) return;
  if (spec.is(Algorithm::kGroup)) return group(spec, args, problem);
  const StandardArithmetic arithmetic;
  Algorithms(spec, args, arguments, problem).run(segments);
}

}  // namespace segsort::host
