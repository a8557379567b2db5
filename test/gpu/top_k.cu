#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/logical.h>

#include "gpu/top_k.h"

namespace bench {
namespace {

struct MatchesSorted {
  const std::uint32_t* keys;
  const std::int64_t* positions;
  int k;
  const std::int32_t* offsets;
  const std::uint32_t* sorted_keys;
  const std::uint32_t* sorted_positions;

  __device__ bool operator()(std::int64_t i) const {
    const std::int32_t begin = offsets[i / k];
    const std::int64_t item = begin + i % k;
    return item >= offsets[i / k + 1] ||
           (keys[i] == sorted_keys[item] && begin + positions[i] == sorted_positions[item]);
  }
};

}  // namespace

TopK::TopK() {
  segsort_build_desc desc = desc_for(kResultTypes);
  desc.algorithm = SEGSORT_TOP_K;
  handle_ = std::make_shared<segsort::Handle>(desc);
}

std::function<void()> TopK::prepare(const Workload& workload, int k, const Items& output) const {
  segsort_dispatch_args args = args_for(workload, output);
  args.values_in = nullptr;
  args.k = k;
  args.scratch_size = handle_->scratch_size(args);
  const auto scratch = std::make_shared<Buffer>(args.scratch_size);
  args.scratch = scratch->data();
  return [handle = handle_, args, scratch] { handle->dispatch(args); };
}

bool is_top_k(const Items& result, int k, const Workload& workload, const Items& sorted) {
  const thrust::counting_iterator<std::int64_t> first(0);
  return thrust::all_of(thrust::device, first, first + std::int64_t{workload.segments} * k,
                        MatchesSorted{result.keys.data<std::uint32_t>(), result.values.data<std::int64_t>(), k,
                                      workload.offsets.data<std::int32_t>(), sorted.keys.data<std::uint32_t>(),
                                      sorted.values.data<std::uint32_t>()});
}

}  // namespace bench
