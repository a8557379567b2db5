// The only reader of a program's prelude. It turns the description there into the types that algorithms are given,
// bundled as a Job.
#pragma once

#include "io/segments.cuh"
#include "io/sink.cuh"
#include "io/source.cuh"
#include "io/validity.cuh"
#include "order/bit_range.cuh"
#include "order/comparator_order.cuh"
#include "order/encoding.cuh"
#include "order/nulls.cuh"
#include "order/radix_order.cuh"
#include "params.h"
#include "passes/filter/intake.cuh"
#include "passes/merge/intake.cuh"
#include "passes/partition/intake.cuh"
#include "passes/rank_runs/intake.cuh"
#include "policy.h"
#include "window/windows.cuh"

namespace segsort::config {

using namespace prelude;

using Key = Bytes<kTraits.key.size, kTraits.key.alignment>;
using Value = Bytes<greater(kTraits.value.size, 1), kTraits.value.alignment>;

// ---- What comes first ----

inline constexpr int kScalarSize = greater(kTraits.scalar_size, 1);
inline constexpr bool kNanIsLast = kNanOrder == NanOrder::kLast || (kNanOrder == NanOrder::kGreatest && !kDescending);
using Float = FloatFormat<kScalarSize, kScalar.mantissa_bits, kDescending>;
using Encoding =
    Choose<kScalar.number != Number::kFloat,
           IntegerEncoding<kScalarSize, kScalar.number == Number::kSigned, kDescending>,
           Choose<kNanOrder == NanOrder::kTotalOrder, TotalOrderEncoding<Float>, NumericEncoding<Float, kNanIsLast>>>;
using Bits = Choose<kBitRange.size == 0, AllBits<kScalarSize>,
                    BitRange<kBitRange.size, kBitRange.is_signed, kBitRange.first, kBitRange.count>>;
using Nulls = NullPlacement<kNullOrder != NullOrder::kNotNullable, kNullOrder == NullOrder::kFirst>;
using Order = Choose<Less::kExists, ComparatorOrder<Key, Less, kDescending, Nulls>,
                     RadixOrder<Key, Project, Bits, Encoding, Nulls>>;

// ---- Where items are, and where they go ----

using Rows = Choose<kHasLengths, RowsWithLengths<Length, LengthReader>, FixedRows>;
using Segments = Choose<kHasOffsets, Offsets<Offset, BeginReader, EndReader, kEndIsNextBegin>, Rows>;
using Values = Choose<kIndex == Index::kNone, Column<Value, ValueReader, kValues>,
                      PositionColumn<Value, Choose<kIndex == Index::kInArray, InArray, InSegment>>>;
using Source = BasicSource<Column<Key, KeyReader, kKeys>, Values, (kTraits.value.size > 0),
                           Choose<Nulls::kExist, InputMasks, NoValidity>>;
using Sink = BasicSink<Key, Value, kWritesKeys, Choose<Nulls::kExist, OutputMask<Nulls>, NoValidity>>;

// ---- Which ranks are wanted ----

using Window = Choose<kTraits.top_k, FirstK<Choose<kHasKPerSegment, KPerSegment<KNumber, KReader>, OneK>>, AllRanks>;

// ---- Which passes take the segments that are too long for the chip ----

using SortsLong = Choose<Less::kExists, merge::Intake, partition::Intake>;
using Unfiltered = Choose<kTraits.may_rank_runs(), rank_runs::Intake<SortsLong>, SortsLong>;
using LongSegments = Choose<kTraits.filters(), filter::Intake<SortsLong, Unfiltered>, Unfiltered>;

struct Job {
  using Key = config::Key;
  using Value = config::Value;
  using Order = config::Order;
  using Segments = config::Segments;
  using Source = config::Source;
  using Sink = config::Sink;
  using Window = config::Window;
  using LongSegments = config::LongSegments;

  static constexpr Traits kTraits = prelude::kTraits;
  static constexpr Policy kPolicy = policy_for(kArch, kTraits);

  const Params& params;

  SEGSORT_DEVICE const Arguments& args() const { return params.args; }
  SEGSORT_DEVICE Order order() const { return {args()}; }
  SEGSORT_DEVICE Segments segments() const { return {args()}; }
  SEGSORT_DEVICE Sink sink(Place place) const { return {args(), place}; }
  SEGSORT_DEVICE Window window() const { return {args()}; }

  // Rows of the input have strides, so a source of its items must know which one it reads.
  SEGSORT_DEVICE Source source(Place place, i64 segment_begin = 0) const { return {args(), place, segment_begin}; }
  SEGSORT_DEVICE Source source_around(Place place, i64 index) const {
    return {args(), place, 0, segments().row_of(index)};
  }
  SEGSORT_DEVICE Source input_of(const Segment& segment) const {
    return {args(), kInput, 0, Segments::kAreRows ? segment.index : 0};
  }

  // The key for unused outputs lies among the operators' states.
  SEGSORT_DEVICE Key fill() const {
    return simt::bit_cast<Key>(
        *reinterpret_cast<const Untyped<Key>*>(reinterpret_cast<const char*>(&args()) + kFillOffset));
  }
};

// What a kernel is launched with.
struct alignas(kArgumentAlignment) Argument {
  Params params;
  char states[greater<int>(kArgumentSize - int{sizeof(Params)}, 1)];
};

}  // namespace segsort::config
