// Sorting networks for one thread's registers, of any size, laid out at compile time.
#pragma once

#include "thread/bits.cuh"
#include "thread/row.cuh"

namespace segsort {

// Each step puts the lesser of two wires on the lower one.
class Network {
 public:
  struct Step {
    int lower;
    int upper;
  };

  int size = 0;
  Step steps[96] = {};

  // Sorts wires [0, count) by odd-even transposition. It has more steps, but joins only neighbours, so it is stable.
  static constexpr Network stable(int count) {
    Network network;
    for (int round = 0; round < count; ++round) {
      for (int i = round % 2; i + 1 < count; i += 2) network.steps[network.size++] = {i, i + 1};
    }
    return network;
  }

  // Batcher's odd-even merge sort of wires [0, count).
  static constexpr Network sorting(int count) {
    Network network;
    network.sort(0, count);
    return network;
  }

  // Sorts wires [0, count) if they rise and then fall, or are a rotation of that. Any part of such a sequence is one
  // too, so the most wires that halve evenly go first.
  static constexpr Network bitonic(int count) {
    Network network;
    int even = 1;
    while (2 * even <= count) even *= 2;
    for (int distance = even / 2; distance > 0; distance /= 2) {
      for (int i = 0; i < even; ++i) {
        if ((i & distance) == 0) network.steps[network.size++] = {i, i + distance};
      }
    }
    network.sort(even, count - even);
    network.merge({0, even}, {even, count - even}, 1);
    return network;
  }

  // Merges the sorted wires [0, left) and [left, left + right).
  static constexpr Network merging(int left, int right) {
    Network network;
    network.merge({0, left}, {left, right}, 1);
    return network;
  }

 private:
  struct Run {
    int first;
    int count;
  };

  constexpr void sort(int first, int count) {
    if (count < 2) return;
    const int left = count / 2;
    sort(first, left);
    sort(first + left, count - left);
    merge({first, left}, {first + left, count - left}, 1);
  }

  // Merges the runs' even members and their odd members; then only neighbours can be out of order.
  constexpr void merge(Run a, Run b, int stride) {
    if (a.count == 0 || b.count == 0) return;
    if (a.count == 1 && b.count == 1) {
      steps[size++] = {a.first, b.first};
      return;
    }
    merge({a.first, (a.count + 1) / 2}, {b.first, (b.count + 1) / 2}, 2 * stride);
    merge({a.first + stride, a.count / 2}, {b.first + stride, b.count / 2}, 2 * stride);
    const auto wire = [&](int i) { return i < a.count ? a.first + i * stride : b.first + (i - a.count) * stride; };
    for (int i = 1; i + 1 < a.count + b.count; i += 2) steps[size++] = {wire(i), wire(i + 1)};
  }
};

// Calls order(lower, upper) for each step of the network that make() returns.
template <class Make, class Order>
SEGSORT_DEVICE void run_network(Make /*make*/, Order order) {
  constexpr Network kNetwork = Make{}();
#pragma unroll
  for (int i = 0; i < kNetwork.size; ++i) order(kNetwork.steps[i].lower, kNetwork.steps[i].upper);
}

template <class Word>
SEGSORT_DEVICE void order_words(Word& lower, Word& upper) {
  const bool disordered = upper < lower;
  const Word least = disordered ? upper : lower;
  set_if(disordered, upper, lower);
  lower = least;
}

SEGSORT_DEVICE void order_words(u32& lower, u32& upper) {
  const u32 least = lesser(lower, upper);
  upper = greater(lower, upper);
  lower = least;
}

// With kSortedLeft, that many words are in order already, and so are the rest.
template <int kSortedLeft = 0, class Word, int kCount, int kStride>
SEGSORT_DEVICE void sort_words(Row<Word, kCount, kStride>& words) {
  run_network(
      [] { return kSortedLeft == 0 ? Network::sorting(kCount) : Network::merging(kSortedLeft, kCount - kSortedLeft); },
      [&](int lower, int upper) { order_words(words[lower], words[upper]); });
}

}  // namespace segsort
