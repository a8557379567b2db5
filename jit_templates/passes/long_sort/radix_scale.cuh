// The scales (see scales.cuh) of radix keys.
#pragma once

#include "passes/long_sort/even_cells.cuh"
#include "passes/long_sort/sample.cuh"
#include "passes/long_sort/splitters.cuh"

namespace segsort::long_sort {

// Keys of 8 bits are their own buckets.
template <class Job>
struct ByteScale {
  static constexpr int kFewestBuckets = 256;
  static constexpr int kMostBuckets = 256;
  using Storage = Sample<Job>;

  static SEGSORT_DEVICE Verdict make(const auto&... /*as_for_any_scale*/) { return {1, 0, kMostBuckets}; }

  SEGSORT_DEVICE void find_buckets(const auto& order, const auto& keys, int /*buckets*/, auto& found) const {
#pragma unroll
    for (int i = 0; i < keys.kKeys; ++i) found[i] = order.encoding().encode(keys.scalar(i));
  }
};

// Wider keys get the cheapest of three kinds of buckets that suits their sample.
template <class Job>
class RadixScale {  // NOLINT(bugprone-tagged-union-member-count): it miscounts the enum of a template
  using Encoding = typename Job::Order::Encoding;
  using RadixKey = typename Encoding::RadixKey;
  using Tree = Splitters<Job>;

 public:
  static constexpr int kFewestBuckets = 0;
  static constexpr int kMostBuckets = Job::kPolicy.long_sort.most_buckets();

  struct Storage : Sample<Job> {
    EvenCells<Encoding> even;
  };

  SEGSORT_DEVICE Verdict make(const Job& job, const Team& team, Storage& storage, int buckets) {
    const SampledKeys<Job> sample(job, team, storage);
    const RadixKey span = sample.bounds.high - sample.bounds.low;
    const bool leads = team.thread() == 0;
    if (simt::uniform(span < RadixKey(buckets - 2) ? 1 : 0) != 0) {
      simt::trace(Path::kLongSortDenseKeys);
      const RadixKey first = sample.bounds.low - lesser<RadixKey>((buckets - span) / 2, sample.bounds.low);
      if (leads) kind_ = Kind::kDense;
      if (leads) first_ = first;
      return {1, first > 0, u16(buckets - 2)};
    }
    const bool is_even = storage.even.make(team, sample, buckets, reinterpret_cast<u32*>(storage.room));
    if (leads) kind_ = is_even ? Kind::kEven : Kind::kSplitters;
    if (!is_even) return splitters_.make(team, sample, buckets, reinterpret_cast<RadixKey*>(storage.room));
    if (const int i = team.thread(); i < int(sizeof(even_) / sizeof(u32)))
      reinterpret_cast<u32*>(&even_)[i] = reinterpret_cast<const u32*>(&storage.even)[i];
    return {};
  }

  SEGSORT_DEVICE void find_buckets(const auto& order, const auto& keys, int buckets, auto& found) const {
    const Encoding encoding = order.encoding();
    const auto by = [&](auto bucket_of) {
#pragma unroll
      for (int i = 0; i < keys.kKeys; ++i) found[i] = bucket_of(keys.scalar(i));
    };
    const Kind kind = Kind(simt::uniform(int(kind_)));
    if (kind == Kind::kEven) {
      by([&](RadixKey scalar) { return even_.bucket_of(encoding, scalar); });
    } else if (kind == Kind::kDense) {
      by([&](RadixKey scalar) {
        return u32(lesser<RadixKey>(greater(encoding.encode(scalar), first_) - first_, buckets - 1));
      });
    } else if (simt::uniform(splitters_.is_deep() ? 1 : 0) != 0) {
      by([&](RadixKey scalar) { return splitters_.template bucket_of<Tree::kDeep>(encoding, scalar, buckets); });
    } else {
      by([&](RadixKey scalar) { return splitters_.template bucket_of<Tree::kShallow>(encoding, scalar, buckets); });
    }
  }

 private:
  // Dense keys, such as ids, have a bucket for each radix key. The outer two also take all keys beyond them.
  enum class Kind : int { kDense, kEven, kSplitters };

  union {
    RadixKey first_;
    EvenCells<Encoding> even_;
    Tree splitters_;
  };
  Kind kind_;
};

}  // namespace segsort::long_sort
