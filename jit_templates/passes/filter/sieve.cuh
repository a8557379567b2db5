// What the filter's steps share: a sieve's room in the spare copy, and its share of each table.
#pragma once

#include "grid/count_tree.cuh"
#include "passes/filter/intake.cuh"

namespace segsort::filter {

template <class Job>
using ChunkOf = Chunk<SieveOf<Job>>;

template <class Job>
SEGSORT_DEVICE ChunkOf<Job> chunk_numbered(const Job& job, u64 number) {
  return {sieves_of(job), job.params.filter.sieve_of_chunk, number};
}

// The most items of a segment that may pass.
template <class Job>
SEGSORT_DEVICE i64 room_for(const Part& segment) {
  if constexpr (!Job::Window::kMayDrop || !ThresholdOf<Job>::kMayMissAgain) return segment.length;
  return room_for_candidates(segment.length, room_for_k(segment.kept, Job::Order::Nulls::kExist),
                             Job::kPolicy.filter.items_per_candidate, Job::kPolicy.pieces.longest());
}

SEGSORT_DEVICE u64* counts_of(const Tables& tables, const Chunks& chunks) {
  return simt::global(tables.counts) + (u64{chunks.first} << kCountRowBits);
}

// The counts of a mark in a sieve's chunks.
template <class Job>
SEGSORT_DEVICE auto count_tree(const Job& job, const Chunks& chunks, int mark) {
  return CountTree<Job::kPolicy.chunks.tree_reads_in_flight>(counts_of(job.params.filter, chunks), chunks.count,
                                                             kCountRowBits, mark);
}

template <class Job>
SEGSORT_DEVICE MarkRow* marks_of(const Job& job, const ChunkOf<Job>& chunk) {
  return simt::global(job.params.filter.marks) + chunk.array.first_mark_row + chunk.begin() / kWarpSize;
}

}  // namespace segsort::filter
