// A team copies chosen items straight from their source to consecutive places of another array.
#pragma once

#include "block/team.cuh"
#include "items/route.cuh"

namespace segsort {

struct Gather {
  i64 begin;           // what the chosen offsets count from
  i64 first_position;  // argsort's value for the item there
  i64 target;
  int count;
};

template <class Column, class OffsetOf>
SEGSORT_DEVICE void gather_column(const Team& team, const Column& column, const Gather& work, OffsetOf offset_of) {
  using Item = typename Column::Item;
  using Unit = typename Item::Unit;
  Item* target = simt::global(column.target + work.target);
  if (column.is_computed()) {
    for (int i = team.thread(); i < work.count; i += team.threads())
      target[i] = column.compute(work.begin + offset_of(i));
    return;
  }

  constexpr int kInFlight = sizeof(Unit) > 8 ? 4 : 8;
  const Item* source = simt::global(column.source + work.begin);
  const int units = work.count * Item::kUnits;
#pragma unroll 1
  for (int first = team.thread(); first < units; first += kInFlight * team.threads()) {
    Unit loaded[kInFlight];
#pragma unroll
    for (int j = 0; j < kInFlight; ++j) {
      const u32 unit = lesser(first + j * team.threads(), units - 1);
      loaded[j] = source[offset_of(int(unit / Item::kUnits))].units[unit % Item::kUnits];
    }
#pragma unroll
    for (int j = 0; j < kInFlight; ++j) {
      const int unit = first + j * team.threads();
      simt::store_if(unit < units, reinterpret_cast<Unit*>(target) + unit, loaded[j]);
    }
  }
}

// Item i comes from work.begin + offset_of(i).
template <class OffsetOf>
SEGSORT_DEVICE void gather(const Team& team, const Route& route, const Gather& work, OffsetOf offset_of) {
  if (route.writes_keys()) gather_column(team, route.keys(), work, offset_of);
  if (route.reads_values()) {
    gather_column(team, route.values(), work, offset_of);
  } else if constexpr (kIndex != Index::kNone) {
    Value* target = simt::global(route.values().target + work.target);
    for (int i = team.thread(); i < work.count; i += team.threads())
      store_cell_if(true, target + i, Cell<Value>(work.first_position + offset_of(i)));
  }
}

}  // namespace segsort
