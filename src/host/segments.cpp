#include "host/segments.h"

#include <algorithm>

namespace segsort::host {

using bounds::Form;

Segments::Segments(const Problem& problem, const SegmentArguments& args, i64 longest_window)
    : args_(args), bounds_(problem.bounds) {
  if (problem.order.exists) check_order(problem.order);
  if (problem.has_lengths) {
    for (i64 row = 0; row < args.count; ++row) {
      const u64 length = integers(args.lengths).bits(row);
      given_.push_back(bounds_.are_signed ? GivenSegment::of_row(row, static_cast<i64>(length), args)
                                          : GivenSegment::of_row(row, length, args));
    }
  } else if (problem.has_offsets || bounds_.form == Form::kIds) {
    given_.reserve(args.count);
    for (i64 row = 0; row < bounds_.rows; ++row) add_row(bounds_.are_shared ? 0 : row);
  }
  if ((faults_ & (kFaultIdDecreases | kFaultOrder)) != 0) std::ranges::fill(given_, GivenSegment{});
  if (problem.longest > longest_window) find_overlaps(longest_window);
  for (i64 i = 0; i < std::ssize(given_); ++i) report(false, i, given_[i].faults, given_[i].begin, given_[i].end);
}

Segment Segments::operator[](i64 index) const {
  if (given_.empty()) return {index, index * args_.longest, args_.longest};
  const GivenSegment& given = given_[index];
  if (given.faults != 0 || given.length == 0) return {index, 0, 0};
  return {index, begin_of(index), static_cast<i64>(given.length)};
}

i64 Segments::begin_of(i64 index) const {
  return index / per_row_ * bounds_.row_length + static_cast<i64>(given_[index].begin);
}

void Segments::add_row(i64 row) {
  if (bounds_.form == Form::kIds) return add_row_of_ids(row);
  const i64 items = bounds_.row_length;
  u64 sum = 0;
  for (i64 i = 0; i < per_row_; ++i) {
    if (bounds_.form == Form::kSizes) {
      const i64 size = integers(args_.begins)[row * per_row_ + i];
      given_.push_back(GivenSegment::of_size(sum, size, items, args_));
      sum += std::clamp<i64>(size, 0, items + 1);
    } else {
      const i64 at = row * (per_row_ + (bounds_.are_consecutive ? 1 : 0)) + i;
      const u64 begin = integers(args_.begins).bits(at);
      const u64 end = integers(args_.ends).bits(at);
      given_.push_back(bounds_.are_signed
                           ? GivenSegment::between(static_cast<i64>(begin), static_cast<i64>(end), items, args_)
                           : GivenSegment::between(begin, end, items, args_));
    }
  }
}

void Segments::add_row_of_ids(i64 row) {
  const Integers ids = integers(args_.begins);
  const i64 items = bounds_.row_length;
  const i64 first = row * items;
  for (i64 i = first; i < first + items; ++i) {
    const i64 before = std::max(i - 1, first);
    const u32 faults =
        (ids[i] < ids[before] ? kFaultIdDecreases : 0) | (ids[i] < 0 || ids[i] >= per_row_ ? kFaultIdOutOfRange : 0);
    report(true, i, faults, ids.bits(before), ids.bits(i));
  }
  i64 next = 0;
  const auto start_of = [&](i64 id) {
    while (next < items && ids[first + next] < id) ++next;
    return next;
  };
  for (i64 id = 0; id < per_row_; ++id) {
    const i64 begin = start_of(id);
    given_.push_back(GivenSegment::between(begin, start_of(id + 1), items, args_));
  }
}

void Segments::check_order(const GivenOrder& order) {
  const Integers entries{order.entries, order.is_wide ? 8U : 4U, false};
  const i64 length = bounds_.row_length;
  std::vector<bool> named((bounds_.are_shared ? 1 : bounds_.rows) * length);
  for (i64 i = 0; i < std::ssize(named); ++i) {
    const u64 item = i - i % length + entries.bits(i);
    if (entries.bits(i) >= static_cast<u64>(length) || named[item]) return report(true, i, kFaultOrder, 0, 0);
    named[item] = true;
  }
}

// A segment is faulty if another begins inside it, or where it does.
void Segments::find_overlaps(i64 longest_window) {
  const auto takes_part = [&](i64 index) { return (*this)[index].length > longest_window; };
  std::vector<i64> begins;
  for (i64 i = 0; i < args_.count; ++i) {
    if (takes_part(i)) begins.push_back(begin_of(i));
  }
  std::ranges::sort(begins);
  for (i64 i = 0; i < args_.count; ++i) {
    if (!takes_part(i)) continue;
    const auto next = std::ranges::lower_bound(begins, begin_of(i)) + 1;
    if (next != begins.end() && *next < begin_of(i) + (*this)[i].length) given_[i].faults = kFaultOverlap;
  }
}

void Segments::report(bool is_of_id, i64 index, u32 faults, u64 first_number, u64 second_number) {
  if (faults == 0) return;
  if (faults_ == 0) first_ = {bounds::FaultCode::of(is_of_id, index, faults), {first_number, second_number}};
  faults_ |= faults;
}

}  // namespace segsort::host
