// The array layer, for the package's own use. segsort/_native.pyi describes it. SEGSORT_MODULE names the module, of
// which there is one for the GPU and one for the simulator.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "arrays/builds.h"
#include "arrays/devices.h"
#include "arrays/handles.h"
#include "arrays/operator.h"
#include "arrays/refusal.h"
#include "arrays/run.h"
#include "reader.h"
#include "torch_eager.h"
#include "torch_gates.h"
#include "torch_operators.h"
#include "unlocked.h"
#include "xla.h"

namespace segsort::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using namespace arrays;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

template <class Numbers>
nb::tuple tuple_of(const Numbers& numbers) {
  nb::list list;
  for (const auto number : numbers) list.append(number);
  return nb::tuple(list);
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Refusal& refusal) {
  const nb::object raised = nb::module_::import_("segsort._binding")
                                .attr("error_in")(nb::bytes(refusal.what()).attr("decode")("utf-8", "replace"));
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void log_slow_build() {
  const nb::gil_scoped_acquire locked;
  try {
    nb::module_::import_("segsort._binding").attr("log_slow_build")();
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("segsort");
  }
}

// `describe` gives each array's View, which lives as long as this.
struct Reader {
  Reader(std::string_view function, const nb::dict& fields, nb::handle describe)
      : call(read_call(function, fields, [&](nb::handle given, nb::handle field) {
          return array_of(given, views.emplace_back(nb::cast<nb::tuple>(describe(given, field))));
        })) {}

  static Array array_of(nb::handle given, const nb::tuple& view) {
    const auto numbers_in = [](nb::handle sequence) {
      Shape numbers;
      for (const nb::handle number : sequence) numbers.push_back(nb::cast<std::int64_t>(number));
      return numbers;
    };
    Dtype dtype = dtype_named(text_in(view[1]), nb::cast<std::int64_t>(view[2]));
    dtype.tag = reinterpret_cast<std::intptr_t>(given.ptr());
    Array array = Array::dense(std::bit_cast<void*>(nb::cast<std::uintptr_t>(view[0])), dtype, numbers_in(view[3]),
                               nb::cast<int>(view[5]));
    if (!view[4].is_none()) array.strides = numbers_in(view[4]);
    return array;
  }

  Few<nb::tuple> views;
  Call call;
};

// `allocate` takes a shape, a dtype's name and any array that has that dtype, and gives a new array and its address.
class Allocator final : public Memory {
 public:
  explicit Allocator(nb::handle allocate) : allocate_(allocate) {}

  void* result(const Output& output) override {
    const nb::gil_scoped_acquire locked;
    const nb::handle like =
        output.dtype.tag == Dtype::kNoTag ? nb::none() : nb::handle(std::bit_cast<PyObject*>(output.dtype.tag));
    const nb::object made = allocate_(tuple_of(output.shape), output.dtype.name, like);
    results.append(made[0]);
    return std::bit_cast<void*>(nb::cast<std::uintptr_t>(made[1]));
  }

  void* scratch(std::int64_t bytes) override {
    const nb::gil_scoped_acquire locked;
    scratch_ = allocate_(nb::make_tuple(bytes), "uint8", nb::none());
    return std::bit_cast<void*>(nb::cast<std::uintptr_t>(scratch_[1]));
  }

  nb::list results;

 private:
  nb::handle allocate_;
  nb::object scratch_;
};

nb::list run_call(std::string_view function, const nb::dict& fields, nb::handle describe, nb::handle allocate,
                  std::uintptr_t stream, bool waits) {
  const Reader reader(function, fields, describe);
  Allocator allocator(allocate);
  {
    const Unlocked unlocked;
    run(reader.call, allocator, std::bit_cast<void*>(stream));
    if (waits) wait_for(reader.call.keys.device, std::bit_cast<void*>(stream));
  }
  return allocator.results;
}

void bind_calls(nb::module_& module) {
  module.def("run", &run_call);
  module.def("check", [](std::string_view function, const nb::dict& fields, nb::handle describe) {
    const Plan plan(Reader(function, fields, describe).call);
  });
  module.def("prepare", [](std::string_view function, const nb::dict& fields, nb::handle describe) {
    const Reader reader(function, fields, describe);
    const Unlocked unlocked;
    prepare(reader.call, nullptr);
  });
  module.def("code_of", [](bool compares, const std::string& name, std::string_view result,
                           const std::vector<std::pair<std::uint32_t, nb::bytes>>& parts) {
    std::vector<segsort_code> code;
    code.reserve(parts.size());
    for (const auto& [kind, bytes] : parts) code.push_back({bytes.data(), bytes.size(), kind});
    segsort_build_desc desc{.code = code.data(), .num_code = code.size()};
    (compares ? desc.less : desc.project).name = name.c_str();
    if (!compares) desc.projected.kind = dtype_named(result, 0).kind;
    return Operator::text_of(desc);
  });
}

void bind_blobs(nb::module_& module) {
  module.def("build", [](std::string_view function, const nb::dict& fields, nb::handle describe,
                         const std::vector<std::uint32_t>& archs) {
    const Reader reader(function, fields, describe);
    std::string blob;
    {
      const Unlocked unlocked;
      const Plan plan(reader.call);
      Description description =
          plan.call.function == SEGSORT_GROUP ? Description::of_grouping(plan) : Description(plan);
      description.flags &= ~SEGSORT_BUILD_SMALL_K;  // a blob serves every k
      const Handle handle = description.build(archs);
      std::size_t size = 0;
      check(segsort_serialize(handle.get(), nullptr, 0, &size));
      blob.resize(size);
      check(segsort_serialize(handle.get(), blob.data(), size, &size));
    }
    return nb::bytes(blob.data(), blob.size());
  });
  module.def("offer", [](const nb::bytes& blob) {
    const std::string_view bytes = view_of(blob);
    const Unlocked unlocked;
    const segsort_handle* const handle = offer(bytes);
    segsort_build_desc desc{.struct_size = sizeof(desc)};
    check(segsort_get_desc(handle, &desc));
    return std::pair(std::string(segsort_describe(handle)), Operator::text_of(desc));
  });
  module.def("validate_blob",
             [](const nb::bytes& blob) { check(segsort_validate_blob(blob.data(), blob.size(), nullptr)); });
}

// Takes over a DLPack capsule.
struct DlpackTensor {
  nb::ndarray<nb::ro> array;
};

void bind_devices(nb::module_& module) {
  nb::class_<DlpackTensor>(module, "Tensor")
      .def(nb::init<nb::ndarray<nb::ro>>(), "capsule"_a.noconvert())
      .def_prop_ro("address",
                   [](const DlpackTensor& self) { return reinterpret_cast<std::uintptr_t>(self.array.data()); })
      .def_prop_ro("dtype",
                   [](const DlpackTensor& self) {
                     return std::pair<int, int>(self.array.dtype().code, self.array.dtype().bits);
                   })
      .def_prop_ro(
          "shape",
          [](const DlpackTensor& self) { return tuple_of(std::span(self.array.shape_ptr(), self.array.ndim())); })
      .def_prop_ro("strides", [](const DlpackTensor& self) {
        return tuple_of(std::span(self.array.stride_ptr(), self.array.ndim()));
      });
  module.def("is_writable", [](nb::handle capsule) {
    nb::ndarray<> array;
    return nb::try_cast(capsule, array, false);
  });
  module.def("device_of", [](std::uintptr_t address) { return device_of(std::bit_cast<void*>(address)); });
  module.def(
      "wait_for", [](int device, std::uintptr_t stream) { wait_for(device, std::bit_cast<void*>(stream)); },
      nb::call_guard<Unlocked>());
  module.def("visible_archs", &visible_archs);
}

void bind_frameworks(nb::module_& module) {
  module.def("torch_schema", [](std::string_view function) { return torch_schema(function_named(function)); });
  module.def("implement_for_torch", [](const std::string& name, std::string_view function) {
    implement_for_torch(name, function_named(function));
  });
  module.def("run_on_tensors", &run_on_tensors);
  module.def("xla_initializer", [] { return nb::capsule(xla_initializer()); });
  module.def("xla_executor", [](bool for_host) { return nb::capsule(xla_executor(for_host)); });
}

}  // namespace
}  // namespace segsort::python

#define SEGSORT_DEFINE_MODULE(name) NB_MODULE(name, module)

SEGSORT_DEFINE_MODULE(SEGSORT_MODULE) {
  nanobind::set_leak_warnings(false);  // frameworks' caches outlive the interpreter
  nanobind::register_exception_translator(segsort::python::raise_in_python);
  segsort::arrays::report_slow_build_with(segsort::python::log_slow_build);
  nanobind::module_::import_("atexit").attr("register")(
      nanobind::cpp_function(segsort::arrays::finish_builds, nanobind::call_guard<segsort::python::Unlocked>()));
  segsort::python::bind_calls(module);
  segsort::python::bind_blobs(module);
  segsort::python::bind_devices(module);
  segsort::python::bind_frameworks(module);
  segsort::python::bind_gates(module);
}
