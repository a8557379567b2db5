#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cub_sorts.h"

namespace bench {
namespace {

template <class Key, class Value = void, bool kMerges = false>
struct CubSort {
  const Workload& in;
  const Items& out;

  // Calls keys(...) or pairs(...) with the arrays from `first` on, then the other arguments.
  template <class Keys, class Pairs, class... Rest>
  cudaError_t call(Keys keys, Pairs pairs, int first, Rest... rest) const {
    const Key* keys_in = in.input.keys.data<Key>() + first;
    Key* keys_out = out.keys.data<Key>() + first;
    if constexpr (std::is_void_v<Value>) {
      return keys(keys_in, keys_out, rest...);
    } else {
      return pairs(keys_in, keys_out, in.input.values.data<const Value>() + first, out.values.data<Value>() + first,
                   rest...);
    }
  }

  // CUB's protocol: with no scratch, it only sets the size.
  cudaError_t operator()(CubCall which, void* scratch, std::size_t& size) const {
#define BENCH_OVERLOADS(function) [&](auto... arguments) { return function(scratch, size, arguments...); }
    const int end_bit = in.end_bit != 0 ? in.end_bit : 8 * sizeof(Key);
    const int* offsets = in.offsets.data<int>();
    if (which == CubCall::kSegmentedSort) {
      return call(BENCH_OVERLOADS(cub::DeviceSegmentedSort::StableSortKeys),
                  BENCH_OVERLOADS(cub::DeviceSegmentedSort::StableSortPairs), 0, in.items, in.segments, offsets,
                  offsets + 1);
    }
    if (which == CubCall::kSegmentedRadixSort) {
      return call(BENCH_OVERLOADS(cub::DeviceSegmentedRadixSort::SortKeys),
                  BENCH_OVERLOADS(cub::DeviceSegmentedRadixSort::SortPairs), 0, in.items, in.segments, offsets,
                  offsets + 1, 0, end_bit);
    }
    if (which == CubCall::kMergeSort) {
      if constexpr (kMerges) {
        // Stable, though only the overloads that sort in place say so in their names.
        const auto pairs = [&](auto keys_in, auto keys_out, auto values_in, auto values_out, auto... rest) {
          return cub::DeviceMergeSort::SortPairsCopy(scratch, size, keys_in, values_in, keys_out, values_out, rest...);
        };
        return call(BENCH_OVERLOADS(cub::DeviceMergeSort::StableSortKeysCopy), pairs, 0, in.items,
                    cuda::std::less<Key>());
      }
      return cudaErrorNotSupported;
    }
    const auto sort_one = [&](int begin, int end) {
      return call(BENCH_OVERLOADS(cub::DeviceRadixSort::SortKeys), BENCH_OVERLOADS(cub::DeviceRadixSort::SortPairs),
                  begin, end - begin, 0, end_bit);
    };
    if (scratch == nullptr) return sort_one(0, in.items);
    for (int s = 0; s < in.segments; ++s) check_cuda(sort_one(in.host_offsets[s], in.host_offsets[s + 1]));
    return cudaSuccess;
  }
};

template <class Sort>
std::function<void()> prepare(CubCall call, Sort sort) {
  std::size_t size = 0;
  check_cuda(sort(call, nullptr, size));
  return [=, scratch = std::make_shared<Buffer>(size)]() mutable { check_cuda(sort(call, scratch->data(), size)); };
}

}  // namespace

std::vector<CubCall> cub_calls_for(const Workload& workload) {
  // DeviceSegmentedSort takes no bit range, and leaves NaNs anywhere.
  if (workload.end_bit != 0) return {CubCall::kRadixSortLoop, CubCall::kSegmentedRadixSort};
  if (workload.has_nans) return {CubCall::kSegmentedRadixSort, CubCall::kSegmentedSort};
  // A block for each segment leaves the GPU idle when they are few, and a launch for each costs too much when many.
  if (workload.segments < 8) return {CubCall::kRadixSortLoop, CubCall::kSegmentedSort, CubCall::kSegmentedRadixSort};
  if (workload.segments <= 1024)
    return {CubCall::kSegmentedRadixSort, CubCall::kSegmentedSort, CubCall::kRadixSortLoop};
  return {CubCall::kSegmentedSort, CubCall::kSegmentedRadixSort};
}

std::function<void()> prepare_cub(CubCall call, const Workload& workload, const Items& output) {
  using std::uint32_t;
  using std::uint64_t;
  const std::string_view types = workload.types.name;
  if (types == "u32") return prepare(call, CubSort<uint32_t, void, true>{workload, output});
  if (types == "f32+u32" || types == "f32+index32")
    return prepare(call, CubSort<float, uint32_t, true>{workload, output});
  if (types == "u64") return prepare(call, CubSort<uint64_t, void, true>{workload, output});
  if (types == "f64+u64") return prepare(call, CubSort<double, uint64_t, true>{workload, output});
  if (types == "f16") return prepare(call, CubSort<__half>{workload, output});
  if (types == "bf16") return prepare(call, CubSort<__nv_bfloat16>{workload, output});
  if (types == "u8") return prepare(call, CubSort<std::uint8_t>{workload, output});
  if (types == "f32+index64") return prepare(call, CubSort<float, uint64_t>{workload, output});
  if (types == "f32") return prepare(call, CubSort<float>{workload, output});
  if (types == "f64") return prepare(call, CubSort<double>{workload, output});
  if (types == "i64+i32") return prepare(call, CubSort<std::int64_t, uint32_t>{workload, output});
  throw std::invalid_argument("CUB is not compiled for these types");
}

}  // namespace bench
