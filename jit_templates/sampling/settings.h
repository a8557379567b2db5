// What the parameters of one row ask for. Whatever an array on the device holds, it means something.
#pragma once

#include "io/arguments.h"
#include "sampling/weights.h"

namespace segsort::sampling {

struct Settings {
  u32 k;  // 0 for none
  u32 min_keep;
  bool has_p;
  bool joint;
  u32 p;  // these two in units of 2^-32
  u32 uniform;
  float min_p;  // 0 for none
  float temperature;
  float scale;  // from logits to octaves

  // Whether p is a share of the whole row's weight.
  [[nodiscard]] SEGSORT_DEVICE bool needs_total() const { return has_p && (k == 0 || joint); }
};

// SplitMix64's mixing function.
SEGSORT_DEVICE u64 mixed(u64 bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// value_of(name) gives the row's Parameter::at().
SEGSORT_DEVICE Settings settings_of(const SamplingArguments& given, i64 row, i64 length, auto value_of) {
  const auto real = [&](ParameterName name) { return simt::bit_cast<float>(u32(value_of(name))); };
  const auto count = [&](ParameterName name) { return u32(clamp<i64>(i64(value_of(name)), 0, length)); };
  const auto fraction = [&](ParameterName name) {
    return u32(simt::clamp_float(real(name), 0, 0x1.fffffep-1F) * 0x1p32F);
  };
  const auto stream = [&] {
    return mixed(mixed(mixed(value_of(kSeed)) + value_of(kOffset)) + (given.numbers_rows ? row : 0));
  };
  Settings settings{.k = count(kTopK),
                    .min_keep = count(kMinKeep),
                    .has_p = real(kTopP) < 1,
                    .joint = given.joint,
                    .p = fraction(kTopP),
                    .uniform = given.has_seed ? u32(stream() >> 32) : fraction(kUniform),
                    .min_p = simt::clamp_float(real(kMinP), 0, 1),
                    .temperature = simt::clamp_float(real(kTemperature), 0x1p-100F, 0x1p100F)};
  if (settings.k == length) settings.k = 0;
  if (!(real(kTemperature) > 0)) settings = {.k = 1, .temperature = 1};
  settings.scale = 0x1.715476p0F / settings.temperature;
  return settings;
}

}  // namespace segsort::sampling
