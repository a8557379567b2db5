#include "common_calls.h"

#include <array>

namespace segsort {
namespace {

using Desc = segsort_build_desc;

// How a call gives its segments, and the integers that it gets back.
struct Form {
  std::uint32_t offsets;
  std::uint32_t integers;
};

// JAX's integers have 32 bits, unless 64 are enabled.
constexpr std::array<Form, 5> kForms{{{SEGSORT_NONE, SEGSORT_I64},
                                      {SEGSORT_I32, SEGSORT_I64},
                                      {SEGSORT_I64, SEGSORT_I64},
                                      {SEGSORT_NONE, SEGSORT_I32},
                                      {SEGSORT_I32, SEGSORT_I32}}};

bool is_usual_in_jax(const Type& keys) { return keys.size == 4 || (keys.size == 2 && keys.family == Family::kFloat); }

class Calls {
 public:
  Calls(const Type& keys, Form form, std::vector<Spec>& specs) : keys_(keys), form_(form), specs_(specs) {}

  void add_ordered(std::uint32_t order) {
    add({.order = order});
    add(with_positions({.order = order}));
    add(with_positions({.flags = SEGSORT_BUILD_NO_KEYS_OUT, .order = order}));
    add(with_positions({.algorithm = SEGSORT_TOP_K, .order = order}));
    if (!are_columns()) add(with_positions({.algorithm = SEGSORT_SELECT, .order = order}));
    add({.algorithm = SEGSORT_RANK, .order = order, .result = {form_.integers}});
    add({.algorithm = SEGSORT_UNIQUE, .order = order, .result = {form_.integers}});
  }

  // A derivative needs the positions. With offsets, it needs other kernels for every function, which are not shipped.
  void add_quantiles() {
    const std::uint32_t widest_float = form_.integers == SEGSORT_I64 ? SEGSORT_F64 : SEGSORT_F32;
    const Desc quantiles{.algorithm = SEGSORT_SELECT,
                         .result = {keys_.has_nans() ? keys_.kind : widest_float},
                         .method = SEGSORT_SELECT_LINEAR};
    add(quantiles);
    if (has_floats() && has_rows()) add(with_positions(quantiles));
  }

  void add_top_p() {
    if (!has_floats() || keys_.size == 8) return;
    add({.algorithm = SEGSORT_TOP_P});
    add(with_positions({.algorithm = SEGSORT_TOP_P, .flags = SEGSORT_BUILD_NO_KEYS_OUT}));
  }

  void add_groups() {
    if (keys_.family != Family::kSigned || keys_.size < 4 || !has_rows()) return;
    for (const std::uint32_t flags : {0U, std::uint32_t{SEGSORT_BUILD_FEW_GROUPS}})
      add(with_positions({.algorithm = SEGSORT_GROUP, .flags = flags, .result = {form_.integers}}));
  }

  // The medians of segsort.torch.accelerate().
  void add_medians_of_torch() {
    const bool is_served = has_floats() || keys_.family == Family::kSigned || keys_.kind == SEGSORT_U8;
    if (!has_rows() || form_.integers != SEGSORT_I64 || !is_served) return;
    add(with_positions({.algorithm = SEGSORT_SELECT, .nan_order = SEGSORT_NAN_PROPAGATE}));
    add({.algorithm = SEGSORT_SELECT, .method = SEGSORT_SELECT_LOWER});
    if (!has_floats()) return;
    const Desc omitting{.algorithm = SEGSORT_SELECT, .nan_order = SEGSORT_NAN_OMIT, .method = SEGSORT_SELECT_LOWER};
    add(omitting);
    add(with_positions(omitting));
  }

  // Python has no keys of 128 bits, but those of a stand-in for several columns are.
  [[nodiscard]] bool are_columns() const { return keys_.size == 16; }

 private:
  [[nodiscard]] bool has_floats() const { return keys_.family == Family::kFloat; }
  [[nodiscard]] bool has_rows() const { return form_.offsets == SEGSORT_NONE; }

  [[nodiscard]] Desc with_positions(Desc desc) const {
    desc.values.type = {form_.integers};
    desc.index = SEGSORT_INDEX_IN_SEGMENT;
    return desc;
  }

  void add(Desc desc) {
    const segsort_column any{{SEGSORT_I32}};
    if (are_columns()) {
      desc.flags |= SEGSORT_BUILD_STAND_IN;
      desc.columns = &any;
      desc.num_columns = 1;
    } else {
      desc.keys.type = keys_.to_c();
    }
    desc.offsets.type = {form_.offsets};
    specs_.push_back(parse_spec(desc));
  }

  const Type& keys_;
  Form form_;
  std::vector<Spec>& specs_;
};

}  // namespace

std::vector<Spec> common_calls(const Type& keys) {
  std::vector<Spec> specs;
  for (const Form form : kForms) {
    if (form.integers == SEGSORT_I32 && !is_usual_in_jax(keys)) continue;
    Calls calls(keys, form, specs);
    calls.add_ordered(SEGSORT_ASCENDING);
    if (calls.are_columns()) continue;
    calls.add_ordered(SEGSORT_DESCENDING);
    calls.add_quantiles();
    calls.add_top_p();
    calls.add_groups();
    calls.add_medians_of_torch();
  }
  return specs;
}

}  // namespace segsort
