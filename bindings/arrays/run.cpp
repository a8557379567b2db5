#include "arrays/run.h"

#include "arrays/checks.h"
#include "arrays/devices.h"
#include "arrays/dispatch.h"
#include "arrays/handles.h"
#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

// The stream is given only if the call runs now.
template <class... Stream>
Handles handles_for(const Plan& plan, Stream... stream) {
  const Call& call = plan.call;
  const bool only_groups = call.function == SEGSORT_GROUP || (call.has_groups() && call.check() == Check::kOnly);
  return {call.has_groups() ? handle_for(Description::of_grouping(plan), call.keys.device) : nullptr,
          only_groups ? nullptr : handle_for(Description(plan), call.keys.device, stream...)};
}

}  // namespace

void run(const Call& call, Memory& memory, void* stream) {
  check_devices(call);
  const Plan plan(call);
  const OnDevice on_device(call.keys.device);
  const Handles handles = handles_for(plan, stream);

  Few<Array, 3> results(call.out.begin(), call.out.end());
  while (results.size() < plan.outputs.size() && call.check() != Check::kOnly) {
    const Output& output = plan.outputs[results.size()];
    results.push_back(Array::dense(memory.result(output), output.dtype, output.shape));
  }

  // One allocation holds the staged arrays, and then the library's scratch.
  const std::span<const Array> all(results.data(), results.size());
  Dispatch counted(plan, all, nullptr);
  const std::int64_t staged = counted.staged_bytes();
  const std::int64_t bytes = counted.scratch_bytes(handles);
  if (staged == 0) return counted.enqueue(handles, bytes > 0 ? memory.scratch(bytes) : nullptr, bytes, stream);
  auto* const scratch = static_cast<std::byte*>(memory.scratch(staged + bytes));
  Dispatch(plan, all, scratch).enqueue(handles, scratch + staged, bytes, stream);
}

void prepare(const Call& call, void* stream) {
  const Plan plan(call);
  const OnDevice on_device(call.keys.device);
  const Handles handles = handles_for(plan);
  for (const segsort_handle* handle : {handles.grouping, handles.main}) {
    if (handle != nullptr) check(segsort_load(handle, stream));
  }
}

}  // namespace segsort::arrays
