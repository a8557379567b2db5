#include "passes/fault.h"

#include "io/arguments.h"

namespace segsort {
namespace {

using bounds::Form;

class Explanation {
 public:
  Explanation(const Work& work, const bounds::Tables& tables, const bounds::Report& report)
      : work_(work), tables_(tables), report_(report) {}

  [[nodiscard]] std::string text() const {
    if (report_.first.is_of_id()) return of_id();
    if (work_.problem.has_offsets) return of_segment();
    return fmt::format("lengths has {} for row {}; it must be from 0 to {}", length(), index_, work_.problem.longest);
  }

 private:
  [[nodiscard]] std::string of_id() const {
    const std::string item = place("item", work_.problem.bounds.row_length);
    if ((faults_ & kFaultIdOutOfRange) != 0)
      return fmt::format("segment_ids has {} at {}, and num_segments is {}", number(1), item, tables_.per_row);
    return fmt::format("segment_ids falls from {} to {} at {}; it must never decrease", number(0), number(1), item);
  }

  [[nodiscard]] std::string of_segment() const {
    const std::string segment = place("segment", tables_.per_row);
    if (faults_ == kFaultNegativeSize) return fmt::format("sizes has {} for {}, which is negative", length(), segment);
    const std::string_view source = tables_.form == Form::kSizes ? "sizes"
                                    : tables_.form == Form::kIds ? "segment_ids"
                                                                 : "offsets";
    return fmt::format("{} makes {} [{}, {}), which {}", source, segment, number(0), number(1), complaint());
  }

  [[nodiscard]] std::string complaint() const {
    if (faults_ == kFaultDecreasing) return "ends before it begins; offsets must never decrease";
    if ((faults_ & kFaultOutOfRange) != 0)
      return fmt::format("is outside the {} items", work_.problem.bounds.row_length);
    if (faults_ == kFaultTooLong) return fmt::format("is longer than max_segment_length, {}", work_.problem.longest);
    if (tables_.disjoint_above == 0) return "overlaps another";
    return fmt::format("overlaps another; in this call, only one of up to {} items may", tables_.disjoint_above);
  }

  [[nodiscard]] std::string place(std::string_view noun, i64 per_row) const {
    if (tables_.rows_with_bounds() == 1)
      return fmt::format("{} {}", noun, tables_.rows > 1 ? index_ % per_row : index_);
    return fmt::format("{} {} of row {}", noun, index_ % per_row, index_ / per_row);
  }

  [[nodiscard]] std::string text_of(u64 bits) const {
    return tables_.is_signed ? fmt::to_string(static_cast<i64>(bits)) : fmt::to_string(bits);
  }
  [[nodiscard]] std::string number(int which) const { return text_of(report_.numbers[which]); }
  [[nodiscard]] std::string length() const { return text_of(report_.numbers[1] - report_.numbers[0]); }

  const Work& work_;
  const bounds::Tables& tables_;
  const bounds::Report& report_;
  const i64 index_ = report_.first.index();
  const u32 faults_ = report_.first.faults();
};

}  // namespace

FaultySegments::FaultySegments(const Work& work, const bounds::Tables& tables, const bounds::Report& report)
    : Error(SEGSORT_ERROR_BAD_SEGMENTS, Explanation(work, tables, report).text()), first_(kNoFault) {
  (report.first.is_of_id() ? first_.item : first_.segment) = report.first.index();
  first_.faults = report.first.faults();
}

}  // namespace segsort
