#include "jit/program.h"

#include <fmt/core.h>

#include <algorithm>

namespace segsort {
namespace {

static_assert(static_cast<int>(NanOrder::kTotalOrder) == SEGSORT_NAN_TOTAL_ORDER);
static_assert(static_cast<int>(Index::kInArray) == SEGSORT_INDEX_IN_ARRAY);

std::string_view number_of(const Type& type) {
  return type.family == Family::kFloat ? "kFloat" : type.family == Family::kSigned ? "kSigned" : "kUnsigned";
}

class Prelude {
 public:
  template <class T>
  void constant(std::string_view name, const T& value) {
    text_ += fmt::format("constexpr auto {} = {};\n", name, value);
  }

  void alias(std::string_view name, std::string_view type) { text_ += fmt::format("using {} = {};\n", name, type); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace

std::string program_text(const Spec& spec, const Tuning& tuning, const KernelTuning& kernel) {
  Prelude prelude;
  prelude.constant("kKeySize", spec.key.size);
  prelude.constant("kKeyNumber", fmt::format("Number::{}", number_of(spec.key)));
  prelude.constant("kMantissaBits", spec.key.mantissa_bits);
  prelude.constant("kDescending", spec.descending);
  prelude.constant("kNanOrder", fmt::format("NanOrder({})", spec.nan_order));
  prelude.constant("kWritesKeys", spec.writes_keys);

  prelude.constant("kHasValues", spec.value.exists());
  prelude.alias("Value", fmt::format("Bytes<{}, {}>", std::max(spec.value.size, 1U), spec.value.alignment));
  prelude.constant("kIndex", fmt::format("Index({})", spec.index));

  prelude.constant("kHasOffsets", spec.offset.exists());
  prelude.alias("Offset", spec.offset.exists() ? spec.offset.name : "i64");

  const BlockShape& block = kernel.block;
  prelude.constant("kPieceWarps", tuning.piece_warps);
  prelude.constant("kAimedPieceLength", tuning.aimed_piece_length);
  prelude.constant("kBlock", fmt::format("BlockShape{{{}, {}, {}, {}, {}, {}, {}}}", block.threads,
                                         block.items_per_thread, block.resident_blocks, block.shared_bytes,
                                         block.key_bytes, block.value_bytes, block.values_replace_keys));

  return fmt::format("#include \"vocabulary.h\"\nnamespace segsort {{\n{}}}\n#include \"kernels/{}.cuh\"\n",
                     prelude.text(), name_of(kernel.id));
}

}  // namespace segsort
