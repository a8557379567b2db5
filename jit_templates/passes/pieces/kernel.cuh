// Sorts the pieces of every class, the largest first. In a small dispatch it then ranks the runs among them.
#pragma once

#include "passes/pieces/piece_select.cuh"
#include "passes/pieces/piece_sort.cuh"
#include "passes/pieces/walk.cuh"
#include "passes/rank_runs/rank.cuh"

namespace segsort::pieces {

template <class Job>
struct Kernel {
  static constexpr PiecesPolicy kPolicy = Job::kPolicy.pieces;
  static constexpr int kThreads = kPolicy.tile.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;
  static constexpr int kWarps = kPolicy.warps();
  static constexpr int kItems = kPolicy.tile.items_per_thread;
  static_assert(kWarps <= kMostWarps && (kWarps - kPolicy.fewest_warps) / 2 + 1 < kBarriers);

  using Tile = TileFor<Job, kPolicy.tile>;
  using Io = TileIo<Job, Tile, Span<kItems>>;
  using Ranking = Choose<Job::kTraits.may_rank_runs() && Job::LongSegments::kListsPiecesToSpare,
                         rank_runs::Ranking<Job, kThreads>, rank_runs::NoRanking>;

  struct WarpState {
    Walk<Job> walk;
    Record<Job> record;
  };

  struct Storage {
    union {
      typename Tile::Storage tiles;
      typename Ranking::Storage ranking;
    };
    Team::Storage<kThreads> teams;
    WarpState warps[kWarps];
    Share shares[kWarps];

    SEGSORT_DEVICE WarpState& mine() { return warps[simt::warp_index()]; }
  };

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    storage.mine().record.sorts.clear();
    storage.mine().record.selections.clear();
    Ranking::start(job);
    if (simt::warp_index() == 0) deal_classes(job, storage.shares);
    sync_block<kThreads>();

    for (int warps = kWarps; warps >= kPolicy.fewest_warps; --warps) {
      const Share& share = storage.shares[warps - 1];
      if (uniform_in<Job>(share.first_entry >= share.pieces ? 1 : 0) != 0) continue;
      const int warp = simt::warp_index();
      if (lane_index() == 0) {
        storage.warps[warp].walk.start(storage.shares, warps, warp);
        storage.warps[warp].walk.fetch_next(job);
      }
      sort_class(job, storage);
      warps = uniform_in<Job>(storage.mine().walk.turn);
      storage.mine().record.sorts.agree(kThreads);
      if (Job::Window::kMaySkip) storage.mine().record.selections.agree(kThreads);
    }
    Ranking::run(job, storage.ranking);
  }

 private:
  // The warp's share of the class that its walk names.
  static SEGSORT_DEVICE void sort_class(const Job& job, Storage& storage) {
    for (auto piece = storage.mine().walk.await_next(); piece.length() > 0; piece = storage.mine().walk.await_next()) {
      Walk<Job>& walk = storage.mine().walk;
      simt::sync_warp();
      if (lane_index() == 0) {
        walk.current = piece;
        walk.fetch_next(job);
      }
      sort_piece(job, storage, piece);
    }
  }

  static SEGSORT_DEVICE void sort_piece(const Job& job, Storage& storage, Piece<Job> piece) {
    Tile tile = tile_of(storage, storage.mine().walk);
    Span<kItems> span = span_of(job, piece);
    auto source = job.source_around(piece.from(), piece.begin());
    auto sink = job.sink(piece.to());
    if (piece.is_in_order()) {
      simt::trace(Path::kPiecesCopy);
      return Io{tile, span, source, sink}.gather([](int i) { return i; });
    }

    const bool sparse =
        Job::Window::kMayDrop && Job::Order::kHasRadixKeys && kPolicy.sparse_below * span.to.kept <= span.length;
    const Io io{tile, span, source, sink, sparse};
    const auto record = [&]() -> Record<Job>& { return storage.mine().record; };
    if (select_from_piece(job, io, record, [&] { prefetch(job, tile.team, storage.mine().walk.await_next()); }))
      return tile.team.sync();

    // So that these take no registers during a sort.
    const auto work_out_again = [&] {
      const Walk<Job>& walk = storage.mine().walk;
      tile = tile_of(storage, walk);
      const Piece<Job> current = walk.current.uniform();
      span = span_of(job, current);
      source.place = current.from();
      source.row = job.segments().row_of(current.begin());
      sink.place = current.to();
    };

    PieceSort<Job, Io> sort(job, io);
    sort.sort(record, work_out_again);
    const Piece<Job> next = storage.mine().walk.await_next();
    if (next.length() > 0) simt::trace(Path::kPiecesOneAfterAnother);
    work_out_again();

    // Any earlier, and the lines would be evicted before they are used.
    io.prefetch_late_values(span.begin, span.length);
    prefetch(job, tile.team, next);

    sort.write();
    tile.team.sync();
  }

  static SEGSORT_DEVICE void prefetch(const Job& job, const Team& team, Piece<Job> piece) {
    const auto source = job.source_around(piece.from(), piece.begin());
    Mover(source.keys()).template prefetch<kItems>(team, piece.begin(), piece.length());
    source.validity().prefetch(piece.begin(), piece.is_whole() ? piece.length() : 0, team.thread());
  }

  static SEGSORT_DEVICE Tile tile_of(Storage& storage, const Walk<Job>& walk) {
    const int warps = uniform_in<Job>(walk.warps);
    const int first_warp = uniform_in<Job>(walk.first_warp);
    return {Team::of_warps(first_warp, warps, storage.teams), storage.tiles, first_warp * kWarpSize * kItems};
  }

  // A part of a segment does not say where that begins, and so counts its positions from 0: see PositionColumn.
  static SEGSORT_DEVICE Span<kItems> span_of(const Job& job, Piece<Job> piece) {
    return {{piece.begin(), piece.is_whole() ? 0 : piece.begin()}, piece.length(), piece.destination(job.window())};
  }
};

}  // namespace segsort::pieces
