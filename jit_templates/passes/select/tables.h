// The segments that teams select from, and what the survey has found out about the long ones.
#pragma once

#include "policy.h"

namespace segsort::select {

// A segment's minima start at a multiple of this, so that they move in units of 16 bytes.
inline constexpr int kMinimaAlignment = 4;

// How the survey divides a segment: into groups of 2^group_bits items, and tasks of 2^task_bits.
struct Division {
  int group_bits;
  int task_bits;
};

// The size of a group that balances the work on the minima with that on the best groups. The arguments are the logs of
// the segment's length, rounded up, and of k, rounded down.
constexpr int balanced_group_bits(const SelectPolicy& policy, int length_bits, int k_bits) {
  return greater((length_bits - greater(k_bits, policy.least_k_bits)) / 2, policy.packet_bits);
}

// The minima may take a sixteenth of the keys' bytes. Unless k is large, half of that is left to the other tables.
constexpr int least_surveyed_group_bits(const SelectPolicy& policy, int k_bits) {
  return policy.key_per_item_bits + (k_bits >= policy.large_k_bits + policy.key_per_item_bits ? 4 : 5);
}

constexpr Division divide(const SelectPolicy& policy, int length_bits, int k_bits, int least_task_bits) {
  const int group_bits =
      greater(balanced_group_bits(policy, length_bits, k_bits), least_surveyed_group_bits(policy, k_bits));
  const int step_bits = policy.packet_bits + 5 + policy.rows_per_step_bits;  // see selection/minima.cuh
  return {group_bits, greater(greater(group_bits, step_bits), least_task_bits)};
}

// A segment for a whole block. If it is surveyed, its minima and tasks start here.
struct BlockEntry {
  i64 segment;
  i64 begin;
  i64 length;
  u64 first_minimum;
  u64 first_task;
};

struct Counters {
  u64 for_blocks;
  u64 for_teams;
  u64 minima;
  u64 tasks;
};

// Room for so many elements, which overlapping segments may exceed.
template <class T>
struct Table {
  T* elements;
  u64 room;
};

struct Tables {
  int team_warps;
  i64 longest_unsurveyed;
  int least_task_bits;
  Table<void> minima;
  u32* nulls_of_task;

  // Rows have so much of the survey's tables each.
  u32 tasks_per_row;
  u64 minima_per_row;

  // Segments with offsets are listed by the planner.
  Counters* counters;
  i64 longest_for_teams;
  Table<BlockEntry> for_blocks;
  Table<i64> for_teams;  // none if teams take all segments that are not too long for them
  Table<u32> entry_of_task;
};

}  // namespace segsort::select
