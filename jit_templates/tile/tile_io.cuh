// Takes the items of a layout from a source into a tile, and from there to a sink, in the order of the tile's words.
#pragma once

#include "io/between.cuh"
#include "io/mover.cuh"
#include "tile/tile.cuh"

namespace segsort {

// What is fetched is there after simt::wait_for_copies(). The writes need that, and then a barrier.
template <class Job, class TileType, class LayoutType>
struct TileIo {
  using Tile = TileType;
  using Layout = LayoutType;
  using Source = typename Job::Source;
  using Sink = typename Job::Sink;
  static constexpr int kItems = Layout::kItems;

  const Tile& tile;
  const Layout& layout;
  const Source& source;
  const Sink& sink;
  bool sparse = false;  // so few items are kept that they are read again from the source, and no others' values

  SEGSORT_DEVICE bool has_whole_segments() const { return source.place == kInput && sink.place == kOutput; }

  SEGSORT_DEVICE void fetch_keys() const {
    if constexpr (Job::Key::kIsNarrow) keys().fetch(tile.team, layout, tile.keys);
  }

  // Values with no room of their own are fetched after the keys' writing.
  SEGSORT_DEVICE void fetch_values_early() const {
    if (!kValuesComeLate && source.reads_values() && !sparse) values().fetch(tile.team, layout, tile.values);
  }

  SEGSORT_DEVICE void prefetch_late_values(i64 begin, int count) const {
    if (kValuesComeLate && source.reads_values() && !sparse)
      values().template prefetch<kItems, kPermuting.buffered_up_to>(tile.team, begin, count);
  }

  // Writes key_for(slot) as each slot's key, for a tile that has them in some other form.
  template <class KeyFor>
  SEGSORT_DEVICE void write_keys_as(KeyFor key_for) const {
    if constexpr (Sink::Columns::kExists) {
      if (sink.place == kOutput) {
        Stripe<Cell<typename Job::Key>, kItems> joined;
        for_each_slot<kItems>(tile.team, [&](Slot slot) { joined[slot.item] = key_for(slot); });
        return for_each_mover_of_keys(source, sink, [&](const auto& mover) {
          mover.write(tile.team, layout, [&](Slot slot) { return joined[slot.item]; });
        });
      }
    }
    if (sink.takes_keys()) keys().write(tile.team, layout, key_for);
  }

  // In these, words[slot] & origin_mask is the slot that the item came from.

  SEGSORT_DEVICE void write_keys(u32 origin_mask) const {
    if constexpr (Job::Key::kIsNarrow) {
      write_keys_as([&](int slot) { return tile.keys[origin(slot, origin_mask)]; });
    } else if (sink.takes_keys()) {
      permute(keys(), origin_mask, tile.keys);
    }
  }

  SEGSORT_DEVICE void write_values(u32 origin_mask) const {
    const Team& team = tile.team;
    if constexpr (!Job::Value::kIsNarrow) {
      permute(values(), origin_mask, tile.values);
    } else if (source.reads_values()) {
      if constexpr (kValuesComeLate) {
        team.sync();
        values().fetch(team, layout, tile.values);
        simt::wait_for_copies();
        team.sync();
      }
      values().write(team, layout,
                     [&](int slot) { return source.values().passed_on(tile.values[origin(slot, origin_mask)]); });
    } else if constexpr (Source::kHasValues) {
      values().write(team, layout,
                     [&](int slot) { return values().position(layout, slot, origin(slot, origin_mask)); });
    }
  }

  // For quantiles, these two take the place of all other writes of a whole segment, which has so many nulls at its end.
  // The threads of each sequence share its wanted ranks. is_greatest(slot) says if a key may be a NaN.
  SEGSORT_DEVICE bool writes_only_wanted() const { return Job::Window::kMaySkip && has_whole_segments(); }

  SEGSORT_DEVICE void write_wanted(int nulls, u32 origin_mask, auto key_for) const {
    write_wanted(nulls, origin_mask, key_for, [](int /*slot*/) { return false; });
  }

  SEGSORT_DEVICE void write_wanted(int nulls, u32 origin_mask, auto key_for, auto is_greatest) const {
    if constexpr (Job::Window::kMaySkip && requires { layout.destination(tile.team); }) {
      const Team& team = tile.team;
      team.sync();
      const Sequence all = layout.sequence(team);
      const int length = all.end - all.begin;
      if (team.thread() * kItems >= all.end) return;
      const typename Job::Window window{sink.args};
      const i64 segment = layout.destination(team).segment;
      const Source input{source.args, kInput, 0, Job::Segments::kAreRows ? segment : 0};
      const Anchor anchor{layout.index_in_array(all.begin, all.begin)};
      const bool last_is_greatest = window.kPropagatesNans && nulls < length && is_greatest(all.end - nulls - 1);
#pragma unroll 1
      for (int i = team.thread() - all.begin / kItems; i < window.count(); i += ceil_div(length, kItems)) {
        const auto ranks = window.on_chip(i, length - nulls, last_is_greatest);
        if constexpr (Job::kTraits.interpolates_on_chip()) {
          Between<Job>{{sink.args}}.write(segment * window.count() + i, key_for(all.begin + int(ranks.low)),
                                          key_for(all.begin + int(ranks.high)), ranks.weight);
          continue;
        }
        window.for_places_of(i, ranks, [&](int place, int rank) {
          if (rank < 0) return;
          const int slot = all.begin + rank;
          const i64 target = window.first_place_of(segment) + place;
          const auto move_by = [&](const auto& mover) {
            mover.move(anchor, {{true, origin(slot, origin_mask) - all.begin, target}});
          };
          if constexpr (Job::Key::kIsNarrow) keys().put(true, target, key_for(slot));
          if constexpr (!Job::Key::kIsNarrow) move_by(Mover(input.keys(), sink.keys()));
          if constexpr (Source::kHasValues) move_by(Mover(input.values(), sink.values()));
        });
      }
    }
  }

  // For a Span: the items that are kept go straight from the source to the sink.
  template <class OriginOf>
  SEGSORT_DEVICE void gather(OriginOf origin_of) const {
    for_each_mover(source, sink, [&](const auto& mover) {
      mover.template gather<kBytesInFlight>(tile.team, layout, layout.to.target, layout.to.kept, origin_of);
    });
  }

  SEGSORT_DEVICE int origin(int slot, u32 origin_mask) const { return int(tile.words[slot] & origin_mask); }

 private:
  static constexpr bool kValuesComeLate = Tile::kShape.values_replace_keys;
  static constexpr int kBytesInFlight = Job::kPolicy.gathered_bytes_in_flight;

  // A wide item that fits the buffer is read with its neighbours, in whole sectors.
  static constexpr int kRoom = Tile::kShape.item_bytes();
  static constexpr PermuteTuning kPermuting{kRoom, Job::Window::kMayDrop ? 0 : kRoom,
                                            Job::kPolicy.wide_units_in_flight};

  SEGSORT_DEVICE auto keys() const { return Mover(source.keys(), sink.keys()); }
  SEGSORT_DEVICE auto values() const { return Mover(source.values(), sink.values()); }

  template <class AnyMover>
  SEGSORT_DEVICE void permute(const AnyMover& mover, u32 origin_mask, void* buffer) const {
    mover.template permute<kPermuting>(
        tile.team, layout, [&](int slot) { return origin(slot, origin_mask); }, buffer);
  }
};

}  // namespace segsort
