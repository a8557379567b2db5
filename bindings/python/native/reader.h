// Reads a call from a dict of its fields.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "arrays/call.h"
#include "arrays/refusal.h"

namespace segsort::python {

inline std::string_view text_in(nanobind::handle text) { return nanobind::cast<std::string_view>(text); }

inline std::uint32_t function_named(std::string_view name) {
  return std::ranges::find(arrays::kFunctions, name) - arrays::kFunctions.begin();
}

template <class ArrayOf, class Field>
void read_field(nanobind::handle given, nanobind::handle name, ArrayOf& array_of, Field& field) {
  if constexpr (std::is_same_v<Field, arrays::Array>) {
    field = array_of(given, name);
  } else if constexpr (requires { field.emplace_back(); }) {
    for (const nanobind::handle item : given) read_field(item, name, array_of, field.emplace_back());
  } else if (!nanobind::try_cast(given, field)) {
    arrays::refuse(arrays::kValueError, "{} is {}, which is out of range", text_in(name),
                   nanobind::repr(given).c_str());
  }
}

// array_of(object, its field's name) gives each Array.
template <class ArrayOf>
arrays::Call read_call(std::string_view function, const nanobind::dict& fields, ArrayOf array_of) {
  arrays::Call call{.function = function_named(function)};
  for (const auto& entry : fields) {
    const auto read_if_named = [&, wanted = text_in(entry.first)](std::string_view name, auto& field) {
      if (name == wanted) read_field(entry.second, entry.first, array_of, field);
    };
    arrays::for_each_field(call, read_if_named);
    read_if_named("out", call.out);
  }
  call.broadcast();
  return call;
}

}  // namespace segsort::python
