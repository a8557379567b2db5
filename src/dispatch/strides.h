// The strides that a dispatch's arguments stand for.
#pragma once

#include <segsort/segsort.h>

#include "basics.h"

namespace segsort {

// In items.
struct Strides {
  i64 keys;
  i64 values;
};

inline Strides strides_of(const segsort_dispatch_args& args) {
  const auto meant = [&](i64 stride, std::uint32_t flag) {
    return stride != 0 || (args.flags & flag) != 0 ? stride : i64{args.segment_length};
  };
  return {meant(args.keys_stride, SEGSORT_BROADCAST_KEYS), meant(args.values_stride, SEGSORT_BROADCAST_VALUES)};
}

}  // namespace segsort
