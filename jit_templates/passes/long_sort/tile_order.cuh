// The task of a tile: order a chunk by bucket on chip, stably, and write it whole, with the slots where buckets start.
#pragma once

#include "block/deal.cuh"
#include "passes/long_sort/scales.cuh"
#include "passes/long_sort/task.cuh"
#include "tile/tile_io.cuh"

namespace segsort::long_sort {

template <class Job>
class TileOrder {
  using Order = typename Job::Order;
  using KeyCell = typename Order::KeyCell;
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;
  static constexpr int kItems = kPolicy.tile.items_per_thread;
  using Tile = TileFor<Job, kPolicy.tile>;

  // Equal keys with nothing beside them cannot be told apart. They go straight to their places, in any order.
  static constexpr bool kIsStable = !Job::kTraits.keys_are_recoverable || Job::Source::kHasValues;

  // Wider keys leave too few registers for a search, and are read from the tile if they go there anyway.
  static constexpr bool kKeysLeaveRegisters = sizeof(KeyCell) > 4 && Job::Source::kHasValues;

  static constexpr int kScaleWords = words_on_chip<Job>();

  using Dealer = Deal<kPolicy.tile.threads / kWarpSize, kItems, kPolicy.buckets_per_thread(), kIsStable, kPolicy.crowd>;
  using Words = typename Dealer::Words;

 public:
  using Storage = Choose<(kScaleWords > 0), Scale<Job>, NoStorage>;

  SEGSORT_DEVICE TileOrder(const RoundView<Job>& round, const Tile& tile, const Task<kPolicy>& task)
      : round_(round), tile_(tile), task_(task) {}

  SEGSORT_DEVICE void run(Storage& storage) {
    const Team& team = tile_.team;
    const int buckets = simt::uniform(task_.buckets);
    const Dealer dealer(team, tile_.words, buckets + kWarpSize);  // each lane has one for its empty slots
    const Scale<Job>& scale = stage_scale(storage, [&] {
      with_io<true>([&](const auto& io) { load(io); });
      dealer.clear();
    });
    if constexpr (kKeysLeaveRegisters) store_keys();
    const bool is_stable = needs_stable_order();

    Words words;
    scale.find_buckets(round_.job.order(), *this, buckets, words);
    const auto span = task_.span();
    if (span.length < (team.warp + 1) * kPolicy.tile.slots_per_warp())
      for_each_slot<kItems>(
          team, [&](Slot slot) { simt::set_if(!holds(span, slot), words[slot.item], buckets + team.lane); });
    if (is_stable && !kKeysLeaveRegisters && Job::Key::kIsNarrow) store_keys();
    dealer.place(words, [&](int bucket, u32 start, u32 next_start) { tell(bucket, start, next_start); });
    is_stable ? write_by_origins(dealer, words) : write_keys(words);
  }

  // ---- The keys of this thread's stripe, for a scale. An empty slot gives some key ----

  static constexpr int kKeys = kItems;

  SEGSORT_DEVICE auto scalar(int item) const {
    return round_.job.order().scalar_of(cell(item), !Order::kCallsOperator || holds(task_.span(), slot_of(item)));
  }

  template <class Use>
  SEGSORT_DEVICE bool with_key(int item, Use use) const {
    if constexpr (Job::Key::kIsNarrow) {
      const auto key = untyped(cell(item));
      return use(&key);
    } else {
      const int slot = slot_of(item);
      const i64 index =
          task_.has_strips ? task_.strips(tile_.team).some_index(slot, 0) : task_.span().some_index(slot, 0);
      return source().keys().with_item(index, use);
    }
  }

 private:
  // Bare floats differ from their equals only if they are -0 or NaNs. Also a barrier.
  SEGSORT_DEVICE bool needs_stable_order() const {
    if constexpr (kIsStable && Job::kTraits.keys_are_scalars && !Job::Source::kHasValues) {
      using Encoding = typename Order::Encoding;
      bool has_twin = false;
#pragma unroll
      for (const KeyCell key : cells_.at) has_twin |= key == Encoding::kSignBit || Encoding::is_nan(key);
      return tile_.team.any(has_twin);
    }
    tile_.team.sync();
    return kIsStable;
  }

  SEGSORT_DEVICE Slot slot_of(int item) const { return {tile_.team.warp * kWarpSize * kItems + tile_.team.lane, item}; }
  SEGSORT_DEVICE KeyCell cell(int item) const { return kKeysLeaveRegisters ? tile_.keys[slot_of(item)] : cells_[item]; }
  SEGSORT_DEVICE void store_keys() const {
    for_each_slot<kItems>(tile_.team, [&](Slot slot) { tile_.keys[slot] = cells_[slot.item]; });
  }
  SEGSORT_DEVICE auto source() const {
    return round_.job.source_around(Place(simt::uniform(int(task_.from))), task_.span().begin);
  }

  // Strips cost two more reads of shared memory for each item, so they have code of their own where items are read.
  template <bool kReads, class Use>
  SEGSORT_DEVICE void with_io(Use use) const {
    const auto sink = round_.job.sink(simt::uniform(int(task_.to)) == kRing ? kRing : kSpare);
    const auto through = [&]<class Layout>(const Layout& layout, const auto& from) {
      use(TileIo<Job, Tile, Streamed<Layout, Reuse::kLikely>>{tile_, {layout}, from, sink});
    };
    if (kReads && simt::uniform(task_.has_strips ? 1 : 0) != 0)
      return through(task_.strips(tile_.team), round_.job.source(kSpare));
    through(task_.span(), source());
  }

  // Calls meanwhile() while the scale is on its way to the chip.
  SEGSORT_DEVICE const Scale<Job>& stage_scale(Storage& storage, auto meanwhile) const {
    constexpr int kThreads = kPolicy.tile.threads;
    const Scale<Job>& scale = scale_of(round_, task_.range);
    const int thread = simt::thread_index();
    u32 words[kScaleWords / kThreads + 1];
#pragma unroll
    for (int i = 0; i * kThreads < kScaleWords; ++i)
      words[i] = simt::load_if(i * kThreads + thread < kScaleWords,
                               reinterpret_cast<const u32*>(&scale) + i * kThreads + thread, 0U);
    meanwhile();
#pragma unroll
    for (int i = 0; i * kThreads < kScaleWords; ++i) {
      if (i * kThreads + thread < kScaleWords) reinterpret_cast<u32*>(&storage)[i * kThreads + thread] = words[i];
    }
    return kScaleWords > 0 ? reinterpret_cast<const Scale<Job>&>(storage) : scale;
  }

  SEGSORT_DEVICE void load(const auto& io) {
    if constexpr (Job::kTraits.keys_are_scalars) {
      cells_ = Mover(io.source.keys()).load(tile_.team, io.layout, 0);
    } else if constexpr (Order::kHasRadixKeys) {
      cells_ = round_.job.order().load(tile_.team, io.layout, io.source.keys());
    } else if constexpr (Job::Key::kIsNarrow) {
      cells_ =
          Mover(io.source.keys()).load(tile_.team, io.layout, cell_of(io.source.keys()[io.layout.some_index(0, 0)]));
    }
    io.fetch_values_early();
  }

  SEGSORT_DEVICE void tell(int bucket, u32 start, u32 next_start) const {
    if (bucket > task_.buckets) return;
    const Starts starts = task_.starts;
    u16* own = simt::global(starts.own) + u64(bucket) * starts.stride;
    if (starts.totals == nullptr) {
      own[0] = u16(start);
      if (bucket < task_.buckets) own[starts.stride] = u16(next_start);
    } else {
      *reinterpret_cast<u32*>(own) = next_start << 16 | start;
      simt::atomic_add(reinterpret_cast<u64*>(simt::global(starts.totals) + bucket), u64{next_start} << 32 | start);
    }
  }

  SEGSORT_DEVICE void write_keys(const Words& places) const {
    auto* ordered = kPolicy.tile.key_bytes > 0 ? tile_.keys : reinterpret_cast<KeyCell*>(tile_.words);
#pragma unroll
    for (int i = 0; i < kItems; ++i) ordered[u16(places[i])] = cells_[i];
    tile_.team.sync();
    with_io<false>([&](const auto& io) { io.write_keys_as([&](int slot) { return ordered[slot]; }); });
  }

  SEGSORT_DEVICE void write_by_origins(const Dealer& dealer, const Words& places) const {
    dealer.template list_origins<Job::kPolicy.merge_sort>(places);
    with_io<kPolicy.tile.values_replace_keys>([&](const auto& io) {
      io.write_keys(0xffff);
      io.write_values(0xffff);
    });
  }

  const RoundView<Job> round_;
  const Tile& tile_;
  const Task<kPolicy>& task_;
  Stripe<KeyCell, kItems> cells_{};
};

}  // namespace segsort::long_sort
