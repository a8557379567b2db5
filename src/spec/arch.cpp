#include "spec/arch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "spec/error.h"

namespace segsort {
namespace {

constexpr int kKiB = 1024;

constexpr std::array<ArchTraits, 12> kArchs{{
    {75, 64 * kKiB},
    {80, 163 * kKiB},
    {86, 99 * kKiB},
    {87, 163 * kKiB},
    {88, 99 * kKiB},
    {89, 99 * kKiB},
    {90, 227 * kKiB},
    {100, 227 * kKiB},
    {103, 227 * kKiB},
    {110, 227 * kKiB},
    {120, 99 * kKiB},
    {121, 99 * kKiB},
}};

std::string known_arch_names() {
  std::vector<Arch> archs(kArchs.size());
  std::ranges::transform(kArchs, archs.begin(), &ArchTraits::arch);
  return fmt::to_string(fmt::join(archs, ", "));
}

}  // namespace

std::span<const ArchTraits> known_archs() { return kArchs; }

Arch arch_for_device(Arch device) {
  const auto newest = std::find_if(kArchs.rbegin(), kArchs.rend(),
                                   [&](const ArchTraits& known) { return runs_on(known.arch, device); });
  if (newest == kArchs.rend()) {
    fail(SEGSORT_ERROR_UNSUPPORTED, "the device is sm_{}; the supported architectures are {}", device,
         known_arch_names());
  }
  return newest->arch;
}

std::vector<Arch> parse_archs(const std::uint32_t* archs, std::size_t count) {
  require(archs != nullptr || count == 0, "archs is null, but num_archs is {}", count);
  require(archs == nullptr || count > 0, "archs is set, but num_archs is 0");
  std::set<Arch> distinct;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::ranges::find(kArchs, archs[i], &ArchTraits::arch) == kArchs.end()) {
      fail(SEGSORT_ERROR_UNSUPPORTED, "archs[{}] is {}; the supported architectures are {}", i, archs[i],
           known_arch_names());
    }
    distinct.insert(archs[i]);
  }
  return {distinct.begin(), distinct.end()};
}

}  // namespace segsort
