#include "dispatch/sampling.h"

#include <cmath>
#include <cstring>

#include "dispatch/argument.h"
#include "spec/error.h"

namespace segsort {
namespace {

constexpr segsort_sampling kDefaults{};

// A number on the host may have any alignment.
Parameter parameter_of(const segsort_parameter& given, int name) {
  const f64 otherwise = kParameterFields.at(name).otherwise;
  if (given.kind == SEGSORT_NONE)
    return {.value = is_real(name) ? simt::bit_cast<u32>(static_cast<f32>(otherwise)) : static_cast<u64>(otherwise)};
  const Type& type = known_types()[given.kind];
  if (given.per_segment != 0) return {numbers_of({given.data, given.kind})};
  alignas(u64) std::array<std::byte, sizeof(u64)> bytes{};
  std::memcpy(bytes.data(), given.data, type.size);
  return {.value = Parameter{numbers_of({bytes.data(), given.kind})}.at(0, name)};
}

void check_parameter(const segsort_parameter& given, int name) {
  const ParameterField& field = kParameterFields.at(name);
  if (given.kind == SEGSORT_NONE)
    return require(given.data == nullptr && given.per_segment == 0, "{} is set, and its kind is not", field.name);
  const Type type = given.kind < known_types().size() ? known_types()[given.kind] : Type{};
  require(type.is_count() || (is_real(name) && type.family == Family::kFloat),
          "{} has the kind {}; it must be {}an integer of up to 64 bits", field.name, given.kind,
          is_real(name) ? "a float, or " : "");
  require(given.per_segment <= 1, "per_segment of {} is {}; it must be 0 or 1", field.name, given.per_segment);
  if (given.per_segment != 0) return;
  require(given.data != nullptr, "{} has a kind, and its data is null", field.name);
  const u64 bits = parameter_of(given, name).value;
  const f64 number =
      is_real(name) ? simt::bit_cast<f32>(static_cast<u32>(bits)) : static_cast<f64>(static_cast<i64>(bits));
  require(number >= field.least && number <= field.most, "{} is {:g}; it must be {}", field.name, number, field.range);
}

}  // namespace

const std::array<ParameterField, kParameters> kParameterFields{{
    {"p", &segsort_sampling::p, 1, 0, 1, "from 0 to 1"},
    {"min_p", &segsort_sampling::min_p, 0, 0, 1, "from 0 to 1"},
    {"temperature", &segsort_sampling::temperature, 1, 0, 0x1.fffffep127, "finite, and not negative"},
    {"uniform", &segsort_sampling::uniform, 0, 0, 1, "from 0 to 1"},
    {"k", &segsort_sampling::k, 0, -HUGE_VAL, HUGE_VAL},
    {"min_keep", &segsort_sampling::min_keep, 1, 1, HUGE_VAL, "at least 1"},
    {"seed", &segsort_sampling::seed, 0, -HUGE_VAL, HUGE_VAL},
    {"offset", &segsort_sampling::offset, 0, -HUGE_VAL, HUGE_VAL},
}};

void check_sampling(const Spec& spec, const segsort_dispatch_args& args) {
  if (!spec.is(Algorithm::kTopP))
    return require(args.sampling == nullptr, "sampling must not be set: the handle was not built for SEGSORT_TOP_P");
  const segsort_sampling& given = args.sampling != nullptr ? *args.sampling : kDefaults;
  for (int name = 0; name < kParameters; ++name) check_parameter(given.*kParameterFields.at(name).member, name);
  require(given.joint <= 1 && given.hashes_index <= 1, "joint and hashes_index must be 0 or 1");
  const bool has_uniform = given.uniform.kind != SEGSORT_NONE;
  const bool has_seed = given.seed.kind != SEGSORT_NONE;
  require(has_seed || given.offset.kind == SEGSORT_NONE, "offset needs seed");
  if (spec.value.exists()) return require(has_uniform != has_seed, "a draw needs either uniform or seed, and not both");
  require(!has_uniform && !has_seed && given.log_probabilities == nullptr,
          "uniform, seed and log_probabilities must not be set: a handle with no values draws nothing");
}

bool has_one_k(const segsort_dispatch_args& args) {
  return args.sampling != nullptr && static_cast<i64>(parameter_of(args.sampling->k, kTopK).value) > 0;
}

SamplingArguments sampling_of(const segsort_dispatch_args& args) {
  const segsort_sampling& given = args.sampling != nullptr ? *args.sampling : kDefaults;
  SamplingArguments sampling{
      .counts = given.counts,
      .log_probabilities = given.log_probabilities,
      .joint = given.joint != 0,
      .has_seed = given.seed.kind != SEGSORT_NONE,
      .numbers_rows = given.hashes_index != 0 || given.seed.per_segment + given.offset.per_segment == 0};
  for (int name = 0; name < kParameters; ++name)
    sampling.parameters[name] = parameter_of(given.*kParameterFields.at(name).member, name);
  return sampling;
}

}  // namespace segsort
