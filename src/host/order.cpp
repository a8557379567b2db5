#include "host/order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace segsort::host {
namespace {

constexpr i64 kChunk = 512;

// A pass of a radix sort costs about as much as comparing so many more items.
constexpr std::size_t kItemsPerDigit = 16;

}  // namespace

template <class Visit>
void Order::for_each_chunk(const Segment& segment, std::size_t word, Visit visit) {
  std::array<u64, kChunk> buffer;
  for (i64 first = 0; first < segment.length; first += kChunk) {
    const std::span<u64> words = std::span(buffer).first(std::min(kChunk, segment.length - first));
    encoder_.encode(segment, first, word, words, counts_);
    visit(first, words);
  }
}

template <class Use>
void Order::with_comparison(Use use) const {
  if (later_ == 0)
    return use(
        [](const Entry& a, const Entry& b) { return a.word != b.word ? a.word < b.word : a.position < b.position; });
  use([this](const Entry& a, const Entry& b) {
    if (a.word != b.word) return a.word < b.word;
    const auto [in_a, in_b] = std::ranges::mismatch(later_words_of(a), later_words_of(b));
    return in_a != later_words_of(a).end() ? *in_a < *in_b : a.position < b.position;
  });
}

std::span<Entry> Order::load(const Segment& segment) {
  counts_ = {};
  entries_.resize(segment.length);
  for_each_chunk(segment, 0, [&](i64 position, std::span<const u64> words) {
    for (const u64 word : words) {
      entries_[position] = {word, position};
      ++position;
    }
  });
  later_words_.resize(segment.length * later_);
  for (std::size_t later = 0; later < later_; ++later) {
    for_each_chunk(segment, 1 + later, [&](i64 position, std::span<const u64> words) {
      for (const u64 word : words) later_words_[position++ * later_ + later] = word;
    });
  }
  return entries_;
}

// Whenever twice the count is held, the worse half goes. From then on, an item must beat the worst that stayed.
void Order::load_candidates(const Segment& segment, i64 count) {
  counts_ = {};
  entries_.clear();
  u64 cut = ~u64{0};
  for_each_chunk(segment, 0, [&](i64 first, std::span<const u64> words) {
    const auto passes = [&](u64 word) { return word < cut || std::ssize(entries_) < count; };
    for (auto at = std::ranges::find_if(words, passes); at != words.end();
         at = std::find_if(at + 1, words.end(), passes)) {
      entries_.push_back({*at, first + (at - words.begin())});
      if (std::ssize(entries_) < 2 * count) continue;
      place({{count - 1}});
      entries_.resize(count);
      cut = entries_.back().word;
    }
  });
}

std::span<Entry> Order::sort(const Segment& segment) {
  load(segment);
  if (!sort_by_digits()) sort_entries();
  return entries_;
}

std::span<Entry> Order::sort_first(const Segment& segment, i64 count) {
  constexpr i64 kItemsPerCandidate = 16;
  if (count * kItemsPerCandidate > segment.length && segment.length > kChunk) return sort(segment).first(count);
  if (later_ == 0 && count > 0 && count * kItemsPerCandidate <= segment.length) {
    load_candidates(segment, count);
  } else {
    load(segment);
  }
  if (count < std::ssize(entries_)) place({{count}});
  entries_.resize(count);
  sort_entries();
  return entries_;
}

void Order::sort_entries() {
  with_comparison([&](auto less) { std::sort(entries_.begin(), entries_.end(), less); });
}

// A radix sort of entries that are in input order, by the bits in which their words differ. Returns false, and does
// nothing, where comparing is quicker.
bool Order::sort_by_digits() {
  if (entries_.size() < kItemsPerDigit) return false;
  const u64 least = std::ranges::min(entries_, {}, &Entry::word).word;
  u64 used = 0;
  for (const Entry& entry : entries_) used |= entry.word - least;
  const int end = static_cast<int>(std::bit_width(used));
  const int begin = std::min(std::countr_zero(used), end);
  if (entries_.size() < kItemsPerDigit * ceil_div(end - begin, 8)) return false;

  spare_.resize(entries_.size());
  for (int shift = begin; shift < end; shift += 8) {
    const auto digit = [=](const Entry& entry) { return static_cast<u8>((entry.word - least) >> shift); };
    std::array<std::size_t, 256> places{};
    for (const Entry& entry : entries_) ++places[digit(entry)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const Entry& entry : entries_) spare_[places[digit(entry)]++] = entry;
    entries_.swap(spare_);
  }
  for (auto run = entries_.begin(); later_ > 0 && run != entries_.end();) {
    const auto next = std::find_if(run, entries_.end(), [&](const Entry& entry) { return entry.word != run->word; });
    with_comparison([&](auto less) { std::sort(run, next, less); });
    run = next;
  }
  return true;
}

void Order::place(std::span<const i64> ranks, i64 begin, i64 end) {
  if (ranks.empty()) return;
  const std::size_t middle = (ranks.size() - 1) / 2;
  const auto first = entries_.begin();
  with_comparison([&](auto less) {
    if (ranks[middle] == begin)
      return std::iter_swap(first + begin, std::min_element(first + begin, first + end, less));
    std::nth_element(first + begin, first + ranks[middle], first + end, less);
  });
  place(ranks.first(middle), begin, ranks[middle]);
  place(ranks.subspan(middle + 1), ranks[middle] + 1, end);
}

i64 Order::count_equal(std::span<const Entry> sorted) const {
  const auto differs = [&](const Entry& entry) {
    return entry.word != sorted[0].word || !std::ranges::equal(later_words_of(entry), later_words_of(sorted[0]));
  };
  return std::ranges::find_if(sorted, differs) - sorted.begin();
}

}  // namespace segsort::host
