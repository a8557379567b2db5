// Puts a segment's items in order. Positions break ties, so any algorithm gives the stable order.
#pragma once

#include "host/encoder.h"

namespace segsort::host {

// Each of the first three starts on another segment.
class Order {
 public:
  explicit Order(Encoder encoder) : encoder_(std::move(encoder)), later_(encoder_.words_of_item() - 1) {}

  std::span<Entry> sort(const Segment& segment);
  std::span<Entry> sort_first(const Segment& segment, i64 count);
  std::span<Entry> load(const Segment& segment);  // in input order

  // Puts the loaded entries of these ranks where a sort would.
  void place(std::span<const i64> ascending_ranks) { place(ascending_ranks, 0, std::ssize(entries_)); }

  [[nodiscard]] const Counts& counts() const { return counts_; }

  // How many entries, from the first, have its key.
  [[nodiscard]] i64 count_equal(std::span<const Entry> sorted) const;

 private:
  // Calls visit(the first one's position, words) for each chunk of a segment's items.
  template <class Visit>
  void for_each_chunk(const Segment& segment, std::size_t word, Visit visit);

  void load_candidates(const Segment& segment, i64 count);
  void sort_entries();
  bool sort_by_digits();
  void place(std::span<const i64> ranks, i64 begin, i64 end);

  [[nodiscard]] std::span<const u64> later_words_of(const Entry& entry) const {
    return std::span(later_words_).subspan(entry.position * later_, later_);
  }

  // Calls use(less).
  template <class Use>
  void with_comparison(Use use) const;

  const Encoder encoder_;
  const std::size_t later_;  // the words of an item after its first

  std::vector<Entry> entries_;
  std::vector<Entry> spare_;
  std::vector<u64> later_words_;  // by position
  Counts counts_;
};

}  // namespace segsort::host
