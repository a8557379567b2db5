// A warp sorts a batch of short segments, one for each lane. It lays their bins end to end, the largest first so that
// all are aligned, and takes a tile of them in each round.
#pragma once

#include "io/segments.cuh"
#include "passes/plan/bin_layout.cuh"
#include "passes/plan/bin_sort.cuh"

namespace segsort::plan {

template <class Job>
class ShortSegments {
  static constexpr PlanPolicy kPolicy = Job::kPolicy.plan;
  static constexpr int kFullRow = kPolicy.tile.items_per_thread;
  static constexpr bool kNeedsOutputs = Job::Window::kMayDrop || Job::Window::kMaySkip || Job::Order::Nulls::kExist;
  static constexpr bool kAreRows = Job::Segments::kAreRows;
  static constexpr int kStridedColumns = !kAreRows ? 0 : Job::Source::kHasValues ? 2 : 1;
  static constexpr TileShape kShape = kPolicy.tile.of_one_warp();

  using Tile = TileFor<Job, kShape>;
  using Index = BinIndex<typename Job::Segments>;

 public:
  // For one warp.
  struct Storage {
    typename Tile::Storage tile;
    Bin<Index> bins[1 + kStridedColumns][kWarpSize];  // in the output, and in each column of the input
    BinOutput outputs[kNeedsOutputs ? kWarpSize : 1];
  };

  // `segment` is this lane's, and may be empty. The batch starts at index `first_segment`.
  SEGSORT_DEVICE ShortSegments(const Job& job, const Segment& segment, i64 first_segment)
      : job_(job), segment_(segment), first_segment_(first_segment) {}

  // `of_warps` has a Storage for each warp of the block.
  SEGSORT_DEVICE void sort(Storage* of_warps) {
    if (!kNeedsOutputs && !Job::Sink::Ranks::kExist && warp_max(u32(length_)) == 1) {
      simt::trace(Path::kPlanSingleItems);
      return move_items(job_.input_of(segment_), job_.sink(kOutput), {segment_.begin},
                        {{length_ > 0, 0, segment_.begin}});
    }
    for (int rows = lay_out(lane_index()); rows > 0; rows -= kWarpSize, first_row_ -= kWarpSize) {
      // With narrow rows, a segment need not fill less than five eighths of its bin.
      if (simt::ballot((is_in_round() || !mixes_rows()) && !is_narrow()) == 0) {
        sort_round<kPolicy.narrow_row>(of_warps);
      } else {
        sort_round<kFullRow>(of_warps);
      }
    }
  }

 private:
  SEGSORT_DEVICE bool is_in_round() const { return u32(first_row_) < kWarpSize; }
  SEGSORT_DEVICE bool is_narrow() const { return length_ <= kPolicy.narrow_row << lane_bits_; }

  // The slower ways for integers need the instruction cache themselves.
  SEGSORT_DEVICE bool mixes_rows() const { return kPolicy.mixes_rows && way_ < kFields; }

  // Bins are laid out by this, from the greatest down: by size, and some narrow ones after the rest of their size.
  SEGSORT_DEVICE u32 priority() const {
    constexpr bool kMayGroup = kPolicy.mixes_rows && 1 << kPolicy.groups_narrow_from_lane_bits <= kWarpSize;
    const bool grouped = kMayGroup && lane_bits_ >= kPolicy.groups_narrow_from_lane_bits && is_narrow();
    return length_ == 0 ? 0 : 2 * lane_bits_ + (grouped ? 2 : 3);
  }

  // Returns the rows of the batch.
  SEGSORT_DEVICE int lay_out(int lane) {
    int rows = 0;
    u32 mine = priority();
    for (u32 first = warp_max(mine); first > 0; first = warp_max(mine)) {
      const u32 peers = simt::ballot(mine == first);
      if (mine == first) first_row_ = rows + (count_before(peers, lane) << lane_bits_);
      rows += simt::popcount(peers) << (first / 2 - 1);
      mine = mine == first ? 0 : mine;
    }
    return rows;
  }

  template <int kItems>
  SEGSORT_DEVICE void sort_round(Storage* of_warps) {
    simt::trace(kItems == kFullRow ? Path::kPlanFullRows : Path::kPlanNarrowRows);
    Storage& storage = of_warps[simt::warp_index()];
    const Team team = Team::of_warp();
    const i64 origin = kAreRows ? first_segment_ * job_.args().segments.longest : 0;

    // Each segment describes its bin in the bin's first row, and the other rows copy that.
    const u32 starts = simt::warp_sum(is_in_round() ? 1U << first_row_ : 0);
    if (is_in_round()) {
      const int first_slot = first_row_ * kItems;
      storage.bins[0][first_row_] = Bin<Index>::of(team.lane, segment_.begin - origin, first_slot, length_, lane_bits_);
      if constexpr (kNeedsOutputs) {
        storage.outputs[first_row_] = {job_.window().target(segment_.index, segment_.begin) - first_slot,
                                       first_slot + int(segment_.kept)};
      }
    }
    team.sync();
    const int leader = bit_width(starts << (kWarpSize - 1 - team.lane)) - kWarpSize + team.lane;
    const Bin<Index> bin = storage.bins[0][leader];
    if (leader != team.lane) {
      storage.bins[0][team.lane] = bin;
      if constexpr (kNeedsOutputs) storage.outputs[team.lane] = storage.outputs[leader];
    }
#pragma unroll
    for (int role = 0; role < kStridedColumns; ++role)
      storage.bins[1 + role][team.lane] = bin.with_gap(job_.args().rows.gaps[role]);
    team.sync();

    using Layout = BinLayout<kItems, Job>;
    const Layout layout{storage.bins[0],           storage.bins + 1, storage.outputs, bin.lanes(),
                        broadcast(bin.lanes(), 0), first_segment_,   origin};
    const Tile tile(team, storage.tile);
    sort_bins(job_, TileIo<Job, Tile, Layout>{tile, layout, job_.input_of({first_segment_}), job_.sink(kOutput)}, way_);
    team.sync();
  }

  const Job& job_;
  const Segment& segment_;
  i64 first_segment_;
  int length_ = int(segment_.length);
  int lane_bits_ = bit_width(u32(greater(length_, 1) - 1) / kFullRow);  // its bin has 2^this rows
  int way_ = kLeadingBits;                                              // that served the last round
  int first_row_ = -1;                                                  // of its bin, from that of the round
};

}  // namespace segsort::plan
