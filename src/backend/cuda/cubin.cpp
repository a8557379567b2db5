#include "backend/cuda/cubin.h"

#include <cstdint>
#include <cstring>

namespace segsort::backend {
namespace {

// Zero if it is not all there.
template <class T>
T read(std::string_view bytes, std::uint64_t offset) {
  T value{};
  if (offset <= bytes.size() && sizeof(T) <= bytes.size() - offset) std::memcpy(&value, &bytes[offset], sizeof(T));
  return value;
}

// An instruction has 16 bytes. It starts with 12 bits of opcode, and 4 of its predicate.
bool is_in_code(std::string_view code) {
  constexpr std::uint16_t kReduction = 0x3c4;
  constexpr std::uint16_t kUniformReduction = 0x2cc;  // from sm_100
  constexpr std::uint16_t kAlways = 7;
  for (std::size_t offset = 0; offset < code.size(); offset += 16) {
    const auto start = read<std::uint16_t>(code, offset);
    const int opcode = start & 0xfff;
    if ((opcode == kReduction || opcode == kUniformReduction) && start >> 12 != kAlways) return true;
  }
  return false;
}

// The start of a section's header, in a 64-bit ELF file.
struct Section {
  std::uint32_t name;
  std::uint32_t type;
  std::uint64_t flags;
  std::uint64_t address;
  std::uint64_t offset;
  std::uint64_t size;
};

}  // namespace

bool has_predicated_reduction(std::string_view cubin) {
  constexpr std::uint64_t kExecutable = 4;
  if (!cubin.starts_with("\177ELF")) return false;
  const auto table = read<std::uint64_t>(cubin, 40);
  const std::uint64_t entry_size = read<std::uint16_t>(cubin, 58);
  for (int i = 0; i < read<std::uint16_t>(cubin, 60); ++i) {
    const auto section = read<Section>(cubin, table + i * entry_size);
    if ((section.flags & kExecutable) != 0 && is_in_code(cubin.substr(section.offset, section.size))) return true;
  }
  return false;
}

}  // namespace segsort::backend
