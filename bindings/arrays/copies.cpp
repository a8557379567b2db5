#include "arrays/copies.h"

#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

// The widest that every address allows.
std::int64_t element_size_for(const Source& source, const Array& target) {
  std::int64_t bits = 8 | target.dtype.size;
  const auto include = [&](const Array& array) {
    bits |= reinterpret_cast<std::intptr_t>(array.data);
    for (std::size_t i = 0; i < target.shape.size(); ++i) bits |= target.shape[i] > 1 ? array.strides[i] : 0;
  };
  include(target);
  if (source.kind == SEGSORT_FROM_ELEMENTS) {
    include(source.view);
    bits |= source.num_positions > 1 ? source.stride_of_position : 0;
  }
  return bits & -bits;
}

}  // namespace

Source Source::of_fill(std::uint64_t bits, const Array& target) {
  return {.view = target, .kind = SEGSORT_FROM_FILL, .fill = bits};
}

void Copies::add(const Source& source, const Array& target, std::uint32_t to_kind) {
  const std::int64_t element = element_size_for(source, target);
  const std::int64_t from_unit = source.kind == SEGSORT_FROM_ELEMENTS ? element : 1;
  const Array* const positions = source.positions;
  Copy& copy = copies_.emplace_back();
  copy.fill = source.fill;
  copy.args = {.from = source.view.data,
               .from_offset = source.offset,
               .to = target.data,
               .element_size = static_cast<std::uint32_t>(element),
               .from_kind = source.kind,
               .to_kind = to_kind,
               .position_size = positions != nullptr ? static_cast<std::uint32_t>(positions->dtype.size) : 0,
               .positions = positions != nullptr ? positions->data : nullptr,
               .num_positions = source.num_positions,
               .stride_of_position = source.stride_of_position / from_unit};
  for (std::size_t i = 0; i < target.shape.size(); ++i) {
    const bool has_positions = positions != nullptr && i < positions->shape.size();
    copy.axes.push_back({target.shape[i], source.view.strides[i] / from_unit, target.strides[i] / element,
                         has_positions ? positions->strides[i] / positions->dtype.size : 0});
  }
  copy.axes.push_back({target.dtype.size / element, 1, 1, 0});
}

void Copies::enqueue(const segsort_handle* handle, void* stream) const {
  if (copies_.empty()) return;
  Few<segsort_copy_args> all;
  for (const Copy& copy : copies_) {
    segsort_copy_args& args = all.emplace_back(copy.args);
    args.axes = copy.axes.data();
    args.num_axes = copy.axes.size();
    args.fill = copy.fill ? &*copy.fill : nullptr;
  }
  check(segsort_copy(handle, all.data(), all.size(), stream));
}

}  // namespace segsort::arrays
