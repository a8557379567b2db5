// How a build's operators must be defined. A linker does not check that, and a wrong one would misbehave in silence.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"
#include "spec/spec.h"

namespace segsort {

// What is passed or returned in one place.
struct Passed {
  enum Kind { kNothing, kPointer, kInteger, kFloat } kind = kNothing;
  std::uint32_t size = 0;
  std::string_view name = "void";
};

struct Prototype {
  std::string_view field;  // of the description
  const Operator& op;
  Passed result;
  std::vector<Passed> parameters;

  [[nodiscard]] std::string complaint() const;
};

std::vector<Prototype> prototypes_of(const Spec& spec);

// The same source, followed by static assertions on the operators that it declares.
Code with_assertions(Code source, std::span<const Prototype> prototypes);

// For operators in LTO-IR, of which only the widths of the registers can be told.
void check_registers(const Prototype& prototype, const backend::Widths& found);

}  // namespace segsort
