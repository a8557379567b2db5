#include "jit/prototypes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "spec/error.h"

namespace segsort {
namespace {

constexpr Passed kPointer{Passed::kPointer, 8, "pointer"};

Passed by_value(const Type& type) {
  return {type.family == Family::kFloat ? Passed::kFloat : Passed::kInteger, type.size, type.name};
}

// Each type becomes 16 times its Kind, plus its size. A name that the source does not declare finds a number instead of
// a function, and passes; so does one with overloads. This follows the caller's macros, so every name has a prefix.
constexpr std::string_view kTypesAsNumbers = R"(
#line 1 "segsort"
template <class segsort_T> constexpr int segsort_number = 32 + sizeof(segsort_T);
template <> inline constexpr int segsort_number<void> = 0;
template <class segsort_T> constexpr int segsort_number<segsort_T*> = 24;
template <class segsort_T> constexpr int segsort_number<segsort_T&> = 24;
template <> inline constexpr int segsort_number<float> = 52;
template <> inline constexpr int segsort_number<double> = 56;
template <int...> struct segsort_Numbers {};
template <class segsort_Result, class... segsort_Each>
segsort_Numbers<segsort_number<segsort_Result>, segsort_number<segsort_Each>...>
    segsort_numbers_of(int, segsort_Result (*)(segsort_Each...));
namespace segsort_absent {}
using namespace segsort_absent;
)";

constexpr std::string_view kAssertion = R"(
namespace segsort_absent {{ extern const int {0}; }}
template <class segsort_Zero> constexpr bool segsort_fits_{1} =
    !requires {{ segsort_numbers_of(segsort_Zero(), &::{0}); }} ||
    requires(segsort_Numbers<{2}> segsort_wanted) {{ segsort_wanted = segsort_numbers_of(segsort_Zero(), &::{0}); }};
static_assert(segsort_fits_{1}<int>, "{3}");
)";

int number_of(const Passed& passed) { return static_cast<int>(16 * passed.kind + passed.size); }

}  // namespace

std::string Prototype::complaint() const {
  std::vector<std::string_view> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Passed::name);
  return fmt::format("{0}.call is SEGSORT_CALL_BY_{1} and {0}.state_size is {2}, so its function must be {3} {4}({5})",
                     field, op.by_value ? "VALUE" : "POINTER", op.state_size, result.name, op.name,
                     fmt::join(names, ", "));
}

std::vector<Prototype> prototypes_of(const Spec& spec) {
  std::vector<Prototype> all;
  const auto add = [&](std::string_view field, const Operator& op, const Type& result, const Type& operand,
                       int operands) {
    if (!op.exists()) return;
    std::vector parameters(operands, op.by_value ? by_value(operand) : kPointer);
    if (op.has_state()) parameters.insert(parameters.begin(), kPointer);
    if (!op.by_value) parameters.push_back(kPointer);
    all.push_back({field, op, op.by_value ? by_value(result) : Passed{}, parameters});
  };
  const Type& index = known_types()[SEGSORT_I64];
  add("less", spec.less, known_types()[SEGSORT_BOOL], spec.key, 2);
  add("project", spec.project, spec.projected, spec.key, 1);
  add("keys.read", spec.key_reader, spec.key, index, 1);
  add("values.read", spec.value_reader, spec.value, index, 1);
  add("offsets.read", spec.offset_reader, spec.offset, index, 1);
  add("lengths.read", spec.length_reader, spec.length, index, 1);
  add("k_per_segment.read", spec.k_reader, spec.k_per_segment, index, 1);
  return all;
}

Code with_assertions(Code source, std::span<const Prototype> prototypes) {
  std::string assertions(kTypesAsNumbers);
  for (const Prototype& prototype : prototypes) {
    if (source.bytes.find(prototype.op.name) == std::string::npos) continue;
    std::vector<int> numbers{number_of(prototype.result)};
    for (const Passed& parameter : prototype.parameters) numbers.push_back(number_of(parameter));
    assertions += fmt::format(kAssertion, prototype.op.name, &prototype - prototypes.data(), fmt::join(numbers, ", "),
                              prototype.complaint());
  }
  source.bytes += '\n' + assertions;
  return source;
}

void check_registers(const Prototype& prototype, const backend::Widths& found) {
  const auto width_of = [](const Passed& passed) { return round_up<std::uint32_t>(passed.size, 4); };
  backend::Widths expected{width_of(prototype.result)};
  for (const Passed& parameter : prototype.parameters) expected.push_back(width_of(parameter));
  if (!found.empty() && found != expected) fail(SEGSORT_ERROR_LINK, "{}", prototype.complaint());
}

}  // namespace segsort
