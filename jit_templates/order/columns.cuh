// The order of several columns of keys. Their radix keys, each below a bit for its nulls, are joined into one number
// with the first column highest. The sort sees that number, through a reader, as a plain unsigned key. If it has over
// kBitsInRound bits, the sort runs in rounds from the lowest bits up, each on the order that the one before has left.
#pragma once

#include "io/cell.cuh"
#include "io/operator.cuh"

namespace segsort {

template <class Encoding, class Nulls>
struct KeyColumn {
  using Key = Unsigned<Encoding::kBits / 8>;
  static constexpr int kBits = Encoding::kBits + (Nulls::kExist ? 1 : 0);
  static constexpr bool kIsNullable = Nulls::kExist;

  const ColumnArguments& args;

  SEGSORT_DEVICE Key operator[](i64 item) const { return simt::global(static_cast<const Key*>(args.keys_in))[item]; }

  SEGSORT_DEVICE bool is_valid(i64 item) const {
    if constexpr (!Nulls::kExist) return true;
    const i64 bit = args.mask.bit_offset + item;
    const bool has_mask = args.mask.bits != nullptr;
    return (simt::load_if<u8>(has_mask, args.mask.bits + (has_mask ? bit >> 3 : 0), 0xff) >> (bit & 7) & 1) != 0;
  }

  // Its share of a number in which its lowest bit is at `shift`, which may be outside the number.
  template <class Joined>
  SEGSORT_DEVICE Joined bits_at(int shift, i64 item) const {
    const bool valid = is_valid(item);
    const auto radix_key = Joined(Encoding::encode((*this)[item]));
    const Joined null_bit = Nulls::kExist && valid == Nulls::kFirst ? 1 : 0;
    return shifted<Joined>(valid ? radix_key : 0, shift) | shifted(null_bit, shift + Encoding::kBits);
  }

 private:
  template <class Joined>
  static SEGSORT_DEVICE Joined shifted(Joined bits, int shift) {
    constexpr int kWidth = 8 * sizeof(Joined);
    return shift <= -kWidth || shift >= kWidth ? 0 : shift < 0 ? bits >> -shift : bits << shift;
  }
};

// A reader (io/operator.cuh) of the positions that the last round has sorted. Overlapping segments may leave any.
template <class Position>
struct EarlierPositions {
  static constexpr bool kExists = true;

  static SEGSORT_DEVICE i64 at(const Arguments& args, i64 index) {
    const auto* earlier = static_cast<const Position*>(args.round.earlier_positions);
    return earlier == nullptr ? index : i64(lesser<u64>(simt::global(earlier)[index], args.num_items - 1));
  }

  template <class Result>
  static SEGSORT_DEVICE Result call(const Arguments& args, const Untyped<i64>* index) {
    return simt::bit_cast<Result>(Position(at(args, simt::bit_cast<i64>(*index))));
  }
};

// A reader of the joined keys. Each column's arguments lie among the operators' states.
template <int kStateOffset, class Position, class... Each>
struct KeyColumns {
  static constexpr bool kExists = sizeof...(Each) > 0;
  static constexpr int kBits = (0 + ... + Each::kBits);

  template <class Visit>
  static SEGSORT_DEVICE void for_each(const Arguments& args, Visit visit) {
    const auto* next = &state_at<ColumnArguments>(args, kStateOffset);
    (visit(Each{*next++}), ...);
  }

  template <class Result>
  static SEGSORT_DEVICE Result call(const Arguments& args, const Untyped<i64>* index) {
    using Joined = Unsigned<greater<int>(sizeof(Result), 4)>;
    constexpr bool kHasRounds = kBits > kBitsInRound;
    const i64 given = simt::bit_cast<i64>(*index);
    const i64 item = kHasRounds ? EarlierPositions<Position>::at(args, given) : given;
    int shift = kBits - (kHasRounds ? kBitsInRound * args.round.number : 0);
    Joined joined = 0;
    for_each(args, [&](auto column) {
      constexpr int kItsBits = decltype(column)::kBits;
      shift -= kItsBits;
      if (-kItsBits < shift && shift < kBitsInRound) joined |= column.template bits_at<Joined>(shift, item);
    });
    return simt::bit_cast<Result>(Unsigned<sizeof(Result)>(joined));
  }
};

}  // namespace segsort
