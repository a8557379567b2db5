#include "host/group.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "host/memory.h"
#include "io/arguments.h"

namespace segsort::host {
namespace {

// As in io/group_ids.cuh.
i64 key_of(const Spec& spec, const segsort_dispatch_args& args, i64 item) {
  const u64 bits = load(args.keys_in, item, spec.key.size);
  if (spec.key.family == Family::kSigned && sign_extended(bits, spec.key.size) < 0) return args.k;
  return bits < static_cast<u64>(args.k) ? static_cast<i64>(bits) : args.k + 1;
}

}  // namespace

std::optional<bounds::Report> first_faulty_id(const Spec& spec, const segsort_dispatch_args& args,
                                              const Problem& problem) {
  for (i64 item = 0; item < problem.items; ++item) {
    if (key_of(spec, args, item) > args.k)
      return {{bounds::FaultCode::of(true, item, kFaultIdOutOfRange), {0, load(args.keys_in, item, spec.key.size)}}};
  }
  return std::nullopt;
}

void group(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem) {
  std::vector<i64> next;
  for (i64 row = 0; row < problem.segments; ++row) {
    const i64 first = row * problem.longest;
    next.assign(args.k + 2, 0);
    for (i64 i = 0; i < problem.longest; ++i) ++next[key_of(spec, args, first + i)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), i64{0});
    for (i64 i = 0; i < problem.offsets_of_groups; ++i)
      store(args.offsets_out, row * problem.offsets_of_groups + i, spec.result.size, &next[i]);
    with_size(spec.value.size, [&](auto size) {
      for (i64 i = 0; i < problem.longest; ++i) {
        const i64 position = spec.index == SEGSORT_INDEX_IN_ARRAY ? first + i : i;
        const i64 place = first + next[key_of(spec, args, first + i)]++;
        spec.reads_values() ? store(args.values_out, place, size, element(args.values_in, first + i, size))
                            : store(args.values_out, place, std::min<std::size_t>(size, sizeof(position)), &position);
      }
    });
  }
}

}  // namespace segsort::host
