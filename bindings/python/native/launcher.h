// A dispatch of which all is known but its addresses and its stream.
#pragma once

#include <segsort/segsort.hpp>
#include <span>
#include <string>
#include <vector>

namespace segsort::python {

// What an address is for. kMask may come several times.
// So may kColumn, each followed by its kColumnMask if it has one, and kColumnOut, in the same order.
enum class Role {
  kKeys,
  kValues,
  kBounds,
  kBegins,
  kEnds,
  kLengths,
  kKPerSegment,
  kMask,
  kColumn,
  kColumnMask,
  kKeysOut,
  kColumnOut,
  kValuesOut,
  kResults,
  kOffsetsOut,
  kMaskOut,
  kScratch,
  kUnused
};

class Launcher {
 public:
  // The handle is never freed. `counts` has no pointers, and an empty fill is none; that of columns has 8 bytes for
  // each. `wanted` has the ranks or the fractions of a selection.
  Launcher(const Handle& handle, const segsort_dispatch_args& counts, std::string fill, std::string value_fill,
           std::vector<std::int64_t> bit_offsets, const std::vector<double>& wanted);

  [[nodiscard]] std::size_t scratch_size() const { return counts_.scratch_size; }

  void launch(std::span<const Role> roles, std::span<const std::uintptr_t> addresses, void* stream) const;

 private:
  const segsort_handle* handle_;
  segsort_dispatch_args counts_;
  std::string fill_;
  std::string value_fill_;
  std::vector<std::int64_t> bit_offsets_;
  std::vector<std::int64_t> ranks_;
  std::vector<double> fractions_;
};

}  // namespace segsort::python
