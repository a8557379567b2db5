#include "arrays/run.h"

#include "arrays/checks.h"
#include "arrays/devices.h"
#include "arrays/dispatch.h"
#include "arrays/handles.h"
#include "arrays/refusal.h"

namespace segsort::arrays {

void run(const Call& call, Memory& memory, void* stream) {
  check_devices(call);
  const Plan plan(call);
  const OnDevice on_device(call.keys.device);
  const segsort_handle* const handle = handle_for(Description(plan), call.keys.device);

  Few<Array, 3> results(call.out.begin(), call.out.end());
  while (results.size() < plan.outputs.size() && call.check() != Check::kOnly) {
    const Output& output = plan.outputs[results.size()];
    results.push_back(Array::dense(memory.result(output), output.dtype, output.shape));
  }

  // One allocation holds the staged arrays, and then the library's scratch.
  const std::span<const Array> all(results.data(), results.size());
  Dispatch counted(plan, all, nullptr);
  const std::int64_t staged = counted.staged_bytes();
  const std::int64_t bytes = counted.scratch_bytes(handle);
  if (staged == 0) return counted.enqueue(handle, bytes > 0 ? memory.scratch(bytes) : nullptr, bytes, stream);
  auto* const scratch = static_cast<std::byte*>(memory.scratch(staged + bytes));
  Dispatch(plan, all, scratch).enqueue(handle, scratch + staged, bytes, stream);
}

void prepare(const Call& call, void* stream) {
  const Description description{Plan(call)};
  const OnDevice on_device(call.keys.device);
  check(segsort_load(handle_for(description, call.keys.device), stream));
}

}  // namespace segsort::arrays
