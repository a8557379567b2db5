// The only reader of a program's prelude. It turns the description there into the types that algorithms are given,
// bundled as a Job.
#pragma once

#include "io/group_ids.cuh"
#include "io/nans_as_nulls.cuh"
#include "io/ranks.cuh"
#include "io/segments.cuh"
#include "io/sink.cuh"
#include "io/source.cuh"
#include "io/validity.cuh"
#include "order/bit_range.cuh"
#include "order/columns.cuh"
#include "order/comparator_order.cuh"
#include "order/encoding.cuh"
#include "order/nulls.cuh"
#include "order/radix_order.cuh"
#include "params.h"
#include "passes/filter/intake.cuh"
#include "passes/long_sort/intake.cuh"
#include "passes/rank_runs/intake.cuh"
#include "passes/tally/intake.cuh"
#include "policy.h"
#include "window/some_ranks.cuh"

namespace segsort::config {

using namespace prelude;

using Key = Bytes<kTraits.key.size, kTraits.key.alignment>;
using Value = Bytes<greater(kTraits.value.size, 1), kTraits.value.alignment>;

// ---- What comes first ----

template <ScalarType kType, class Format>
using FloatEncoding = Choose<kType.has_total_order, TotalOrderEncoding<Format>, NumericEncoding<Format>>;

template <int kSize, ScalarType kType, class Known>
using EncodingFor =
    Choose<kType.number == Number::kFloat, FloatEncoding<kType, FloatFormat<kSize, kType.mantissa_bits, Known>>,
           Choose<kType.number == Number::kTime, TimeEncoding<Known>, IntegerEncoding<kSize, Known>>>;

template <class Type>
struct Described;
template <int kSize, ScalarType kType, class Known, class ItsNulls>
struct Described<ColumnType<kSize, kType, Known, ItsNulls>> {
  using Type = KeyColumn<EncodingFor<kSize, kType, Known>, ItsNulls, kJoinsReversibly>;
};
template <class... Each>
struct Described<ColumnTypes<Each...>> {
  using Type =
      KeyColumns<Position, Choose<kStandsIn, ColumnsOfGivenTypes<kColumnsOffset, typename Described<Each>::Type...>,
                                  ColumnsOfKnownTypes<kColumnsOffset, typename Described<Each>::Type...>>>;
};

inline constexpr int kScalarSize = greater(kTraits.scalar_size, 1);
using Columns = Described<ColumnList>::Type;
using Encoding = EncodingFor<kScalarSize, kScalar, KnownSense>;
using Bits = Choose<kBitRange.size == 0, AllBits<kScalarSize>,
                    BitRange<kBitRange.size, kBitRange.is_signed, kBitRange.first, kBitRange.count>>;
template <class ItsEncoding>
using RadixOrderBy = RadixOrder<Key, Choose<Columns::kExists, Columns::Projection, Project>, Bits, ItsEncoding, Nulls>;
using Order =
    Choose<Less::kExists, ComparatorOrder<Key, Less, KnownSense{}.flip() != 0, Nulls>, RadixOrderBy<Encoding>>;

// ---- Where items are, and where they go ----

using Rows = Choose<kTraits.has_lengths, RowsWithLengths<Length, LengthReader>, FixedRows>;
using Segments = Choose<kTraits.has_offsets, Offsets<Offset, BeginReader, EndReader, kEndIsNextBegin>, Rows>;
using Ids = Choose<kTraits.answer == Answer::kGroups, GroupIds<GroupId>, NoOperator>;
using Keys = Column<Key, Choose<Columns::kExists, Columns, Choose<Ids::kExists, Ids, KeyReader>>, kKeys>;
template <Index kFrom>
using CountingFor = Choose<kFrom == Index::kInArray, InArray, Choose<kFrom == Index::kInRow, InRow, InSegment>>;
using Values = Choose<kIndex == Index::kNone,
                      Column<Value, Choose<kCarriesEarlierPositions, EarlierPositions<Position>, ValueReader>, kValues>,
                      PositionColumn<Value, CountingFor<kIndex>>>;
inline constexpr bool kOmitsNans = kLeavesOutNans && kScalar.number != Number::kInteger;
using Masks = Choose<kOmitsNans, NansAsNulls<Keys, Segments, Encoding>, InputMasks>;
using Source = BasicSource<Keys, Values, (kTraits.value.size > 0), Choose<Nulls::kExist, Masks, NoValidity>>;
using Ranks = Choose<kTraits.answer == Answer::kRanks, RankOutput<RankMethod(kMethod), Result, kLeavesOutNans>,
                     Choose<kTraits.numbers_items(), InverseOutput<Result>, NoRanks>>;
using Sink = BasicSink<Key, Value, kWritesKeys, Choose<Nulls::kExist, OutputMask<Nulls>, NoValidity>,
                       Choose<kTraits.ranks_on_chip(), Ranks, NoRanks>, Choose<kSplitsKeys, Columns, NoOperator>>;

// ---- Which ranks are wanted ----

using TopK = FirstK<Choose<kHasKPerSegment, KPerSegment<KNumber, KReader>, OneK>>;
using Quantiles = SomeRanks<SelectMethod(kMethod), kPropagatesNans, kWantedOffset>;
using Window = Choose<kTraits.top_k, TopK, Choose<kTraits.answer == Answer::kQuantiles, Quantiles, AllRanks>>;

// ---- Which passes take the segments that are too long for the chip ----

using SortsLong =
    Choose<kTraits.refills() || kTraits.may_scatter(), tally::Intake<long_sort::Intake>, long_sort::Intake>;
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
  using KNumber = prelude::KNumber;

  // For a pass that has code for each direction of floats.
  template <bool kDescending>
  using OrderInDirection = RadixOrderBy<EncodingFor<
      kScalarSize, kScalar, FixedSense<Sense::of(kScalarSize, false, kDescending).flip, KnownSense::nan_is_least()>>>;
  static constexpr bool kReadsDirectionOfF32 =
      !KnownSense::kKnowsFlip && kScalar.number == Number::kFloat && kScalarSize == 4;

  // For the passes that answer from the sorted copy.
  using Columns = config::Columns;
  using Ranks = config::Ranks;
  using Quantiles = config::Quantiles;
  using Ids = config::Ids;
  using Result = prelude::Result;
  using Position = prelude::Position;  // if that copy has those
  static constexpr Number kKeyNumber = kScalar.number;
  static constexpr bool kOmitsNans = config::kOmitsNans;

  static constexpr Traits kTraits = prelude::kTraits;
  static constexpr Policy kPolicy = policy_for(kArch, kTraits);

  // Whether items are told apart by nothing but their radix keys, so that ties may go either way and the keys can be
  // decoded afterwards. Putting nulls back in, and keeping only some items, both need origins.
  static constexpr bool kItemsAreRadixKeys =
      kTraits.keys_are_recoverable && !Source::kHasValues && !Nulls::kExist && !Window::kMayDrop;

  static constexpr bool kPiecesAreWords = kTraits.keys_are_words() || kTraits.are_words_but_for_twins();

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

  // Where in its segment the item at this index of the sorted copy has come from.
  SEGSORT_DEVICE u64 origin_of(const Segment& segment, i64 index, bool exists = true) const {
    const auto* positions = simt::global(static_cast<const Position*>(args().values[kSpare]));
    return simt::load_if(exists, positions + index, Position{0}) -
           u64(CountingFor<kSortedIndex>::of_first(args().rows, segment.begin));
  }

  // For top-p.
  static constexpr bool kWritesProbabilities = kMethod == 1;
  SEGSORT_DEVICE const SamplingArguments& sampling() const {
    return state_at<SamplingArguments>(args(), kSamplingOffset);
  }

  // For unused outputs.
  template <class T = Key>
  SEGSORT_DEVICE T fill() const {
    return simt::bit_cast<T>(state_at<Untyped<T>>(args(), kFillOffset));
  }

  // Of an output that no item goes to.
  SEGSORT_DEVICE void write_unused(i64 index) const {
    sink(kOutput).template write_unused<Source::Values::kIsPositions>(index, fill());
    write_unused_value(index);
  }

  SEGSORT_DEVICE void write_unused_value(i64 index) const {
    if constexpr (kValueFillOffset != 0 && !Source::Values::kIsPositions) {
      if (args().top_k.fills_values) sink(kOutput).values()[index] = state_at<Value>(args(), kValueFillOffset);
    }
  }
};

// What a kernel is launched with.
struct alignas(kArgumentAlignment) Argument {
  Params params;
  char states[greater<int>(kArgumentSize - int{sizeof(Params)}, 1)];
};

}  // namespace segsort::config
