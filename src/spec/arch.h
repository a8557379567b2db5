// GPU architectures, and which of them run each other's kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace segsort {

// A compute capability, as major * 10 + minor.
using Arch = std::uint32_t;

struct ArchTraits {
  Arch arch;
  int block_shared_bytes;  // the most that a block can opt in to, which tests hold the tuning to
};

inline constexpr Arch kOldestArch = 75;

// Those of CUDA 13.0, which the simulator takes. A compiler may know others.
std::span<const ArchTraits> known_archs();

// Whether a device can run the kernels compiled for an architecture. Tegras that share their major version with desktop
// GPUs, Orin and the first number of Thor, do not share their binaries.
constexpr bool runs_on(Arch compiled, Arch device) {
  const auto is_tegra = [](Arch arch) { return arch == 87 || arch == 101; };
  if (is_tegra(compiled) || is_tegra(device)) return compiled == device;
  return compiled / 10 == device / 10 && compiled <= device;
}

// The newest of some ascending targets whose kernels run on the device.
std::optional<Arch> target_for(Arch device, std::span<const Arch> targets);

// Checks a caller's list, and returns it ascending and without repeats.
std::vector<Arch> parse_archs(const std::uint32_t* archs, std::size_t count);

}  // namespace segsort
