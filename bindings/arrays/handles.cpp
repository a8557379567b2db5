#include "arrays/handles.h"

#include <map>
#include <mutex>

#include "arrays/builds.h"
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

}  // namespace

const segsort_handle* handle_for(const Description& description, int device) {
  std::unique_lock lock(table().mutex);
  std::map<Description, Handle>& handles = table().by_device[device];
  if (const auto found = handles.find(description); found != handles.end()) return found->second.get();
  lock.unlock();
  const Handle handle = offered_or_new(description);
  lock.lock();
  return handles.try_emplace(description, handle).first->second.get();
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
