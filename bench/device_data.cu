#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>

#include <cstdint>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <type_traits>

#include "device_data.h"

namespace bench {
namespace {

using std::uint32_t;
using std::uint64_t;

// The finalizer of SplitMix64.
__device__ uint64_t scramble(uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

template <class Key>
struct MakeKey {
  static constexpr bool kIsFloat = !std::is_integral_v<Key>;

  Distribution distribution;
  uint64_t count;

  // A float takes the top 24 bits, as a whole number.
  static __device__ Key from_bits(uint64_t bits) { return kIsFloat ? Key(float(bits >> 40)) : Key(bits); }

  __device__ Key operator()(uint64_t index) const {
    uint64_t bits = scramble(index);
    const auto normal = [&] { return normcdfinv((double(bits >> 11) + 0.5) * 0x1p-53); };
    switch (distribution) {
      case Distribution::kRandom:
        return kIsFloat ? Key(normal()) : Key(bits);
      case Distribution::kLowEntropy:
        for (uint64_t round = 1; round <= 4; ++round) bits &= scramble(index + (round << 40));
        return from_bits(bits);
      case Distribution::kFew:
        return from_bits(scramble(bits % 16));
      case Distribution::kClustered:
        return from_bits(scramble(bits % 4) >> 8 << 8 | (bits >> 32 & 0xff));
      case Distribution::kSorted:
        return Key(index);
      case Distribution::kReversed:
        return Key(count - index);
      case Distribution::kEqual:
        return Key(42);
      case Distribution::kLogNormal:
        return Key(exp(normal()) * (kIsFloat ? 1.0 : 1e6));
      case Distribution::kRounded:
        return kIsFloat ? Key(float(__nv_bfloat16(normal()))) : Key(bits >> 48 << 16);
      case Distribution::kDroppedOut:  // a product with a mask, whose zeros have either sign
        return kIsFloat ? Key(normal() * (bits % 10 < 3 ? 0 : 1)) : Key(bits % 10 < 3 ? 0 : bits);
      case Distribution::kOutliers:
        if (bits % 50 == 0) return cuda::std::numeric_limits<Key>::max();
        return Key(kIsFloat ? normal() : 1e6 + 1e5 * normal());
    }
    return {};
  }
};

template <class Key>
void fill_keys_as(const Buffer& keys, Distribution distribution) {
  const uint64_t count = keys.size() / sizeof(Key);
  thrust::tabulate(thrust::device, keys.data<Key>(), keys.data<Key>() + count, MakeKey<Key>{distribution, count});
}

template <class Key>
struct MakeMaskWord {
  Key* keys;
  uint64_t count;
  bool with_nans;

  __device__ uint32_t operator()(uint64_t word) const {
    uint32_t valid = 0;
    for (uint64_t item = 32 * word; item < 32 * word + 32 && item < count; ++item) {
      const uint64_t draw = scramble(~item) % 100;
      if (draw < 10)
        keys[item] = with_nans ? Key(__longlong_as_double(INT64_MAX)) : cuda::std::numeric_limits<Key>::max();
      if (draw == 10 && with_nans) keys[item] = Key(__longlong_as_double(0x7ff8LL << 48));
      if (draw >= 10) valid |= 1U << item % 32;
    }
    return valid;
  }
};

// Calls visit with a key of this kind.
template <class Visit>
void with_key_type(std::uint32_t kind, Visit visit) {
  if (kind == SEGSORT_U32) visit(uint32_t{});
  if (kind == SEGSORT_U64 || kind == SEGSORT_I64) visit(uint64_t{});
  if (kind == SEGSORT_U8) visit(std::uint8_t{});
  if (kind == SEGSORT_F16) visit(__half{});
  if (kind == SEGSORT_BF16) visit(__nv_bfloat16{});
  if (kind == SEGSORT_F32) visit(float{});
  if (kind == SEGSORT_F64) visit(double{});
}

template <class Value>
void fill_values_as(const Buffer& values) {
  thrust::sequence(thrust::device, values.data<Value>(), values.data<Value>() + values.size() / sizeof(Value));
}

}  // namespace

void fill_keys(const Buffer& keys, const ItemTypes& types, Distribution distribution) {
  with_key_type(types.key, [&](auto key) { fill_keys_as<decltype(key)>(keys, distribution); });
}

void fill_nulls(const Buffer& mask, const Buffer& keys, const ItemTypes& types, bool with_nans) {
  with_key_type(types.key, [&](auto key) {
    using Key = decltype(key);
    thrust::tabulate(thrust::device, mask.data<uint32_t>(), mask.data<uint32_t>() + mask.size() / sizeof(uint32_t),
                     MakeMaskWord<Key>{keys.data<Key>(), keys.size() / sizeof(Key), with_nans});
  });
}

void fill_values(const Buffer& values, const ItemTypes& types) {
  if (types.value_size == 4) fill_values_as<uint32_t>(values);
  if (types.value_size == 8) fill_values_as<uint64_t>(values);
}

// In one launch. thrust::equal makes one for each million bytes, and waits for it.
bool same_bytes(const Buffer& a, const Buffer& b) {
  return a.size() == b.size() &&
         thrust::inner_product(thrust::device, a.data<char>(), a.data<char>() + a.size(), b.data<char>(), true,
                               cuda::std::logical_and<>{}, cuda::std::equal_to<>{});
}

}  // namespace bench
