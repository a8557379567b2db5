#include "sorter.h"

namespace bench {
namespace {

void check(segsort_status status) {
  if (status != SEGSORT_OK) throw std::runtime_error(segsort_last_error());
}

}  // namespace

Sorter::Sorter(const ItemTypes& types) {
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.keys.type.kind = types.key;
  desc.values.type.kind = types.value;
  desc.offsets.type.kind = SEGSORT_I32;
  segsort_handle* handle = nullptr;
  check(segsort_build(&desc, &handle));
  handle_.reset(handle, segsort_cleanup);
}

std::function<void()> Sorter::prepare(const Workload& workload, const Items& output) const {
  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = workload.items;
  args.keys_in = workload.input.keys.data();
  args.keys_out = output.keys.data();
  args.values_in = workload.input.values.data();
  args.values_out = output.values.data();
  args.num_segments = workload.segments;
  args.begin_offsets = workload.offsets.data();
  args.end_offsets = workload.offsets.data<std::int32_t>() + 1;
  check(segsort_scratch_size(handle_.get(), &args, &args.scratch_size));
  const auto scratch = std::make_shared<Buffer>(args.scratch_size);
  args.scratch = scratch->data();
  return [handle = handle_, args, scratch] { check(segsort_dispatch(handle.get(), &args, nullptr)); };
}

}  // namespace bench
