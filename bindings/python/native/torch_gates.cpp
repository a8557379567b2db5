#include "torch_gates.h"

#include <nanobind/stl/optional.h>

#include <atomic>
#include <bit>
#include <numeric>
#include <tuple>

#include "torch_tensors.h"
#include "torch_wins.h"

namespace segsort::python {
namespace {

namespace nb = nanobind;
using namespace arrays;
using std::int64_t;
using torch::abi, torch::Owned, torch::Tensor, torch::Value;

// The stable ABI reaches only some of PyTorch's kernels, and loses their errors. So gates call them by their C++ names,
// which spell out their parameters. An at::Tensor is one pointer, and a handle is the address of one.
struct Returned {
  void* pointer;
  ~Returned() {}  // NOLINT(modernize-use-equals-default): a trivial type would be returned in a register
};
using Two = std::tuple<Returned, Returned>;
using Three = std::tuple<Returned, Returned, Returned>;
using Written = std::tuple<Returned&, Returned&>;  // the last two arguments

std::atomic<bool> are_open = false;
std::atomic<bool> need_a_win = true;

// Python's functions, which are never released. The last two convert tensors, as in torch_eager.cpp.
nb::handle serve;
nb::handle from_handles;
nb::handle to_handle;

// ---- Which calls a gate takes ----

template <class Answer>
Answer ask(std::int32_t (*question)(Tensor*, Answer*), Tensor* tensor) {
  Answer answer{};
  question(tensor, &answer);
  return answer;
}

// None for shapes that PyTorch refuses or treats apart. With no `dim`, all keys are one row. Every call pays for this,
// so it reads less than torch::array_of does.
std::optional<Rows> rows_of(Tensor* keys, std::optional<int64_t> dim, int64_t k = 1) {
  constexpr int64_t kMostAxes = 25;
  static auto* const is_dense = abi().symbols.get<std::int32_t(Tensor*, bool*)>("aoti_torch_is_contiguous");
  const torch::Abi& torch = abi();
  const int64_t axes = ask(torch.aoti_torch_get_dim, keys);
  if (axes == 0 || axes > kMostAxes || (dim && (*dim < -axes || *dim >= axes))) return {};
  const int64_t axis = (dim.value_or(-1) + axes) % axes;
  const int64_t* const sizes = ask(torch.aoti_torch_get_sizes, keys);
  const int64_t items = std::accumulate(sizes, sizes + axes, int64_t{1}, std::multiplies());
  const int64_t length = dim ? sizes[axis] : items;
  if (items == 0 || length > INT32_MAX || k < 1 || k > length) return {};
  const bool are_contiguous = axis == axes - 1 && ask(torch.aoti_torch_get_strides, keys)[axis] == 1;
  const auto key_bytes = static_cast<int64_t>(torch.element_size(ask(torch.aoti_torch_get_dtype, keys)));
  return Rows{key_bytes, items, length, are_contiguous, are_contiguous && ask(is_dense, keys)};
}

// PyTorch refuses some of its functions for other dtypes, such as bool.
bool has_usual_dtype(Tensor* keys, bool may_be_float = true) {
  const std::optional<Array> array = torch::array_of(keys, false);
  return array &&
         (array->dtype.is_signed() || array->dtype.kind == SEGSORT_U8 || (may_be_float && array->dtype.is_float()));
}

template <class... Options>
bool takes(const std::optional<Rows>& rows, bool (*wins)(const Rows&, Options...), Options... options) {
  return rows && (wins(*rows, options...) || !need_a_win);
}

// These have their operators' parameters.
constexpr auto kSort = [](Tensor* keys, auto /*stable*/, int64_t dim, bool /*descending*/, auto... out) {
  return takes(rows_of(keys, dim), wins_sort, sizeof...(out) > 0);
};
constexpr auto kTopK = [](Tensor* keys, int64_t k, int64_t dim, bool /*largest*/, bool sorted, auto... out) {
  return takes(rows_of(keys, dim, k), wins_top_k, sizeof...(out) > 0, k, sorted);
};
constexpr auto kKthValue = [](Tensor* keys, int64_t k, int64_t dim, auto... /*others*/) {
  return takes(rows_of(keys, dim, k), wins_selection);
};
constexpr auto kMedian = [](Tensor* keys, int64_t dim, auto... /*others*/) {
  return takes(rows_of(keys, dim), wins_selection);
};
constexpr auto kWholeMedian = [](Tensor* keys) { return takes(rows_of(keys, {}), wins_whole_median); };

// Floats stay with PyTorch, to which every NaN is a key of its own. An inverse would take segsort a second sort.
constexpr auto kUnique = [](Tensor* keys, bool /*sorted*/, bool wants_inverse, bool /*wants_counts*/) {
  return !wants_inverse && takes(rows_of(keys, {}), wins_unique) && has_usual_dtype(keys, false);
};

// ---- The way to Python ----

nb::object in_python(Tensor* tensor) {
  static auto* const share = abi().symbols.get<std::int32_t(Tensor*, Tensor**)>("aoti_torch_new_tensor_handle");
  Tensor* shared = nullptr;
  share(tensor, &shared);
  return from_handles(nb::make_tuple(nb::capsule(shared)))[0];
}

template <class Number>
nb::object in_python(Number number) {
  return nb::cast(number);
}

// The dispatcher would turn a KeyboardInterrupt or a SystemExit into a RuntimeError, so it waits for the call's end.
void raise_later(nb::python_error& error) {
  Py_AddPendingCall(
      [](void* exception) {
        const nb::object raised = nb::steal(static_cast<PyObject*>(exception));
        PyErr_SetObject(raised.type().ptr(), raised.ptr());
        return -1;
      },
      error.value().inc_ref().ptr());
}

// Leaves the results on the stack, unless Python declines.
bool is_served(const char* name, Value* stack, auto... arguments) {
  const nb::gil_scoped_acquire locked;
  try {
    const nb::object results = serve(name, in_python(arguments)...);
    if (results.is_none()) return false;
    for (const nb::handle result : results)
      *stack++ = std::bit_cast<Value>(nb::borrow<nb::capsule>(to_handle(result)).data());
    return true;
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_Exception)) throw std::runtime_error(error.what());
    raise_later(error);
    return false;
  }
}

// ---- Gates ----

// A kernel owns its arguments.
class Arguments {
 public:
  explicit Arguments(const Value* stack) : next_(stack) {}

  template <class Type>
  Type take() {
    const Value value = *next_++;
    if constexpr (std::is_same_v<Type, Tensor*>) {
      return tensors_.emplace_back(std::bit_cast<Tensor*>(value)).get();
    } else if constexpr (std::is_same_v<Type, std::optional<bool>>) {
      const std::unique_ptr<Value> given(std::bit_cast<Value*>(value));
      return given ? Type(is_true(*given)) : std::nullopt;
    } else if constexpr (std::is_same_v<Type, bool>) {
      return is_true(value);
    } else {
      return std::bit_cast<int64_t>(value);
    }
  }

  // Leaves the results of PyTorch's kernel on the stack.
  static void give(Value* stack, const Returned& result) { *stack = std::bit_cast<Value>(new void*(result.pointer)); }

  template <class... Results>
  static void give(Value* stack, const std::tuple<Results...>& results) {
    std::apply([&](const auto&... each) { (give(stack++, each), ...); }, results);
  }

  void give(Value* stack, const Written& /*results*/) {
    for (const int i : {0, 1}) stack[i] = std::bit_cast<Value>(tensors_[1 + i].release());
  }

 private:
  static bool is_true(Value value) { return (value & 0xff) != 0; }

  const Value* next_;
  Few<Owned<Tensor>> tensors_;
};

// The dispatcher takes a bare function, so each gate is a type. kOmitsNans only tells nanmedian's from median's.
template <const auto& kTakes, bool kOmitsNans, class Result, class... Parameters>
struct Gate {
  using Kernel = Result(Tensor* keys, Parameters...);
  static inline const char* name = nullptr;
  static inline Kernel* pytorchs = nullptr;

  static void pass(Value* stack, std::uint64_t /*arguments*/, std::uint64_t /*results*/) {
    Arguments arguments(stack);
    std::apply(
        [&](Tensor* keys, Parameters... others) {
          const bool is_taken = are_open && kTakes(keys, others...) && has_usual_dtype(keys);
          if (!is_taken || !is_served(name, stack, keys, others...)) arguments.give(stack, pytorchs(keys, others...));
        },
        std::tuple{arguments.take<Tensor*>(), arguments.take<Parameters>()...});
  }
};

// The gates of one dispatch key, for as long as this lives.
class Gates {
 public:
  explicit Gates(bool for_cuda) : for_cuda(for_cuda), symbols_(for_cuda ? "libtorch_cuda.so" : "libtorch_cpu.so") {
    torch::Library* library = nullptr;
    if (abi().aoti_torch_library_init_impl("aten", for_cuda ? "CUDA" : "CPU", "segsort", 0, &library) != 0)
      refuse(kFailure, "PyTorch refuses kernels for its own operators");
    library_.reset(library);

    // The other overloads of these functions, and argsort and quantile, call one of these through the dispatcher.
    using Out = Tensor*;
    using Stable = std::optional<bool>;
    add<Gate<kSort, false, Two, Stable, int64_t, bool>>("sort.stable", "sort", "St8optionalIbElb");
    add<Gate<kSort, false, Written, Stable, int64_t, bool, Out, Out>>("sort.values_stable", "sort_outf",
                                                                      "St8optionalIbElbRS1_S6_");
    add<Gate<kTopK, false, Two, int64_t, int64_t, bool, bool>>("topk", "topk", "llbb");
    add<Gate<kTopK, false, Written, int64_t, int64_t, bool, bool, Out, Out>>("topk.values", "topk_outf", "llbbRS1_S4_");
    add<Gate<kKthValue, false, Written, int64_t, int64_t, bool, Out, Out>>("kthvalue.values", "kthvalue_outf",
                                                                           "llbRS1_S4_");
    add<Gate<kMedian, false, Written, int64_t, bool, Out, Out>>("median.dim_values", "median_outf", "lbRS1_S4_");
    add<Gate<kMedian, true, Written, int64_t, bool, Out, Out>>("nanmedian.dim_values", "nanmedian_outf", "lbRS1_S4_");
    add<Gate<kWholeMedian, false, Returned>>("median", "median", "");
    add<Gate<kWholeMedian, true, Returned>>("nanmedian", "nanmedian", "");
    add<Gate<kUnique, false, Three, bool, bool, bool>>("_unique2", "_unique2", "bbb");
  }

  const bool for_cuda;

 private:
  // The kernel is at::cuda::function, and `mangled` has its parameters after the first. If a later PyTorch has changed
  // those, the operator gets no gate.
  template <class One>
  void add(const char* name, std::string_view function, std::string_view mangled) {
    const std::string symbol =
        fmt::format("_ZN2at{}{}{}ERKNS_6TensorE{}", for_cuda ? "4cuda" : "3cpu", function.size(), function, mangled);
    auto* const kernel = symbols_.find<typename One::Kernel>(symbol.c_str());
    if (kernel == nullptr) return;
    One::name = name;
    One::pytorchs = kernel;
    if (abi().torch_library_impl(library_.get(), name, One::pass, torch::kVersion) != 0)
      refuse(kFailure, "PyTorch refuses a kernel for its operator {}", name);
  }

  using Remove = std::int32_t(torch::Library*);
  Symbols symbols_;
  std::unique_ptr<torch::Library, Remove*> library_{nullptr,
                                                    abi().symbols.get<Remove>("aoti_torch_delete_library_object")};
};

}  // namespace

void bind_gates(nb::module_& module) {
  static auto& gates = *new std::optional<Gates>;  // never destroyed, since PyTorch may end first
  module.def("open_gates", [](bool for_cuda, nb::handle server, bool only_wins) {
    if (!gates || gates->for_cuda != for_cuda) gates.emplace(for_cuda);
    if (!serve.is(server)) {
      const nb::object compiler = nb::module_::import_("torch").attr("_C").attr("_aoti");
      from_handles = nb::getattr(compiler, "alloc_tensors_by_stealing_from_void_ptrs").release();
      to_handle = nb::getattr(compiler, "unsafe_alloc_void_ptr_from_tensor").release();
      serve = server.inc_ref();
    }
    need_a_win = only_wins;
    are_open = true;
  });
  module.def("close_gates", [] { are_open = false; });
  module.def("remove_gates", [] { gates.reset(); });
}

}  // namespace segsort::python
