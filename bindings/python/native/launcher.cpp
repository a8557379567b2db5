#include "launcher.h"

namespace segsort::python {

Launcher::Launcher(const Handle& handle, const segsort_dispatch_args& counts, std::string fill, std::string value_fill,
                   std::vector<std::int64_t> bit_offsets, const std::vector<double>& wanted)
    : handle_(handle.get()),
      counts_(counts),
      fill_(std::move(fill)),
      value_fill_(std::move(value_fill)),
      bit_offsets_(std::move(bit_offsets)) {
  if (handle.desc().method == SEGSORT_SELECT_RANKS) {
    for (const double rank : wanted) ranks_.push_back(static_cast<std::int64_t>(rank));
  } else {
    fractions_ = wanted;
  }
  counts_.struct_size = sizeof(counts_);
  counts_.scratch_size = handle.scratch_size(counts_);
}

void Launcher::launch(std::span<const Role> roles, std::span<const std::uintptr_t> addresses, void* stream) const {
  if (roles.size() != addresses.size()) throw std::invalid_argument("each role needs an address");
  segsort_dispatch_args args = counts_;
  std::vector<segsort_mask> masks;
  std::vector<segsort_column_args> columns;
  std::size_t written_columns = 0;
  const auto fill = [&] { return fill_.empty() ? nullptr : &fill_.at(8 * columns.size()); };
  for (std::size_t i = 0; i < roles.size(); ++i) {
    auto* const address = reinterpret_cast<char*>(addresses[i]);  // NOLINT(performance-no-int-to-ptr)
    // clang-format off
    switch (roles[i]) {
      case Role::kKeys: args.keys_in = address; break;
      case Role::kValues: args.values_in = address; break;
      case Role::kBounds: args.bounds = address; break;
      case Role::kBegins: args.begin_offsets = address; break;
      case Role::kEnds: args.end_offsets = address; break;
      case Role::kLengths: args.lengths = address; break;
      case Role::kKPerSegment: args.k_per_segment = address; break;
      case Role::kMask: masks.push_back({address, bit_offsets_.at(masks.size())}); break;
      case Role::kColumn: columns.push_back({.keys_in = address, .fill = fill()}); break;
      case Role::kColumnMask: columns.at(columns.size() - 1).mask.bits = address; break;
      case Role::kResults: args.results = address; break;
      case Role::kOffsetsOut: args.offsets_out = address; break;
      case Role::kKeysOut: args.keys_out = address; break;
      case Role::kColumnOut: columns.at(written_columns++).keys_out = address; break;
      case Role::kValuesOut: args.values_out = address; break;
      case Role::kMaskOut: args.mask_out = reinterpret_cast<std::uint32_t*>(address); break;
      case Role::kScratch: args.scratch = address; break;
      case Role::kUnused: break;
    }
    // clang-format on
  }
  args.masks = masks.empty() ? nullptr : masks.data();
  args.num_masks = masks.size();
  args.columns = columns.empty() ? nullptr : columns.data();
  args.fill = columns.empty() ? fill() : nullptr;
  args.value_fill = value_fill_.empty() ? nullptr : value_fill_.data();
  args.ranks = ranks_.empty() ? nullptr : ranks_.data();
  args.fractions = fractions_.empty() ? nullptr : fractions_.data();
  check(segsort_dispatch(handle_, &args, stream));
}

}  // namespace segsort::python
