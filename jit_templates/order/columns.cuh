// The order of several columns of keys. Their radix keys, each below a bit for its nulls, are joined into one number
// with the first column highest. The sort sees that number, through a reader, as a plain unsigned key. If it has over
// kBitsInRound bits, the sort runs in rounds from the lowest bits up, each on the order that the one before has left.
//
// Columns with no nulls that fit in one number can be joined reversibly, and split again where they are written. A
// float is then joined as it is, since its radix key does not tell -0 from 0, and a projection encodes it.
#pragma once

#include "io/cell.cuh"
#include "io/operator.cuh"

namespace segsort {

template <class Encoding, class Nulls, bool kIsReversible>
struct KeyColumn {
  using Key = Unsigned<Encoding::kBits / 8>;
  using Item = Bytes<sizeof(Key), sizeof(Key)>;
  static constexpr int kBits = Encoding::kBits + (Nulls::kExist ? 1 : 0);
  static constexpr bool kIsNullable = Nulls::kExist;
  static constexpr bool kIsWhole = false;  // as a Mover's share
  static constexpr bool kIsJoinedAsItIs = kIsReversible && Encoding::kSharesRadixKeys;

  const ColumnArguments& args;
  int shift;  // of its lowest bit in the joined number, which may be outside that

  SEGSORT_DEVICE Key operator[](i64 item) const { return simt::global(static_cast<const Key*>(args.keys_in))[item]; }
  SEGSORT_DEVICE Item* output() const { return simt::global(static_cast<Item*>(args.keys_out)); }
  SEGSORT_DEVICE Key fill() const { return simt::bit_cast<Key>(*reinterpret_cast<const Untyped<Key>*>(args.fill)); }

  SEGSORT_DEVICE bool is_valid(i64 item) const {
    if constexpr (!Nulls::kExist) return true;
    const Mask& mask = args.mask;
    const i64 bit = mask.bit_offset + item;
    const i64 byte = mask.bits == nullptr ? 0 : mask.has_bytes() ? item : bit >> 3;
    return (simt::load_if(mask.bits != nullptr, mask.bits + byte, u8{0xff}) &
            (mask.has_bytes() ? 0xff : 1 << (bit & 7))) != 0;
  }

  SEGSORT_DEVICE bool are_equal(i64 item, i64 other) const {
    return is_valid(item) == is_valid(other) &&
           (!is_valid(item) || encoding().encode((*this)[item]) == encoding().encode((*this)[other]));
  }

  // An item's share of the joined number.
  template <class Joined>
  SEGSORT_DEVICE Joined bits_at(i64 item) const {
    const bool valid = is_valid(item);
    const auto bits = Joined(kIsJoinedAsItIs ? (*this)[item] : encoding().encode((*this)[item]));
    const Joined null_bit = Nulls::kExist && valid == Nulls::come_first(args.sense) ? 1 : 0;
    return shifted<Joined>(valid ? bits : 0, shift) | shifted(null_bit, shift + Encoding::kBits);
  }

  // These two take a number that was joined reversibly: its key, and its share of the radix key.
  template <class Joined>
  SEGSORT_DEVICE Cell<Item> of(Joined joined) const {
    return kIsJoinedAsItIs ? Key(joined >> shift) : encoding().decode(Key(joined >> shift));
  }

  template <class Joined>
  SEGSORT_DEVICE Joined encoded(Joined joined) const {
    return Joined(kIsJoinedAsItIs ? encoding().encode(of(joined)) : Key(joined >> shift)) << shift;
  }

 private:
  SEGSORT_DEVICE Encoding encoding() const { return encoding_for<Encoding>(args.sense); }

  template <class Joined>
  static SEGSORT_DEVICE Joined shifted(Joined bits, int by) {
    constexpr int kWidth = 8 * sizeof(Joined);
    return by <= -kWidth || by >= kWidth ? 0 : by < 0 ? bits >> -by : bits << by;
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

// Two kinds of list of the columns, whose arguments lie among the operators' states. Each has:
//   for_each(args, visit)  which gives a KeyColumn for each
//   work_on_item(work)     which returns work()
template <int kStateOffset, class... Each>
struct ColumnsOfKnownTypes {
  static constexpr bool kExists = sizeof...(Each) > 0;
  static constexpr int kBits = (0 + ... + Each::kBits);
  static constexpr bool kHasRounds = kBits > kBitsInRound;
  static constexpr bool kProjects = (Each::kIsJoinedAsItIs || ...);

  static SEGSORT_DEVICE void for_each(const Arguments& args, auto visit) {
    const auto* next = &state_at<ColumnArguments>(args, kStateOffset);
    int shift = kBits - (kHasRounds ? kBitsInRound * args.round.number : 0);
    (visit(Each{*next++, shift -= Each::kBits}), ...);
  }

  static SEGSORT_DEVICE auto work_on_item(auto work) { return work(); }
};

// The kernels of a stand-in serve columns of any of these types, for one round. The work on an item is then too much
// code to repeat for each.
template <int kStateOffset, class... Types>
struct ColumnsOfGivenTypes {
  static constexpr bool kExists = true;
  static constexpr bool kHasRounds = false;
  static constexpr bool kProjects = (Types::kIsJoinedAsItIs || ...);

  static SEGSORT_DEVICE void for_each(const Arguments& args, auto visit) {
    const auto* next = &state_at<ColumnArguments>(args, kStateOffset);
#pragma unroll 1
    do {
      int type = 0;
      ((next->type == type++ ? visit(Types{*next, next->shift}) : void()), ...);
    } while ((next++)->shift > 0);
  }

  __attribute__((noinline)) static auto work_on_item(auto work) { return work(); }
};

// A reader of the joined keys.
template <class Position, class List>
struct KeyColumns : List {
  using List::for_each, List::work_on_item;

  template <class Result>
  static SEGSORT_DEVICE Result call(const Arguments& args, const Untyped<i64>* index) {
    const i64 given = simt::bit_cast<i64>(*index);
    const i64 item = List::kHasRounds ? EarlierPositions<Position>::at(args, given) : given;
    return work_on_item([&args, item] {
      NumberFor<Result> joined = 0;
      for_each(args, [&](auto column) {
        if (-decltype(column)::kBits < column.shift && column.shift < kBitsInRound)
          joined |= column.template bits_at<NumberFor<Result>>(item);
      });
      return simt::bit_cast<Result>(Unsigned<sizeof(Result)>(joined));
    });
  }

  static SEGSORT_DEVICE bool are_equal(const Arguments& args, i64 item, i64 other) {
    bool are = true;
    for_each(args, [&](auto column) { are = are && column.are_equal(item, other); });
    return are;
  }

  struct Projection {
    static constexpr bool kExists = List::kProjects;

    template <class Result>
    static SEGSORT_DEVICE Result call(const Arguments& args, const void* key) {
      const NumberFor<Result> joined = simt::bit_cast<Result>(*static_cast<const Untyped<Result>*>(key));
      return work_on_item([&args, joined] {
        NumberFor<Result> radix_key = 0;
        for_each(args, [&](auto column) { radix_key |= column.encoded(joined); });
        return Result(radix_key);
      });
    }
  };

 private:
  template <class Result>
  using NumberFor = Unsigned<greater<int>(sizeof(Result), 4)>;
};

}  // namespace segsort
