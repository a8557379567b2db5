#include <fmt/format.h>
#include <fmt/ranges.h>

#include "spec/spec.h"

namespace segsort {
namespace {

// All the text in a description is identifiers, which need no escaping.
std::string quoted(std::string_view word) { return fmt::format(R"("{}")", word); }

std::string describe(const Operator& op) {
  if (!op.exists()) return "null";
  return fmt::format(R"({{"name": "{}", "call": "{}", "state_size": {}}})", op.name,
                     op.by_value ? "by_value" : "by_pointer", op.state_size);
}

std::string describe(const Type& type, const Operator& reader) {
  if (!type.exists()) return "null";
  return fmt::format(R"({{"type": "{}", "size": {}, "alignment": {}, "read": {}}})", type.name, type.size,
                     type.alignment, describe(reader));
}

std::string describe(std::span<const KeyColumn> columns) {
  std::vector<std::string> each;
  for (const KeyColumn& column : columns) {
    each.push_back(fmt::format(R"({{"type": "{}", "order": "{}", "nan_order": "{}", "null_order": "{}"}})",
                               column.type.name, column.descending ? "descending" : "ascending",
                               kNanOrderNames.at(column.nan_order), kNullOrderNames.at(column.null_order)));
  }
  return fmt::format("[{}]", fmt::join(each, ", "));
}

std::string describe_method(const Spec& spec) {
  const auto names = method_names(spec.algorithm);
  return names.empty() ? "null" : quoted(names[spec.method]);
}

std::string describe_features(const Spec& spec) {
  std::vector<std::string> names;
  for (const Feature& feature : kFeatures) {
    if (spec.has(feature.flag)) names.push_back(quoted(feature.name));
  }
  return fmt::format("[{}]", fmt::join(names, ", "));
}

}  // namespace

std::string describe(const Spec& spec, std::string_view backend, std::span<const Arch> archs) {
  const std::vector<std::pair<std::string_view, std::string>> members{
      {"backend", quoted(backend)},
      {"archs", fmt::format("[{}]", fmt::join(archs, ", "))},
      {"algorithm", quoted(kAlgorithmNames.at(static_cast<std::size_t>(spec.algorithm)))},
      {"keys", describe(spec.columns.empty() ? spec.key : Type{}, spec.key_reader)},
      {"values", describe(spec.value, spec.value_reader)},
      {"offsets", describe(spec.offset, spec.offset_reader)},
      {"lengths", describe(spec.length, spec.length_reader)},
      {"k_per_segment", describe(spec.k_per_segment, spec.k_reader)},
      {"index", quoted(kIndexNames.at(spec.index))},
      {"order", quoted(spec.descending ? "descending" : "ascending")},
      {"nan_order", quoted(kNanOrderNames.at(spec.nan_order))},
      {"null_order", quoted(kNullOrderNames.at(spec.null_order))},
      {"bit_range", spec.bit_range ? fmt::format("[{}, {}]", spec.bit_range->begin, spec.bit_range->end) : "null"},
      {"keys_out", fmt::to_string(spec.writes_keys)},
      {"by_position", fmt::to_string(spec.by_position)},
      {"less", describe(spec.less)},
      {"project", describe(spec.project)},
      {"projected", spec.projected.exists() ? quoted(spec.projected.name) : "null"},
      {"method", describe_method(spec)},
      {"result", spec.result.exists() ? quoted(spec.result.name) : "null"},
      {"columns", describe(spec.columns)},
      {"stands_in", fmt::to_string(spec.stands_in)},
      {"features", describe_features(spec)},
  };
  std::string text;
  for (const auto& [name, value] : members)
    text += fmt::format(R"({}"{}": {})", text.empty() ? "{" : ", ", name, value);
  return text + "}";
}

}  // namespace segsort
