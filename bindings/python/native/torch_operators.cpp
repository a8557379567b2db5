#include "torch_operators.h"

#include <fmt/ranges.h>

#include <bit>
#include <vector>

#include "torch_tensors.h"

namespace segsort::python {
namespace {

using namespace arrays;
using torch::abi, torch::Owned, torch::Value;

// A kernel owns its arguments. So all are taken first, and any that cannot be used is refused only after that.
class Arguments {
 public:
  explicit Arguments(const Value* stack) : next_(stack) {}

  void take(std::string_view /*name*/, Array& field) { field = array_of(*next_++); }
  void take(std::string_view /*name*/, bool& field) { field = (*next_++ & 0xff) != 0; }
  void take(std::string_view /*name*/, std::int64_t& field) { field = std::bit_cast<std::int64_t>(*next_++); }

  void take(std::string_view /*name*/, std::optional<std::int64_t>& field) {
    if (const auto given = optional()) field = std::bit_cast<std::int64_t>(*given);
  }

  void take(std::string_view /*name*/, std::string& field) {
    const auto given = optional();
    if (!given) return;
    const Owned<torch::String> string(std::bit_cast<torch::String*>(*given));
    const char* text = "";
    abi().torch_string_c_str(string.get(), &text);
    field = text;
  }

  void take(std::string_view /*name*/, Call::Arrays& /*field*/) {}

  template <class Number>
  void take(std::string_view /*name*/, Few<Number>& field) {
    if (const auto given = optional())
      for_each_item(*given, [&](Value item) { field.push_back(std::bit_cast<Number>(item)); });
  }

  void take_tensors(Few<Array>& arrays) {
    for_each_item(*next_++, [&](Value item) { arrays.push_back(array_of(item)); });
  }

  void refuse_unusable() const {
    if (!unusable_.empty()) refuse(kValueError, "{} cannot be used: its storage has been freed or shrunk", unusable_);
  }

 private:
  std::unique_ptr<Value> optional() { return std::unique_ptr<Value>(std::bit_cast<Value*>(*next_++)); }

  template <class Visit>
  static void for_each_item(Value value, Visit visit) {
    const Owned<torch::List> list(std::bit_cast<torch::List*>(value));
    std::size_t size = 0;
    abi().torch_list_size(list.get(), &size);
    for (std::size_t i = 0; i < size; ++i) {
      Value item = 0;
      abi().torch_list_get_item(list.get(), i, &item);
      visit(item);
    }
  }

  Array array_of(Value value) {
    const auto array = torch::array_of(tensors_.emplace_back(std::bit_cast<torch::Tensor*>(value)).get(), false);
    if (!array) unusable_ = tensors_.size() == 1 ? "keys" : "an array";
    return array.value_or(Array{});
  }

  const Value* next_;
  Few<Owned<torch::Tensor>> tensors_;
  std::string_view unusable_;
};

// All other arrays come in one list, since each list costs every call an allocation, and the dispatcher does not look
// into an optional one. There is a count for each of these fields.
void deal(const Few<Array>& others, const Few<std::int64_t>& counts, Call& call) {
  const std::array fields{&call.columns, &call.values,  &call.bounds, &call.per_segment,
                          &call.masks,   &call.weights, &call.wanted};
  std::size_t next = 0;
  for (std::size_t field = 0; field < counts.size(); ++field) {
    for (std::int64_t i = 0; i < counts[field]; ++i) fields.at(field)->push_back(others.at(next++));
  }
}

template <std::uint32_t kFunction>
void kernel(Value* stack, std::uint64_t /*arguments*/, std::uint64_t /*results*/) {
  Call call{.function = kFunction};
  Arguments arguments(stack);
  Few<Array> others;
  Few<std::int64_t> counts;
  for_each_field(call, [&](std::string_view name, auto& field) {
    arguments.take(name, field);
    if (name == "keys") arguments.take_tensors(others);
  });
  arguments.take("counts", counts);
  arguments.refuse_unusable();
  deal(others, counts, call);
  call.broadcast();

  Few<Owned<torch::Tensor>> results = torch::results_of(call);
  torch::List* list = nullptr;
  abi().torch_new_list_reserve_size(results.size(), &list);
  for (Owned<torch::Tensor>& tensor : results) abi().torch_list_push_back(list, std::bit_cast<Value>(tensor.release()));
  stack[0] = std::bit_cast<Value>(list);
}

constexpr std::array kKernels{kernel<SEGSORT_SORT>, kernel<SEGSORT_TOP_K>,  kernel<SEGSORT_SELECT>,
                              kernel<SEGSORT_RANK>, kernel<SEGSORT_UNIQUE>, kernel<SEGSORT_TOP_P>,
                              kernel<SEGSORT_GROUP>};

// With its default. An empty list would cost every call an allocation, so that is None.
std::string parameter(std::string_view name, const Array& /*field*/) { return fmt::format("Tensor {}", name); }
std::string parameter(std::string_view name, bool field) {
  return fmt::format("bool {}={}", name, field ? "True" : "False");
}
std::string parameter(std::string_view name, std::int64_t field) {
  return fmt::format("{} {}={}", name == "k" ? "SymInt" : "int", name, field);
}
std::string parameter(std::string_view name, const std::optional<std::int64_t>& /*field*/) {
  return fmt::format("{}? {}=None", name == "size" ? "SymInt" : "int", name);
}
std::string parameter(std::string_view name, const std::string& /*field*/) { return fmt::format("str? {}=None", name); }
std::string parameter(std::string_view /*name*/, const Call::Arrays& /*field*/) { return {}; }
std::string parameter(std::string_view name, const Few<std::int64_t>& /*field*/) {
  return fmt::format("SymInt[]? {}=None", name);
}
std::string parameter(std::string_view name, const Few<double>& /*field*/) {
  return fmt::format("float[]? {}=None", name);
}

}  // namespace

std::string torch_schema(std::uint32_t function) {
  Call call{.function = function};
  std::vector<std::string> parameters;
  for_each_field(call, [&](std::string_view name, const auto& field) { parameters.push_back(parameter(name, field)); });
  std::erase(parameters, "");
  parameters.insert(parameters.begin() + 1, "Tensor[] others");
  return fmt::format("({}, int[]? counts=None) -> Tensor[]", fmt::join(parameters, ", "));
}

// PyTorch keeps the kernels as long as their library lives, which is until the process ends.
void implement_for_torch(const std::string& name, std::uint32_t function) {
  for (const char* key : {"CPU", "CUDA"}) {
    torch::Library* library = nullptr;
    if (abi().aoti_torch_library_init_impl("segsort", key, "segsort", 0, &library) != 0 ||
        abi().torch_library_impl(library, name.c_str(), kKernels.at(function), torch::kVersion) != 0)
      refuse(kFailure, "PyTorch refuses the operator {}", name);
  }
}

}  // namespace segsort::python
