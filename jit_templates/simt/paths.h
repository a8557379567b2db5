// The paths through the kernels that tests can ask about. A kernel names the one that it takes with simt::trace().
#pragma once

// clang-format off
#define SEGSORT_PATHS(X) \
  X(BoundsInOneBlock) \
  X(BoundsOverlapSearch) \
  X(BucketSort) \
  X(BucketSortAnotherRound) \
  X(BucketSortFirstBucketsOnly) \
  X(BucketSortInTurn) \
  X(BucketSortMerge) \
  X(BunchAnotherRound) \
  X(BunchManyTies) \
  X(CandidatesNarrowed) \
  X(CandidatesRankedByANetwork) \
  X(CandidatesRankedByPairs) \
  X(CopySwept) \
  X(CopyTurned) \
  X(CrowdsZoom) \
  X(CutAnotherRound) \
  X(DealCrowd) \
  X(DealMended) \
  X(Equalize) \
  X(FieldsJoined) \
  X(Fill) \
  X(FilterFirstRound) \
  X(FilterLaterRound) \
  X(FilterTooFew) \
  X(FilterTooMany) \
  X(GapsAllItems) \
  X(GapsHulls) \
  X(GapsShort) \
  X(GatherGaps) \
  X(LeastWholeKeys) \
  X(LongPieces) \
  X(LongSortBracket) \
  X(LongSortBracketMissed) \
  X(LongSortBucketTooLong) \
  X(LongSortCoarse) \
  X(LongSortDenseKeys) \
  X(LongSortEqualKeys) \
  X(LongSortFirstRound) \
  X(LongSortJoined) \
  X(LongSortLaterRound) \
  X(LongSortOnlyGathered) \
  X(LongSortRingWraps) \
  X(LongSortSplitters) \
  X(LongSortStalled) \
  X(LongSortUnsorted) \
  X(LongSortUnwanted) \
  X(MendGroup) \
  X(MergeSortGivenUp) \
  X(MoverDeclaredUnits) \
  X(MoverWiderUnits) \
  X(NucleusByDepth) \
  X(NucleusByMaxima) \
  X(NucleusByWords) \
  X(NucleusDrawnAlong) \
  X(NucleusFloorTooHigh) \
  X(NucleusShared) \
  X(NucleusSorted) \
  X(PackManyEmpty) \
  X(PickEarlierCandidatesDropped) \
  X(PickManyPass) \
  X(PickOverflow) \
  X(PickRankedInRegisters) \
  X(PiecesCopy) \
  X(PiecesMergeSort) \
  X(PiecesOneAfterAnother) \
  X(PiecesPairedClasses) \
  X(PiecesSelected) \
  X(PlanAnotherRound) \
  X(PlanFullBatches) \
  X(PlanFullRows) \
  X(PlanLoneLister) \
  X(PlanNarrowRows) \
  X(PlanOctaves) \
  X(PlanPicks) \
  X(PlanSingleItems) \
  X(PlanWholeKeys) \
  X(RankRunsTile) \
  X(RanksByStretches) \
  X(RanksByTheirOrder) \
  X(RanksByLongStretches) \
  X(RanksFromTheSortedCopy) \
  X(RanksOnChip) \
  X(RanksScattered) \
  X(ReorderMoved) \
  X(ReorderUpperLevel) \
  X(RunningSumsLaterBatch) \
  X(SelectAllAreCandidates) \
  X(SelectCrowdedGroups) \
  X(SelectMinimaStayInScratch) \
  X(SelectNoRoomForBlock) \
  X(SelectNoRoomInSurvey) \
  X(SelectReadByItsTeam) \
  X(SelectSurveyed) \
  X(SettleTiesRound) \
  X(SpreadStepNotTried) \
  X(TallyRefill) \
  X(TallyScatter) \
  X(TiesGroupPastTheTile) \
  X(TiesSegmentsApart) \
  X(TwinsPutBack) \
  X(TwinsSetAside)
// clang-format on

namespace segsort {

#define SEGSORT_ENUMERATOR(name) k##name,
enum class Path { SEGSORT_PATHS(SEGSORT_ENUMERATOR) };
#undef SEGSORT_ENUMERATOR

constexpr const char* name_of(Path path) {
#define SEGSORT_NAME(name) #name,
  constexpr const char* kNames[] = {SEGSORT_PATHS(SEGSORT_NAME)};
#undef SEGSORT_NAME
  return kNames[static_cast<int>(path)];
}

}  // namespace segsort
