#include "jit/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <vector>

#include "passes/passes.h"
#include "spec/states.h"

namespace segsort {
namespace {

static_assert(static_cast<int>(NanOrder::kPropagate) == SEGSORT_NAN_PROPAGATE);
static_assert(static_cast<int>(SelectMethod::kInvertedCdf) == SEGSORT_SELECT_INVERTED_CDF);
static_assert(static_cast<int>(RankMethod::kAverage) == SEGSORT_RANK_AVERAGE);
static_assert(static_cast<int>(NullOrder::kLast) == SEGSORT_NULLS_LAST);
static_assert(static_cast<int>(Index::kInRow) == SEGSORT_INDEX_IN_ROW);

std::string scalar_type_of(const Type& type, std::uint32_t nan_order) {
  const auto* number = type.family == Family::kTime ? "kTime" : type.family == Family::kFloat ? "kFloat" : "kInteger";
  return fmt::format("ScalarType{{Number::{}, {}, {}}}", number, type.mantissa_bits,
                     type.family == Family::kFloat && nan_order == SEGSORT_NAN_TOTAL_ORDER);
}

// The names of the types that pass by value are also their names in C++ (basics.h).
struct Signature {
  std::string_view result;
  std::string_view argument;
  int arguments;
};

class Prelude {
 public:
  template <class T>
  void constant(std::string_view name, const T& value) {
    text_ += fmt::format("inline constexpr auto {} = {};\n", name, value);
  }

  void alias(std::string_view name, std::string_view type) { text_ += fmt::format("using {} = {};\n", name, type); }

  // The operator's own name is declared in a namespace of its own, where it can hide none of ours.
  void user_operator(std::string_view role, const Operator& op, std::size_t state_offset, const Signature& signature) {
    if (!op.exists()) return alias(role, "NoOperator");
    const auto by_value = [](std::string_view type) {
      return type == "bool" ? std::string(type) : fmt::format("segsort::{}", type);
    };
    std::vector<std::string> parameters(signature.arguments,
                                        op.by_value ? by_value(signature.argument) : "const void*");
    if (op.has_state()) parameters.insert(parameters.begin(), "const void*");
    if (!op.by_value) parameters.emplace_back("void*");
    // One reader may serve a signed and an unsigned type, and must be declared the same way for both.
    const std::string_view result = signature.result == "i32"   ? "u32"
                                    : signature.result == "i64" ? "u64"
                                                                : signature.result;
    text_ += fmt::format("namespace user {{ extern \"C\" {} {}({}); }}\n", op.by_value ? by_value(result) : "void",
                         op.name, fmt::join(parameters, ", "));
    alias(role, fmt::format("UserOperator<&user::{}, {}, {}, {}>", op.name, state_offset, op.by_value,
                            op.by_value ? signature.argument : "void"));
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void add_traits(Prelude& prelude, const Traits& traits, Arch arch) {
  prelude.constant("kArch", arch);
  prelude.constant(
      "kTraits", fmt::format("Traits{{.key = {{{}, {}}}, .value = {{{}, {}}}, .scalar_size = {}, .projects = {}, "
                             ".keys_are_scalars = {}, .keys_are_recoverable = {}, .nullable = {}, .top_k = {}, "
                             ".by_position = {}, .has_offsets = {}, .offset_size = {}, .has_lengths = {}, .answer = "
                             "Answer({}), .rounds = {}, .top_p = TopP({}), .has_positions = {}, .interpolates = {}}}",
                             traits.key.size, traits.key.alignment, traits.value.size, traits.value.alignment,
                             traits.scalar_size, traits.projects, traits.keys_are_scalars, traits.keys_are_recoverable,
                             traits.nullable, traits.top_k, traits.by_position, traits.has_offsets, traits.offset_size,
                             traits.has_lengths, static_cast<int>(traits.answer), traits.rounds,
                             static_cast<int>(traits.top_p), traits.has_positions, traits.interpolates));
}

void add_arrays(Prelude& prelude, const Spec& spec) {
  prelude.constant("kWritesKeys", spec.writes_keys);
  prelude.constant("kIndex", fmt::format("Index({})", spec.index));
  prelude.alias("Offset", spec.offset.exists() ? spec.offset.name : "i64");
  prelude.alias("Length", spec.length.exists() ? spec.length.name : "i64");
  prelude.constant("kHasKPerSegment", spec.k_per_segment.exists());
  prelude.alias("KNumber", spec.k_per_segment.exists() ? spec.k_per_segment.name : "i64");
}

// Whether the kernels read the direction, an integer's sign and the place of nulls. Those are compiled in where no
// other build could share the kernels, or reading would cost over 2%: see "Shared kernels" in docs/architecture.md.
bool reads_sense(const Spec& spec) {
  if (spec.has_operators() || !spec.columns.empty() || spec.is(Algorithm::kGroup) || spec.is(Algorithm::kTopP))
    return false;
  if (spec.is(Algorithm::kTopK)) return !spec.key.has_nans() && !spec.nullable();
  return spec.value.exists() || spec.is(Algorithm::kRank) || spec.is(Algorithm::kUnique);
}

std::string fixed(const Sense& sense) { return fmt::format("FixedSense<{}ULL, {}>", sense.flip, sense.nan_is_least); }

std::string nulls_for(std::uint32_t order, bool reads_sense) {
  return reads_sense && order != SEGSORT_NOT_NULLABLE ? "GivenNulls" : fmt::format("FixedNulls<NullOrder({})>", order);
}

void add_order(Prelude& prelude, const Spec& spec) {
  prelude.constant("kScalar", scalar_type_of(spec.scalar(), spec.nan_order));
  const Type& whole = spec.whole_scalar();
  const Bits bits = spec.bit_range.value_or(Bits{});
  prelude.constant("kBitRange",
                   fmt::format("BitRangeOf{{{}, {}, {}, {}}}", spec.bit_range ? whole.size : 0,
                               spec.bit_range && whole.family == Family::kSigned, bits.begin, bits.end - bits.begin));
  prelude.constant("kLeavesOutNans", spec.nan_order == SEGSORT_NAN_OMIT);
  prelude.constant("kPropagatesNans", spec.nan_order == SEGSORT_NAN_PROPAGATE);

  const Sense sense = sense_of(spec);
  const bool reads = reads_sense(spec);
  prelude.alias("KnownSense", reads ? fmt::format("GivenDirection<{}>", sense.nan_is_least) : fixed(sense));
  prelude.alias("Nulls", nulls_for(spec.null_order, reads));
}

// Beside the work for nulls, it costs little to read each column's sense.
void add_columns(Prelude& prelude, const Spec& spec) {
  const std::vector<KeyColumn> columns = spec.stands_in ? columns_of_stand_in() : spec.columns;
  const bool reads = spec.stands_in || std::ranges::any_of(columns, &KeyColumn::nullable);
  std::vector<std::string> each(columns.size());
  std::ranges::transform(columns, each.begin(), [&](const KeyColumn& column) {
    return fmt::format("ColumnType<{}, {}, {}, {}>", column.type.size, scalar_type_of(column.type, column.nan_order),
                       reads ? "GivenSense" : fixed(sense_of(column)), nulls_for(column.null_order, reads));
  });
  prelude.constant("kStandsIn", spec.stands_in);
  prelude.constant("kJoinsReversibly", spec.joins_reversibly);
  prelude.alias("ColumnList", fmt::format("ColumnTypes<{}>", fmt::join(each, ", ")));
}

void add_answer(Prelude& prelude, const Spec& spec) {
  prelude.constant("kMethod", spec.method);
  const bool is_number = spec.result.exists() && spec.result.family != Family::kTime;
  const Type& result = is_number ? spec.result : known_types()[SEGSORT_I64];
  prelude.alias("Result", result.size == 2 ? fmt::format("HalfFloat<{}>", result.mantissa_bits) : result.name);
  prelude.alias("GroupId", spec.is(Algorithm::kGroup) ? spec.key.name : "i64");

  const Spec sorting = sorting_of(spec);
  const std::uint32_t index = rounds_for(spec.columns) > 1 ? std::uint32_t{SEGSORT_INDEX_IN_ARRAY} : sorting.index;
  prelude.alias("Position", sorting.value.size == 4 ? "u32" : "u64");
  prelude.constant("kSortedIndex", fmt::format("Index({})", index));
}

void add_operators(Prelude& prelude, const Spec& spec, const StateLayout& states) {
  prelude.constant("kFillOffset", states.fill);
  prelude.constant("kValueFillOffset", states.value_fill);
  prelude.constant("kWantedOffset", states.wanted);
  prelude.constant("kSamplingOffset", states.sampling);
  prelude.constant("kColumnsOffset", states.columns);
  prelude.constant("kArgumentSize", states.size);
  prelude.constant("kArgumentAlignment", states.alignment);
  prelude.user_operator("Less", spec.less, states.order, {"bool", spec.key.name, 2});
  prelude.user_operator("Project", spec.project, states.order, {spec.projected.name, spec.key.name, 1});
  prelude.user_operator("KeyReader", spec.key_reader, states.keys, {spec.key.name, "i64", 1});
  prelude.user_operator("ValueReader", spec.value_reader, states.values, {spec.value.name, "i64", 1});
  prelude.user_operator("BeginReader", spec.offset_reader, states.begins, {spec.offset.name, "i64", 1});
  prelude.user_operator("EndReader", spec.offset_reader, states.ends, {spec.offset.name, "i64", 1});
  prelude.user_operator("LengthReader", spec.length_reader, states.lengths, {spec.length.name, "i64", 1});
  prelude.user_operator("KReader", spec.k_reader, states.k_per_segment, {spec.k_per_segment.name, "i64", 1});
  prelude.constant("kEndIsNextBegin", spec.offset_reader.exists() && !spec.offset_reader.has_state());
}

}  // namespace

std::string program_text(const Spec& spec, const Binary& binary, std::string_view pass) {
  const Pass& found = *kPasses.at(index_of_pass(pass));
  if (found.stands_alone)
    return fmt::format("#include \"passes/{0}/kernel.cuh\"\nSEGSORT_ENTRY(segsort_{0}, segsort::{0}::Entry)\n", pass);
  Spec seen = found.answers ? spec : found.keeps_input_order ? sorting_of(spec) : ranking_of(spec);
  seen.null_order = sorting_of(spec).null_order;  // as the sorted copy has them
  Prelude prelude;
  add_traits(prelude, traits_of(seen), binary.arch);
  add_arrays(prelude, seen);
  add_order(prelude, seen);
  add_columns(prelude, spec);
  prelude.constant("kSplitsKeys", found.answers ? spec.joins_reversibly : spec.splits_keys());
  prelude.constant("kCarriesEarlierPositions", binary.traits.rounds > 1 && !found.answers);
  add_answer(prelude, spec);
  add_operators(prelude, seen, StateLayout(spec));
  return fmt::format(R"(#include "description.h"
#include "io/operator.cuh"
#include "order/nulls.cuh"
namespace segsort::prelude {{
{0}}}
#include "entry.cuh"
#include "passes/{1}/kernel.cuh"
SEGSORT_KERNEL({1})
)",
                     prelude.text(), pass);
}

}  // namespace segsort
