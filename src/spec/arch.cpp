#include "spec/arch.h"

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

}  // namespace

std::span<const ArchTraits> known_archs() { return kArchs; }

std::optional<Arch> target_for(Arch device, std::span<const Arch> targets) {
  const auto newest =
      std::find_if(targets.rbegin(), targets.rend(), [&](Arch target) { return runs_on(target, device); });
  return newest != targets.rend() ? std::optional(*newest) : std::nullopt;
}

std::vector<Arch> parse_archs(const std::uint32_t* archs, std::size_t count) {
  require(archs != nullptr || count == 0, "archs is null, but num_archs is {}", count);
  require(archs == nullptr || count > 0, "archs is set, but num_archs is 0");
  std::set<Arch> distinct;
  for (std::size_t i = 0; i < count; ++i) {
    if (archs[i] < kOldestArch || archs[i] > 999) {
      fail(SEGSORT_ERROR_UNSUPPORTED, "archs[{}] is {}; it must be major * 10 + minor, from {}", i, archs[i],
           kOldestArch);
    }
    distinct.insert(archs[i]);
  }
  return {distinct.begin(), distinct.end()};
}

}  // namespace segsort
