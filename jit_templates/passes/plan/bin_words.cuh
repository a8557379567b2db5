// The words of a warp's bins, each a prefix of a key above its origin, and the steps that all sorts of them take.
#pragma once

#include "block/settle_ties.cuh"
#include "order/prefix.cuh"
#include "tile/word_sort.cuh"
#include "warp/bitonic.cuh"
#include "warp/select.cuh"

namespace segsort::plan {

// The ways to tell keys apart. Keys that defeat one tend to do so in tile after tile, so a warp remembers which has
// served. All keys start with the first; floats go on to the second, and integers to the last three.
enum Way { kLeadingBits, kRounds, kFields, kOctaves, kWholeKeys };

template <class Job, class Io>
class BinWords {
 public:
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using RadixKey = typename Order::RadixKey;
  static constexpr PlanPolicy kPolicy = Job::kPolicy.plan;
  static constexpr int kItems = Io::kItems;
  using Words = Row<u32, kItems>;

  static constexpr int kOriginBits = 8;
  static constexpr u32 kOriginMask = (1U << kOriginBits) - 1;
  static_assert(kWarpSize * kItems <= 1 << kOriginBits);

  // Nulls and empty slots take a prefix that puts them last in their bin.
  static constexpr u32 kNoKey = ~kOriginMask;

  static constexpr int kPrefixBits = prefix_bits<typename Order::Nulls>(kOriginBits);
  static constexpr bool kAlwaysExact = Encoding::kBits <= kPrefixBits;

  SEGSORT_DEVICE BinWords(const Job& job, const Io& its_io) : io(its_io), team(io.tile.team), steps(job.order(), io) {}

  const Io& io;
  const Team& team;
  WordSort<Order, Io> steps;

  // The words get the keys' leading bits. Unless a top-k can pick from those, order(bounds, exact, first_prefix) must
  // sort them.
  SEGSORT_DEVICE void sort_by(auto order) {
    const auto scalars = steps.load();
    const Bounds<RadixKey> bounds =
        kAlwaysExact ? Bounds<RadixKey>{0, Encoding::kGreatest} : steps.bounds_by_encoding(scalars);
    const BitPrefix<Encoding> prefix(steps.encoding(), bounds, kPrefixBits);
    for_each_slot<kItems>(team, [&](Slot slot) { set(slot, prefix(scalars[slot.item])); });
    team.sync();

    bool is_picked = false;
    if constexpr (Job::Window::kMayDrop) {
      is_picked = pick(prefix.exact());
      team.sync();
    }
    if (!is_picked) order(bounds, kAlwaysExact || prefix.exact(), prefix(scalars[0]));
    steps.complete_origins();
    steps.write_by_origins(kOriginMask);
  }

  SEGSORT_DEVICE u32* row() const { return io.tile.words + team.lane * kItems; }

  SEGSORT_DEVICE void set(Slot slot, u32 prefix) const {
    io.tile.words[slot] = ((steps.nulls().has_key(slot) ? prefix : ~0U) << kOriginBits) + slot;
  }

  // For the i-th word of this lane's row, wherever in its bin that has come from.
  SEGSORT_DEVICE bool is_key(u32 word, int i) const {
    return Order::Nulls::kExist ? word < kNoKey : team.lane * kItems + i < io.layout.sequence(team).end;
  }

  SEGSORT_DEVICE void run_network() const {
    Words words = Words::load(row());
    bitonic_sort<Unrolled::kYes>(words, team.lane, io.layout.lanes, io.layout.most_lanes);
    words.store(row());
    team.sync();
  }

  // After the network. Returns false if too many prefixes tie; the words are then still in the order of those.
  SEGSORT_DEVICE bool settle() const {
    return settle_ties<kPolicy.ties, kItems>(team, io.tile.words, steps.nulls().keys().end, kOriginMask,
                                             [&](u32 slot) { return steps.radix_key_in(slot); }) >= 0;
  }

 private:
  // For top-k with a small k: puts only the kept words in their places. Returns false, and changes nothing, if more are
  // kept than picking is good for, or if prefixes do not tell the picks from each other and from the next word.
  SEGSORT_DEVICE bool pick(bool exact) const {
    constexpr int kMost = kPolicy.most_picks;
    const int kept = int(warp_max(u32(io.layout.destination(team).kept)));
    if (kept > kMost) return false;
    const auto least = least_words<kMost + 1>(Words::load(row()), kept + 1, io.layout.lanes, io.layout.most_lanes);
    const Sequence bin = io.layout.sequence(team);
    const int length = team.lane * kItems == bin.begin ? bin.end - bin.begin : 0;
    bool ties = false;
#pragma unroll
    for (int i = 0; i < kMost; ++i)
      ties = ties || (i < kept && i + 1 < length && (least[i] ^ least[i + 1]) <= kOriginMask &&
                      (!Order::Nulls::kExist || least[i] < kNoKey));
    if (!exact && simt::ballot(ties) != 0) return false;
    simt::trace(Path::kPlanPicks);
#pragma unroll
    for (int i = 0; i < kMost; ++i) row()[i] = least[i];
    return true;
  }
};

}  // namespace segsort::plan
