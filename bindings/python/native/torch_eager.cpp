#include "torch_eager.h"

#include "reader.h"
#include "torch_tensors.h"
#include "unlocked.h"

namespace segsort::python {
namespace {

namespace nb = nanobind;
using torch::Owned;

// Until 2.14, PyTorch's stable ABI has no way between its handles and Python. These two are those of its compiler.
struct Torch {
  nb::object module = nb::module_::import_("torch");
  nb::object tensor = module.attr("Tensor");
  nb::object parameter = module.attr("nn").attr("Parameter");
  nb::object to_handle = module.attr("_C").attr("_aoti").attr("unsafe_alloc_void_ptr_from_tensor");
  nb::object from_handles = module.attr("_C").attr("_aoti").attr("alloc_tensors_by_stealing_from_void_ptrs");
  nb::object is_neg = tensor.attr("is_neg");
  nb::object is_nested = nb::steal(PyUnicode_InternFromString("is_nested"));
  nb::object requires_grad = nb::steal(PyUnicode_InternFromString("requires_grad"));

  // Whether its memory holds its elements as they are.
  [[nodiscard]] bool is_plain(nb::handle array) const {
    return (array.type().is(tensor) || array.type().is(parameter)) && !is_true(nb::getattr(array, is_nested)) &&
           !is_true(is_neg(array));
  }

  static bool is_true(const nb::object& answer) { return answer.ptr() == Py_True; }
};

}  // namespace

nb::object run_on_tensors(std::string_view function, const nb::dict& fields, bool records) {
  static const Torch& python = *new Torch;  // never destroyed, since the interpreter ends first
  arrays::Few<Owned<torch::Tensor>> inputs;
  bool are_readable = true;
  bool want_gradient = false;
  const arrays::Call call = read_call(function, fields, [&](nb::handle given, nb::handle field) {
    std::optional<arrays::Array> array;
    if (python.is_plain(given)) {
      inputs.emplace_back(static_cast<torch::Tensor*>(nb::borrow<nb::capsule>(python.to_handle(given)).data()));
      array = torch::array_of(inputs.back().get(), text_in(field) == "out");
      want_gradient = want_gradient || (records && Torch::is_true(nb::getattr(given, python.requires_grad)));
    }
    const bool is_other = array && array->dtype.kind == SEGSORT_BYTES;
    if (array && !(is_other && (Torch::is_true(given.attr("is_conj")()) || Torch::is_true(given.attr("is_quantized")))))
      return *std::move(array);
    are_readable = false;
    return arrays::Array{};
  });
  if (!are_readable) return nb::none();
  if (want_gradient) return nb::bool_(false);

  arrays::Few<Owned<torch::Tensor>> made = [&] {
    const Unlocked unlocked;
    return torch::results_of(call);
  }();
  nb::list handles;
  for (Owned<torch::Tensor>& tensor : made) handles.append(nb::capsule(tensor.release()));
  return python.from_handles(handles);
}

}  // namespace segsort::python
