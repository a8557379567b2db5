// Ranks the results of three queries by score, through the C++ header.
#include <array>
#include <cstdio>
#include <segsort/segsort.hpp>

#include "common/device.h"

template <class T>
using DevicePointer = std::unique_ptr<T, decltype(&device_free)>;

template <class T>
DevicePointer<T> on_device(const T* host, std::size_t count) {
  return {static_cast<T*>(device_new(host, count * sizeof(T))), device_free};
}

int main() try {
  segsort_build_desc options{};
  options.order = SEGSORT_DESCENDING;
  options.index = SEGSORT_INDEX_IN_SEGMENT;
  const segsort::Sorter<float, int, int> sorter(options);

  const auto scores = on_device(std::array{0.1F, 0.9F, 0.5F, 0.3F, 0.2F, 0.8F}.data(), 6);
  const auto offsets = on_device(std::array{0, 3, 4, 6}.data(), 4);
  const auto positions = on_device<int>(nullptr, 6);
  auto args = sorter.args();
  args.keys(6, scores.get(), scores.get()).values(nullptr, positions.get()).offsets(3, offsets.get()).checked();
  args.scratch_size = sorter.scratch_size(args);
  const auto scratch = on_device<char>(nullptr, args.scratch_size);
  args.scratch = scratch.get();
  sorter.dispatch(args);

  std::array<int, 6> ranking{};
  device_download(ranking.data(), positions.get(), sizeof ranking);
  std::printf("The best of each query: %d, %d, %d\n", ranking[0], ranking[3], ranking[4]);
  return ranking == std::array{1, 2, 0, 0, 1, 0} ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
