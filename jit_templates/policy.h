// The tuned numbers, for the host and the kernels alike. A member's initial value holds for all builds; policy_for()
// sets those that depend on the GPU or the items. Only sm_90 is measured.
#pragma once

#include "block/tuning.h"
#include "description.h"
#include "passes/long_sort/policy.h"
#include "tile/shape.h"

namespace segsort {

inline constexpr int kKiB = 1024;

// With more, too little of a word would be left to tell a tile's keys apart.
inline constexpr int kMostOriginBits = 14;
inline constexpr int kLongestOnChip = 1 << kMostOriginBits;

struct Chip {
  int first_arch;
  int threads;                  // of a multiprocessor, the most that we ask for
  int shared_bytes;             // of a multiprocessor
  int block_shared_bytes;       // the most that one of our blocks takes
  int lone_block_shared_bytes;  // the same for one that has the multiprocessor to itself
  int piece_tile_bytes;         // the largest tile for pieces
  int widest_slice;             // of a wide item that passes through shared memory

  constexpr int largest_cluster() const { return first_arch >= 90 ? 8 : 1; }
};

// A binary also runs on the later minors of its architecture. So a block for an A100 takes no more than a desktop 8.x
// allows, and gains from the larger multiprocessor by sharing it with more blocks.
constexpr Chip chip_for(int arch) {
  constexpr Chip kChips[] = {
      {120, 1536, 100 * kKiB, 99 * kKiB, 99 * kKiB, 96 * kKiB, 32},
      {108, 1536, 228 * kKiB, 113 * kKiB, 227 * kKiB, 110 * kKiB, 32},  // Thor
      {107, 1024, 228 * kKiB, 113 * kKiB, 227 * kKiB, 110 * kKiB, 32},
      {90, 1536, 228 * kKiB, 113 * kKiB, 227 * kKiB, 110 * kKiB, 32},
      {88, 1536, 100 * kKiB, 99 * kKiB, 99 * kKiB, 96 * kKiB, 32},
      {87, 1536, 164 * kKiB, 113 * kKiB, 163 * kKiB, 110 * kKiB, 32},  // Orin
      {86, 1536, 100 * kKiB, 99 * kKiB, 99 * kKiB, 96 * kKiB, 32},
      {80, 1536, 164 * kKiB, 99 * kKiB, 99 * kKiB, 79 * kKiB, 32},
      {0, 1024, 64 * kKiB, 64 * kKiB, 64 * kKiB, 61 * kKiB, 16},
  };
  int index = 0;
  while (arch < kChips[index].first_arch) ++index;
  return kChips[index];
}

// Each pass has `resident_threads`: how many a multiprocessor should hold, which sets the registers that each may use.

struct PlanPolicy {
  TileShape tile{.threads = 128, .items_per_thread = 8};
  int resident_threads = 1024;
  int narrow_row = 5;  // the items of a thread where all of a round's segments allow it

  // Whether a batch may have rounds with both kinds of rows. Their code must then fit the instruction cache together.
  bool mixes_rows = true;

  // Putting segments with narrow rows together takes them from their neighbours, with which they share sectors of
  // memory. That pays only where the network, and not memory, is the limit: for bins of at least 2^this lanes.
  int groups_narrow_from_lane_bits = 4;

  TieTuning ties{.rounds = 5, .many_from_one_in = 3, .busy_threads_weight = 16};
  int blind_test_partners = 3;  // the other lanes that a lane compares its prefix with
  int blind_test_partners_of_codes = 15;
  int fewest_lanes_for_codes = 8;  // of the largest bin. Smaller ones are as quickly sorted by their whole keys
  int most_picks = 4;              // for a larger k, a bin is sorted and cut

  int batch_items = 2048;       // a warp sorts its batch a tile at a time, so a batch should be a few tiles at most
  int lone_lister_batches = 8;  // for each warp, the most that one block lists alone
  int waves = 64;               // the grid fills the GPU at most so many times

  constexpr int longest() const { return tile.slots_per_warp(); }
};

// For the passes that stream through long segments.
struct ChunkPolicy {
  int shortest_bits = 13;
  int most = 2048;  // in a dispatch, and one more for each segment
  int tree_reads_in_flight = 8;

  constexpr i64 shortest() const { return i64{1} << shortest_bits; }
};

struct PickPolicy {
  int threads = 128;
  int resident_threads = 1024;
  int rows = 32;  // of a tile, with an item for each lane
  int fewest_rows = 8;
  int rows_per_trade = 4;  // see selection/key_tile.cuh
  int candidates_per_lane = 12;
  int most_k = kWarpSize;

  // If no more items are wanted than these lanes, short segments share a warp.
  int bunch_lanes = 8;
  bool has_bunches = true;

  // A warp takes segments of up to so many times the mean length, within these limits. Where segments are few, a team
  // for each is quicker.
  int longest_per_mean = 8;
  int longest_at_least = 4096;
  int longest = 32768;
  int longest_row = 16384;
  int longest_of_few = 1024;
  int many_segments = 2048;

  int batch_items = 2048;
  int waves = 64;
  int waves_of_batches = 4;  // where most segments are for other passes

  constexpr int most_bunched() const { return has_bunches ? bunch_lanes : -1; }
  constexpr int longest_bunched() const { return bunch_lanes * rows; }

  // Shorter segments are better sorted by the planner.
  constexpr int longest_binned(int k) const { return k <= most_bunched() ? 32 : 128; }
};

struct SelectPolicy {
  int threads = 512;
  int survey_threads = 128;
  int resident_threads = 1024;
  int waves = 64;  // of the survey

  int packet_bits = 0;         // a packet has 2^this keys
  int rows_per_step_bits = 3;  // a warp has 2^this packets in flight for each lane
  int minima_in_flight = 8;
  int gathers_in_flight = 4;
  int packets_at_once = 2;

  // The room on chip, for each thread.
  int keys_per_thread = 16;  // minima, and then the candidates' keys
  int candidates_per_thread = 8;
  int groups_per_thread = 5;
  int ranks_per_thread = 4;

  // A few groups too many cost less than another round of the search for a cut.
  int spare_groups = 8;
  int wanted_per_spare_group = 4;

  // So many candidates are ranked by pairs, or twice as many by a team of many warps.
  int few = 64;
  int many_warps = 8;

  int least_k_bits = 5;       // a smaller k gets groups as for 2^this
  int large_k_bits = 10;      // from 2^this, or more for narrow keys, the output leaves room for the survey's lists
  int key_per_item_bits = 0;  // a full key has at most 2^this times the bytes of a key

  // Up to so many items for each one that is wanted, a segment is sorted as a piece.
  int piece_items_per_k = 7;
  int always_pieces = 900;  // and so is one of up to this length

  // The items that a warp of a team should have.
  int fewest_per_warp = 128;
  int most_per_warp = 8192;
  int busy_warps = 4224;   // that fill a large GPU
  int few_segments = 128;  // can each have a team at once

  // Longer segments are surveyed. Rows may be longer where there are enough of them to keep the device busy.
  int longest_unsurveyed = 1 << 15;
  int longest_of_many_rows = 1 << 18;
  int few_rows = 48;
  int most_unsurveyed = 1 << 30;  // for a window that finds the survey's tables full
  int listed_task_bits = 12;      // a task that must look up its segment has at least 2^this items

  constexpr int packets_in_flight() const { return 1 << rows_per_step_bits; }
  constexpr int most_k() const { return threads * ranks_per_thread; }
  constexpr int shared_bytes(const Traits& traits) const {
    const int words = candidates_per_thread + groups_per_thread + ranks_per_thread;
    return threads * (keys_per_thread * traits.full_key_size() + 4 * words) + kKiB;
  }
};

struct SamplingPolicy {
  int threads = 512;
  int resident_threads = 1024;
  int waves = 64;

  // A row gets twice the blocks while all rows then have at most so many, and each has more items than these. The
  // first always holds. With no k the flattest row sets the time, so rows are shared more widely.
  struct Sharing {
    int blocks;
    int items;
  } sharing[4]{{132, 1 << 14}, {132, 1 << 12}, {264, 1 << 15}, {1024, 1 << 16}};

  int least_group_bits = 5;  // a group has at least 2^this items
  int maxima_bits = 12;      // and a block at most 2^this groups
  int maxima_in_flight = 4;
  int packets_in_flight = 4;

  int bins_per_worker = 4;
  int bins_for_top = 256;  // the copies of the greatest logit
  int listed_per_worker = 3;
  int most_by_pairs = 192;  // listed items, past which they are first divided by so many samples
  int samples = 120;
  int few_groups = 48;  // whose items are sooner listed than weighed in bins

  // A row is flat if it keeps its heaviest item's weight once for so many of a block's items.
  int items_per_peak = 1024;

  constexpr int workers() const { return threads - kWarpSize; }  // all but the warp that leads
  constexpr int bins() const { return workers() * bins_per_worker; }
};

struct BoundsPolicy {
  int threads = 512;
  int resident_threads = 1024;
  int sizes_per_thread = 4;
  int ids_at_once = 8;
  int zeroed_per_turn = 8;   // words
  int most_turns_alone = 4;  // of a block's loop in any step. With no more, one block takes all steps in one launch
};

struct MasksPolicy {
  int threads = 256;
  int waves = 8;
};

struct GapsPolicy {
  int threads = 256;
  int resident_threads = 1024;
  int chunk = 8192;
  int most_hulls = 512;
  int waves_for_rows = 8;
  int items_of_row_at_once = 8;
  int copies_all_up_to = 1 << 17;  // items, which is quicker than another launch

  // A warp copies a gap where it finds it, if segments have so many items for each gap. Else one copy of all is
  // quicker.
  int longest_short_gap = 2048;
  int items_per_short_gap = 256;
};

struct ReorderPolicy {
  int threads = 256;
  int resident_threads = 1024;
  int counts_per_thread = 4;
};

// For all passes that read the sorted copy.
struct AnswerPolicy {
  int threads = 256;
  int items_per_thread = 16;
  int resident_threads = 1024;
  int moves_in_flight = 8;
  int tiles_ahead = 128;        // that are prefetched. With more, they leave the cache before they are read twice
  int segments_per_thread = 4;  // whose lengths it sums

  constexpr int tile_items() const { return threads * items_per_thread; }
  constexpr int many_empty() const { return 2 * tile_items(); }  // segments that start in one tile
  constexpr int batch_segments() const { return threads * segments_per_thread; }
};

struct PlacePolicy {
  int threads = 512;
  int resident_threads = 1536;
  int entries_in_flight = 16;
  int split_per_thread = 4;

  // A stretch has 2^so many places. Twice the rank of the longest segment must fit 32 bits.
  int short_bits = 14;
  int least_long_bits = 20;
  int most_long_bits = 22;
  int most_stretches = 512;  // that a segment touches. With more, a tile has too few ranks for each

  // The items of a dispatch. The cache holds the ranks of fewer, which are sooner scattered.
  int fewest_items = 1 << 21;
  int most_items_in_order = (1 << 30) - 1;

  constexpr i64 longest(int stretch_bits) const { return i64{most_stretches - 2} << stretch_bits; }
};

struct FilterPolicy {
  int threads = 256;
  int items_per_thread = 16;
  int resident_threads = 1024;

  int few_samples = 512;
  int many_samples = 1024;
  int many_samples_from = 1 << 20;  // items
  int samples_per_thread = 5;
  int samples_in_flight = 4;

  // The count of samples among the wanted keys is near Poisson. The sample that ranks so far past its mean is among
  // them about once in 100,000 times.
  float deviations = 4.2F;
  float extra_ranks = 2.5F;

  // Top-k is quicker with no filter unless the dispatch has more items than this, and so many for each that is wanted.
  int useful_above = 1 << 22;
  int useful_items_per_k = 3;

  int items_per_candidate = 16;  // the room for keys that pass, beside that for k
  int few_in_row = 8;            // of 32 items, the most that one thread moves by itself
  int moves_in_flight = 8;
};

struct TallyPolicy {
  TileShape tile{};
  int items_per_thread = 16;  // that it counts at a time
  int resident_threads = 1024;
  int most_chunks = 1024;  // in a dispatch, and one more for each segment
  int counts_in_flight = 16;
  int waves = 8;

  // Keys of two bytes take two rounds, and are only scattered if the dispatch is small or the segments are very long.
  int most_scattered_segments = 1024;
  int few_items = 1 << 22;
  int long_mean = 1 << 20;
};

struct PiecesPolicy {
  // The odd count keeps a thread's row clear of its neighbours' shared-memory banks.
  TileShape tile{.threads = 512, .items_per_thread = 17};
  int resident_threads = 1024;

  SpreadTuning spread{.buckets_per_thousand = 987,
                      .cells_per_thread = 9,
                      .most_zooms = 2,
                      .crowds{.all_vote_below = 64, .voters_one_in = 5}};
  int fewest_warps_to_zoom = 3;  // a smaller team is as quick with a merge sort

  // Keys in one bucket.
  u32 most_in_any_order = 16;        // with more, the warps deal in turn
  int most_different = 64;           // with more it is a crowd, and its keys are spread again unless they are equal
  int most_different_words = 128;    // the same limit, for keys with no origins
  int most_different_per_warp = 48;  // and for small teams
  int few_crowds = 3;                // on the even scale. Octaves serve so many frequent keys better,
  int large_crowd = 2;               // if one has this many times the limit. Else they may be the fullest of many

  // Many warps take long to deal in turn, and so leave the even scale sooner.
  int many_warps = 8;
  int most_different_in_many_warps = 32;

  // With more rounds than are quick, the next step of spreading would have served better.
  BucketSortTuning buckets{.rounds = 32, .busy_rounds = 2};
  u32 quick_bucket_rounds = 7;
  int grace_of_even_scale = 3;  // further rounds for a small team, which are still quicker than any other step
  TieTuning ties{.rounds = 12, .many_from_one_in = 3, .busy_threads_weight = 16};
  u32 quick_tie_rounds = 8;
  MendTuning mend{.pairs_per_thread = 128, .pairs_in_least_group = 4096, .most_rows_one_in = 4};

  int sparse_below = 4;  // if top-k keeps no more than one item in so many, only those are read again

  // For a few ranks. Each candidate is compared with all the others, so with more the keys are spread again.
  int counters_to_select = 9;  // for each thread
  int quick_candidates = 64;
  int most_candidates = 128;

  int fewest_warps = 1;  // of the teams that its kernel forms

  constexpr int warps() const { return tile.threads / kWarpSize; }
  constexpr int longest() const { return tile.slots(); }
};

// For whole segments that are too long for `pieces`, but fit in all of a multiprocessor.
struct LongPiecesPolicy {
  int threads = 0;  // if this build has none

  int longest_mean = 20480;  // of a dispatch's segments, at which enough of them are likely to fit

  constexpr bool exist() const { return threads > 0; }
};

struct RankRunsPolicy {
  int most_runs = 24;  // the work grows with their square, and with the keys' width
  int searches_at_once = 3;
  int most_looks = 16;  // for blocks that have yet to start
};

struct Policy {
  Chip chip;
  MergeSortTuning merge_sort{.longest_network = 9, .most_wide_origins = 8};
  int gathered_bytes_in_flight = 64;  // for each thread, in at most 8 loads
  int wide_units_in_flight = 8;
  ChunkPolicy chunks;
  BoundsPolicy bounds;
  MasksPolicy masks;
  GapsPolicy gaps;
  PlanPolicy plan;
  PickPolicy pick;
  SelectPolicy select;
  SamplingPolicy sampling;
  FilterPolicy filter;
  long_sort::Policy long_sort;
  TallyPolicy tally;
  PiecesPolicy pieces;
  LongPiecesPolicy long_pieces;
  RankRunsPolicy rank_runs;
  ReorderPolicy reorder;
  AnswerPolicy answer;
  PlacePolicy place;
  int outputs_per_fill = 4096;  // a warp's task
};

// Gives a tile room for a narrow item's cell, or a slice of a wide one. Keys and values lie side by side if together
// they have no more than `beside_up_to` bytes.
constexpr TileShape with_room(TileShape tile, const Chip& chip, const Traits& traits, int beside_up_to,
                              bool holds_keys) {
  const auto staged = [&](Footprint item) {
    return item.is_wide() ? lesser(round_up(item.size, 4), chip.widest_slice) : item.cell_size();
  };
  tile.key_bytes = holds_keys ? greater(traits.radix_key_size(), staged(traits.key)) : 0;
  tile.value_bytes = staged(traits.value);
  tile.values_replace_keys =
      traits.key.is_wide() || traits.value.is_wide() || tile.key_bytes + tile.value_bytes > beside_up_to;
  return tile;
}

constexpr void tune_selection(PickPolicy& pick, SelectPolicy& select, const Chip& chip, const Traits& traits) {
  const Footprint key = traits.key;
  const int full_key = traits.full_key_size();
  if (key.size == key.alignment && (!traits.projects || key.size >= 4)) {
    while (key.size << select.packet_bits < 16) ++select.packet_bits;
  }
  while (key.size << select.key_per_item_bits < full_key) ++select.key_per_item_bits;
  if (full_key > 4 || traits.projects || traits.nullable) {
    select.rows_per_step_bits = 2;
    pick.rows = 16;
  }
  if (full_key > 4) {
    select.keys_per_thread = select.candidates_per_thread;
    select.minima_in_flight = 4;
  }
  pick.has_bunches = !traits.nullable && full_key <= 8;
  if (full_key > 8) {
    pick.rows = 8;
    pick.candidates_per_lane = 8;
    pick.resident_threads = select.resident_threads = 512;
  }

  const auto fits = [&] { return select.shared_bytes(traits) <= chip.block_shared_bytes; };
  if (!fits()) select.candidates_per_thread = 6;
  if (!fits() && full_key > 8) select.keys_per_thread = select.candidates_per_thread;
  if (!fits()) select.threads /= 2;
}

constexpr Policy policy_for(int arch, const Traits& traits) {
  Policy policy{.chip = chip_for(arch)};
  const Chip& chip = policy.chip;
  const bool words = traits.keys_are_words();
  const int key_in_registers = greater(traits.radix_key_size(), traits.key.cell_size());
  const int item_size = traits.key.size + traits.value.size;
  const auto resident = [&](int threads) { return lesser(key_in_registers > 8 ? threads / 2 : threads, chip.threads); };

  PlanPolicy& plan = policy.plan;
  plan.tile = with_room(plan.tile, chip, traits, 16, !traits.keys_are_words_everywhere());
  plan.resident_threads = resident(!words ? 1024 : traits.nullable ? 1152 : 1536);
  if (item_size > 8) plan.groups_narrow_from_lane_bits = 6;  // never
  const bool encodes_doubles = traits.scalar_size == 8 && traits.keys_are_scalars && !traits.keys_are_recoverable;
  plan.mixes_rows = words || !(traits.nullable || encodes_doubles);

  PiecesPolicy& pieces = policy.pieces;
  const int room_in_slot = chip.piece_tile_bytes / pieces.tile.slots() - int{sizeof(u32)};
  pieces.tile =
      with_room(pieces.tile, chip, traits, room_in_slot >= 8 ? 8 : 0, !words || traits.answer == Answer::kQuantiles);
  while (pieces.tile.bytes() > chip.piece_tile_bytes) pieces.tile.threads /= 2;
  pieces.resident_threads = resident(pieces.resident_threads);
  if (traits.radix_key_size() > 4) pieces.fewest_warps_to_zoom = 2;

  TileShape long_tile = pieces.tile;
  long_tile.threads = ceil_div(kLongestOnChip, long_tile.slots_per_warp()) * kWarpSize;
  if (traits.may_have_long_pieces() && pieces.tile.threads == PiecesPolicy{}.tile.threads &&
      long_tile.threads <= pieces.resident_threads && long_tile.bytes() + 8 * kKiB <= chip.lone_block_shared_bytes)
    policy.long_pieces.threads = long_tile.threads;

  tune_selection(policy.pick, policy.select, chip, traits);
  if (arch < 80) {
    // These need more registers there, and would spill hundreds of bytes.
    policy.pick.resident_threads = 512;
    policy.select.resident_threads = 512;
  }

  if (traits.full_key_size() > 4) --policy.sampling.maxima_bits;
  if (chip.block_shared_bytes < 99 * kKiB) {
    policy.sampling.maxima_bits -= 2;
    policy.sampling.bins_per_worker = 2;
  }

  FilterPolicy& filter = policy.filter;
  if (key_in_registers > 8) filter.items_per_thread = 8;
  filter.moves_in_flight = traits.top_k ? 4 : traits.value.size > 0 ? 6 : 8;

  long_sort::Policy& long_sort = policy.long_sort;
  long_sort.tile = pieces.tile;
  long_sort.tile.threads -= kWarpSize;
  long_sort.resident_threads = pieces.resident_threads;
  if (item_size <= 4) long_sort.lag = 150;  // more tiles fit the cache, and the scout can read ahead
  if (traits.has_comparator()) {            // which has fewer buckets
    long_sort.most_fine_tiles = 64;
    long_sort.has_limit_for_few = false;
  }

  // Groups take one round, which moves no ids and reads no positions, but has larger tables.
  const bool groups = traits.answer == Answer::kGroups;
  TileShape& tally = policy.tally.tile = with_room(pieces.tile, chip, traits, room_in_slot >= 8 ? 8 : 0, !groups);
  if (groups && traits.has_positions) tally.value_bytes = 0;
  while (tally.bytes() + (groups ? 20 * kKiB : 0) > chip.piece_tile_bytes) tally.threads /= 2;

  policy.place.resident_threads = lesser(policy.place.resident_threads, chip.threads);

  if (traits.radix_key_size() > 4) policy.rank_runs.most_runs = 16;
  if (traits.radix_key_size() == 4 && !traits.projects) policy.rank_runs.searches_at_once = 6;
  return policy;
}

}  // namespace segsort
