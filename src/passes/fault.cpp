#include "passes/fault.h"

#include "passes/passes.h"

namespace segsort {
namespace {

using bounds::Form;

class Explanation {
 public:
  Explanation(const Route& route, const bounds::Report& report) : route_(route), report_(report) {}

  [[nodiscard]] std::string text() const {
    if (route_.traits.answer == Answer::kGroups) return of_group();
    if (report_.first.is_of_id()) return of_id();
    if (route_.problem.has_offsets) return of_segment();
    return fmt::format("lengths has {} for row {}; it must be from 0 to {}", length(), index_, route_.problem.longest);
  }

 private:
  [[nodiscard]] std::string of_group() const {
    const Problem& problem = route_.problem;
    const std::string row = problem.segments > 1 ? fmt::format(" of row {}", index_ / problem.longest) : "";
    return fmt::format("groups has {} at item {}{}, and num_groups is {}", number(1), index_ % problem.longest, row,
                       problem.k);
  }

  [[nodiscard]] std::string of_id() const {
    const std::string item = place("item", given_.row_length);
    if (faults_ == kFaultOrder)
      return fmt::format("order is no permutation: its {} is past its row's {} items, or occurs twice", item,
                         given_.row_length);
    if ((faults_ & kFaultIdOutOfRange) != 0)
      return fmt::format("segment_ids has {} at {}, and num_segments is {}", number(1), item, per_row_);
    return fmt::format("segment_ids falls from {} to {} at {}; it must never decrease, as groups may", number(0),
                       number(1), item);
  }

  [[nodiscard]] std::string of_segment() const {
    const std::string segment = place("segment", per_row_);
    if (faults_ == kFaultNegativeSize) return fmt::format("sizes has {} for {}, which is negative", length(), segment);
    const std::string_view source = given_.form == Form::kSizes ? "sizes"
                                    : given_.form == Form::kIds ? "segment_ids"
                                                                : "offsets";
    return fmt::format("{} makes {} [{}, {}), which {}", source, segment, number(0), number(1), complaint());
  }

  [[nodiscard]] std::string complaint() const {
    if (faults_ == kFaultDecreasing) return "ends before it begins; offsets must never decrease";
    if ((faults_ & kFaultOutOfRange) != 0) return fmt::format("is outside the {} items", given_.row_length);
    if (faults_ == kFaultTooLong) return fmt::format("is longer than max_segment_length, {}", route_.problem.longest);
    if (longest_window(route_) == 0) return "overlaps another";
    return fmt::format("overlaps another; in this call, only one of up to {} items may", longest_window(route_));
  }

  [[nodiscard]] std::string place(std::string_view noun, i64 per_row) const {
    if (given_.are_shared || given_.rows == 1)
      return fmt::format("{} {}", noun, given_.rows > 1 ? index_ % per_row : index_);
    return fmt::format("{} {} of row {}", noun, index_ % per_row, index_ / per_row);
  }

  [[nodiscard]] std::string text_of(u64 bits) const {
    return given_.are_signed ? fmt::to_string(static_cast<i64>(bits)) : fmt::to_string(bits);
  }
  [[nodiscard]] std::string number(int which) const { return text_of(report_.numbers[which]); }
  [[nodiscard]] std::string length() const { return text_of(report_.numbers[1] - report_.numbers[0]); }

  const Route& route_;
  const GivenBounds& given_ = route_.problem.bounds;
  const i64 per_row_ = route_.problem.segments / given_.rows;
  const bounds::Report& report_;
  const i64 index_ = report_.first.index();
  const u32 faults_ = report_.first.faults();
};

}  // namespace

FaultySegments::FaultySegments(const Route& route, const bounds::Report& report)
    : Error(SEGSORT_ERROR_BAD_SEGMENTS, Explanation(route, report).text()), first_(kNoFault) {
  (report.first.is_of_id() ? first_.item : first_.segment) = report.first.index();
  first_.faults = report.first.faults();
}

}  // namespace segsort
