// The library, for the package's own use. segsort/_native.pyi describes it. SEGSORT_MODULE names the module, of which
// there is one for the GPU and one for the simulator.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "launcher.h"
#include "xla.h"

namespace segsort::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::bytes blob_of(const Handle& handle) {
  const std::vector<unsigned char> blob = handle.serialize();
  return nb::bytes(blob.data(), blob.size());
}

// The package words the library's messages for its own callers.
void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  const nb::object raised = nb::module_::import_("segsort._binding").attr("error_for")(nb::bytes(error.what()));
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void bind_constants(nb::module_& module) {
#define CONSTANT(name) module.attr(#name) = static_cast<int>(SEGSORT_##name);
  // clang-format off
  CONSTANT(NONE) CONSTANT(BOOL) CONSTANT(I8) CONSTANT(I16) CONSTANT(I32) CONSTANT(I64) CONSTANT(U8) CONSTANT(U16)
  CONSTANT(U32) CONSTANT(U64) CONSTANT(F16) CONSTANT(BF16) CONSTANT(F32) CONSTANT(F64) CONSTANT(BYTES)
  CONSTANT(SORT) CONSTANT(TOP_K) CONSTANT(ASCENDING) CONSTANT(DESCENDING)
  CONSTANT(SELECT) CONSTANT(SELECT_RANKS) CONSTANT(SELECT_LOWER) CONSTANT(SELECT_HIGHER) CONSTANT(SELECT_NEAREST)
  CONSTANT(SELECT_LINEAR) CONSTANT(SELECT_MIDPOINT) CONSTANT(UNIQUE) CONSTANT(RANK) CONSTANT(RANK_ORDINAL)
  CONSTANT(RANK_MIN) CONSTANT(RANK_MAX) CONSTANT(RANK_DENSE) CONSTANT(RANK_AVERAGE)
  CONSTANT(NAN_OMIT) CONSTANT(NAN_PROPAGATE)
  CONSTANT(NAN_GREATEST) CONSTANT(NAN_LAST) CONSTANT(NAN_FIRST) CONSTANT(NAN_TOTAL_ORDER)
  CONSTANT(NOT_NULLABLE) CONSTANT(NULLS_FIRST) CONSTANT(NULLS_LAST)
  CONSTANT(NO_INDEX) CONSTANT(INDEX_IN_SEGMENT) CONSTANT(INDEX_IN_ARRAY) CONSTANT(INDEX_IN_ROW)
  CONSTANT(CODE_LTOIR) CONSTANT(CODE_CPP) CONSTANT(BUILD_NO_KEYS_OUT) CONSTANT(BUILD_BY_POSITION)
  CONSTANT(BROADCAST_KEYS) CONSTANT(BROADCAST_VALUES) CONSTANT(SPEND_SCRATCH) CONSTANT(COPY_GAPS)
  CONSTANT(BROADCAST_BOUNDS) CONSTANT(BROADCAST_K) CONSTANT(DISJOINT) CONSTANT(CHECK_FIRST) CONSTANT(CHECK_ONLY)
  CONSTANT(BYTE_MASK_OUT) CONSTANT(WHOLE_MASK_OUT) CONSTANT(FILL_NULLS) CONSTANT(KEEP_UNUSED)
  CONSTANT(AS_OFFSETS) CONSTANT(AS_PAIRS) CONSTANT(AS_SIZES) CONSTANT(AS_IDS)
  // clang-format on
#undef CONSTANT
}

// A description with what it points to, unless that is a handle's.
struct Description : segsort_build_desc {
  Description() : segsort_build_desc() {}
  explicit Description(const Handle& handle) : segsort_build_desc(handle.desc()) {}

  void set_operator(bool compares, const std::string& its_name, const std::vector<std::pair<int, nb::bytes>>& parts) {
    name = its_name;
    (compares ? less : project).name = name.c_str();
    texts = parts;
    entries.clear();
    for (const auto& [kind, text] : texts)
      entries.push_back({text.c_str(), text.size(), static_cast<std::uint32_t>(kind), 0});
    code = entries.data();
    num_code = entries.size();
  }

  void add_column(std::uint32_t kind, std::uint32_t its_order, std::uint32_t nans, std::uint32_t nulls) {
    all_columns.push_back({{kind}, its_order, nans, nulls});
    columns = all_columns.data();
    num_columns = all_columns.size();
  }

  [[nodiscard]] nb::bytes build(const std::vector<std::uint32_t>& for_archs) const {
    segsort_build_desc desc = *this;
    desc.archs = for_archs.empty() ? nullptr : for_archs.data();
    desc.num_archs = for_archs.size();
    return blob_of([&] {
      const nb::gil_scoped_release unlocked;
      return Handle(desc);
    }());
  }

  std::string name;
  std::vector<std::pair<int, nb::bytes>> texts;
  std::vector<segsort_code> entries;
  std::vector<segsort_column> all_columns;
};

void bind_building(nb::module_& module) {
  nb::class_<segsort_type>(module, "Type")
      .def_rw("kind", &segsort_type::kind)
      .def_rw("size", &segsort_type::size)
      .def_rw("alignment", &segsort_type::alignment);
  nb::class_<segsort_input>(module, "Input").def_rw("type", &segsort_input::type);

  // A graph or a running kernel may use a handle until the process ends.
  nb::class_<Handle>(module, "Handle")
      .def_static(
          "of_blob",
          [](const nb::bytes& blob) {
            const std::string_view bytes(blob.c_str(), blob.size());
            const nb::gil_scoped_release unlocked;
            return new Handle(Handle::deserialize(bytes.data(), bytes.size()));
          },
          nb::rv_policy::reference)
      .def("describe", &Handle::describe);
  module.def("validate_blob", [](const nb::bytes& blob) { Handle::validate(blob.data(), blob.size()); });

#define FIELD(name) def_rw(#name, &Description::name)
  nb::class_<Description>(module, "Description")
      .def(nb::init<>())
      .def(nb::init<const Handle&>(), nb::keep_alive<1, 2>())
      .FIELD(algorithm)
      .FIELD(flags)
      .FIELD(index)
      .FIELD(order)
      .FIELD(nan_order)
      .FIELD(null_order)
      .FIELD(keys)
      .FIELD(values)
      .FIELD(offsets)
      .FIELD(lengths)
      .FIELD(k_per_segment)
      .FIELD(projected)
      .FIELD(method)
      .FIELD(result)
      .def("add_column", &Description::add_column)
      .def("set_operator", &Description::set_operator)
      .def("build", &Description::build);
#undef FIELD
}

// The roles of a launcher's addresses, converted once.
struct Roles {
  std::vector<Role> all;
};

// Makes the outputs that are not given, of which the last may be scratch, launches, and returns the others. Every
// eager call ends here, which takes the host less time than the same in Python.
nb::list run(const Launcher& launcher, const Roles& roles, const nb::tuple& allocators, nb::handle address_of,
             nb::handle current_stream, nb::handle wait, nb::handle inputs, nb::handle given) {
  std::vector<std::uintptr_t> addresses;
  addresses.reserve(roles.all.size());
  const auto use = [&](nb::handle array) { addresses.push_back(nb::cast<std::uintptr_t>(address_of(array))); };
  for (const nb::handle array : inputs) use(array);

  nb::list results;
  const std::size_t count = allocators.size() - (launcher.scratch_size() > 0 ? 1 : 0);
  const bool are_given = nb::len(given) > 0;
  for (std::size_t i = 0; i < count; ++i) {
    const nb::object array = are_given && !given[i].is_none() ? nb::object(given[i]) : allocators[i]();
    use(array);
    results.append(array);
  }
  const nb::object scratch = count < allocators.size() ? allocators[count]() : nb::object();
  if (scratch.is_valid()) use(scratch);

  const auto stream = nb::cast<std::uintptr_t>(current_stream());
  {
    const nb::gil_scoped_release released;
    launcher.launch(roles.all, addresses, reinterpret_cast<void*>(stream));  // NOLINT(performance-no-int-to-ptr)
  }
  if (!wait.is_none()) wait(stream);
  return results;
}

void bind_dispatching(nb::module_& module) {
  nb::enum_<Role>(module, "Role")
      .value("keys", Role::kKeys)
      .value("values", Role::kValues)
      .value("bounds", Role::kBounds)
      .value("begins", Role::kBegins)
      .value("ends", Role::kEnds)
      .value("lengths", Role::kLengths)
      .value("k_per_segment", Role::kKPerSegment)
      .value("mask", Role::kMask)
      .value("column", Role::kColumn)
      .value("column_mask", Role::kColumnMask)
      .value("column_out", Role::kColumnOut)
      .value("results", Role::kResults)
      .value("offsets_out", Role::kOffsetsOut)
      .value("keys_out", Role::kKeysOut)
      .value("values_out", Role::kValuesOut)
      .value("mask_out", Role::kMaskOut)
      .value("scratch", Role::kScratch)
      .value("unused", Role::kUnused);
  nb::class_<Roles>(module, "Roles").def(nb::init<std::vector<Role>>());

#define FIELD(name) def_rw(#name, &segsort_dispatch_args::name)
  nb::class_<segsort_dispatch_args>(module, "Counts")
      .def("__init__", [](segsort_dispatch_args* self) { *self = {}; })
      .FIELD(num_items)
      .FIELD(num_segments)
      .FIELD(max_segment_length)
      .FIELD(segment_length)
      .FIELD(k)
      .FIELD(keys_stride)
      .FIELD(values_stride)
      .FIELD(segments_as)
      .FIELD(bounds_type)
      .FIELD(num_rows)
      .FIELD(byte_masks)
      .FIELD(max_unique)
      .FIELD(flags);
#undef FIELD

  nb::class_<Launcher>(module, "Launcher")
      .def("__init__",
           [](Launcher* self, const Handle& handle, const segsort_dispatch_args& counts, const nb::bytes& fill,
              const nb::bytes& value_fill, std::vector<std::int64_t> bit_offsets, const std::vector<double>& wanted) {
             new (self)
                 Launcher(handle, counts, string_of(fill), string_of(value_fill), std::move(bit_offsets), wanted);
           })
      .def_prop_ro("scratch_size", &Launcher::scratch_size)
      .def("run", &run, "roles"_a, "allocators"_a, "address_of"_a, "current_stream"_a, "wait"_a.none(), "inputs"_a,
           "given"_a)
      .def("offer_to_xla", [](const Launcher& self, const Roles& roles, const std::string& name) {
        offer_to_xla(name, self, roles.all);
      });
  module.def("is_current", [](std::uintptr_t cu_ctx_get_device, int device) {
    int current = -1;
    reinterpret_cast<int (*)(int*)>(cu_ctx_get_device)(&current);  // NOLINT(performance-no-int-to-ptr)
    return current == device;
  });
  module.def("xla_handler", [](bool on_gpu) { return nb::capsule(xla_handler(on_gpu)); });
}

// Takes over a DLPack capsule.
struct View {
  nb::ndarray<nb::ro> array;
};

void bind_dlpack(nb::module_& module) {
  nb::class_<View>(module, "View")
      .def(nb::init<nb::ndarray<nb::ro>>(), "capsule"_a.noconvert())
      .def_prop_ro("address", [](const View& self) { return reinterpret_cast<std::uintptr_t>(self.array.data()); })
      .def_prop_ro("itemsize", [](const View& self) { return self.array.itemsize(); })
      .def_prop_ro("strides", [](const View& self) {
        return std::vector<std::int64_t>(self.array.stride_ptr(), self.array.stride_ptr() + self.array.ndim());
      });
  module.def("is_writable", [](nb::handle capsule) {
    nb::ndarray<> array;
    return nb::try_cast(capsule, array, false);
  });
}

}  // namespace
}  // namespace segsort::python

#define SEGSORT_DEFINE_MODULE(name) NB_MODULE(name, module)

SEGSORT_DEFINE_MODULE(SEGSORT_MODULE) {
  nanobind::set_leak_warnings(false);  // frameworks' caches outlive the interpreter
  nanobind::register_exception_translator(segsort::python::raise_in_python);
  segsort::python::bind_constants(module);
  segsort::python::bind_building(module);
  segsort::python::bind_dispatching(module);
  segsort::python::bind_dlpack(module);
}
