#include "arrays/handles.h"

#include <chrono>
#include <map>
#include <mutex>
#include <thread>

#include "arrays/builds.h"
#include "arrays/devices.h"
#include "arrays/refusal.h"

namespace segsort::arrays {
namespace {

struct Offered {
  Description description;
  Handle handle;
};

// The mutex is never held while something compiles or loads.
struct Table {
  std::mutex mutex;
  std::map<int, std::map<Description, Handle>> by_device;
  std::map<std::pair<int, Description>, Handle> stand_ins;  // null where there is none
  std::map<std::string, Offered, std::less<>> by_blob;
};

// Never destroyed, since other threads may outlive the interpreter.
Table& table() {
  static auto* const all = new Table;
  return *all;
}

Handle offered_or_new(const Description& description) {
  std::vector<Handle> candidates;
  {
    const std::lock_guard lock(table().mutex);
    for (const auto& [blob, offered] : table().by_blob) {
      if (offered.description.serves(description)) candidates.push_back(offered.handle);
    }
  }
  for (const Handle& handle : candidates) {
    if (segsort_load(handle.get(), nullptr) == SEGSORT_OK) return handle;
  }
  return description.build();
}

const segsort_handle* built_already(const Description& description, int device) {
  const std::lock_guard lock(table().mutex);
  const std::map<Description, Handle>& handles = table().by_device[device];
  const auto found = handles.find(description);
  return found != handles.end() ? found->second.get() : nullptr;
}

// If that fails, as it does with no compiler, the stand-in serves for good.
void build_in_background(const Description& description, int device) {
  constexpr std::chrono::milliseconds kTimeForCache(50);
  std::packaged_task<void()> build([description, device] {
    const OnDevice on_device(device);
    handle_for(description, device);
  });
  const std::future<void> built = build.get_future();
  std::thread(std::move(build)).detach();
  built.wait_for(kTimeForCache);
}

Handle new_stand_in(Description description) try {
  description.flags |= SEGSORT_BUILD_STAND_IN;
  return description.build();
} catch (const Refusal&) {
  return nullptr;
}

const segsort_handle* stand_in_for(const Description& description, int device) {
  std::unique_lock lock(table().mutex);
  const std::pair key(device, description);
  if (const auto found = table().stand_ins.find(key); found != table().stand_ins.end()) return found->second.get();
  lock.unlock();
  const Handle stand_in = new_stand_in(description);
  if (stand_in != nullptr) build_in_background(description, device);
  lock.lock();
  return table().stand_ins.try_emplace(key, stand_in).first->second.get();
}

}  // namespace

const segsort_handle* handle_for(const Description& description, int device) {
  if (const segsort_handle* found = built_already(description, device)) return found;
  const Handle handle = offered_or_new(description);
  const std::lock_guard lock(table().mutex);
  return table().by_device[device].try_emplace(description, handle).first->second.get();
}

// A graph would keep the slower kernels.
const segsort_handle* handle_for(const Description& description, int device, void* stream) {
  if (description.num_columns > 1 && device != kHost && built_already(description, device) == nullptr &&
      !is_capturing(stream)) {
    const segsort_handle* const stand_in = stand_in_for(description, device);
    if (stand_in != nullptr && built_already(description, device) == nullptr) return stand_in;
  }
  return handle_for(description, device);
}

const segsort_handle* offer(std::string_view blob) {
  std::unique_lock lock(table().mutex);
  if (const auto found = table().by_blob.find(blob); found != table().by_blob.end()) return found->second.handle.get();
  lock.unlock();
  const BuildWatch watch;  // another release's blob is compiled again
  segsort_handle* opened = nullptr;
  check(segsort_deserialize(blob.data(), blob.size(), &opened));
  const Handle handle(opened, segsort_cleanup);
  segsort_build_desc desc{.struct_size = sizeof(desc)};
  check(segsort_get_desc(opened, &desc));
  const Offered offered{Description(desc), handle};
  lock.lock();
  return table().by_blob.try_emplace(std::string(blob), offered).first->second.handle.get();
}

}  // namespace segsort::arrays
