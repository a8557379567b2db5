#include "support/config.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <mutex>

#include "common/device.h"

namespace test {
namespace {

constexpr std::array kKindNames{"none", "bool", "i8",   "i16", "i32",  "i64", "i128", "u8",    "u16",
                                "u32",  "u64",  "u128", "f16", "bf16", "f32", "f64",  "bytes", "time"};
constexpr std::array<std::size_t, SEGSORT_TIME + 1> kKindSizes{0, 1, 1, 2, 4, 8, 16, 1, 2, 4, 8, 16, 2, 2, 4, 8, 0, 8};

std::string name_of(const segsort_type& type) {
  return type.kind == SEGSORT_BYTES ? fmt::format("bytes{}by{}", type.size, type.alignment) : kKindNames.at(type.kind);
}

}  // namespace

bool has_device() {
  static const bool found = device_name() != nullptr;
  return found;
}

bool on_simulator() {
  static const bool simulated = has_device() && device_name() == std::string_view("the simulator");
  return simulated;
}

std::size_t size_of(std::uint32_t kind) { return kKindSizes.at(kind); }
bool is_float(std::uint32_t kind) { return kind >= SEGSORT_F16 && kind <= SEGSORT_F64; }

std::size_t Config::key_size() const { return key.kind == SEGSORT_BYTES ? key.size : size_of(key.kind); }
std::size_t Config::value_size() const { return value.kind == SEGSORT_BYTES ? value.size : size_of(value.kind); }

Config Config::column(std::size_t index) const {
  const segsort_column& its = columns.at(index);
  return {.algorithm = algorithm,
          .key = its.type,
          .order = its.order,
          .nan_order = its.nan_order,
          .null_order = its.null_order,
          .flags = flags};
}

segsort_build_desc Config::desc() const {
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.algorithm = algorithm;
  desc.flags = flags;
  desc.keys.type = key;
  desc.values.type = value;
  desc.offsets.type.kind = offset;
  desc.lengths.type.kind = length;
  desc.k_per_segment.type.kind = k_per_segment;
  desc.null_order = null_order;
  desc.index = index;
  desc.order = order;
  desc.nan_order = nan_order;
  desc.begin_bit = begin_bit;
  desc.end_bit = end_bit;
  desc.method = method;
  desc.result.kind = result;
  desc.columns = columns.empty() ? nullptr : columns.data();
  desc.num_columns = columns.size();
  desc.archs = arch != 0 ? &arch : nullptr;
  desc.num_archs = arch != 0 ? 1 : 0;
  const auto use = [&](const Op* op, segsort_op& field) {
    if (op == nullptr) return;
    field = op->op;
    desc.code = on_simulator() ? &kOperatorsSource : &kOperatorsLtoir;
    desc.num_code = 1;
  };
  if (ordering != nullptr) desc.projected.kind = ordering->projected;
  use(ordering, desc.projected.kind != SEGSORT_NONE ? desc.project : desc.less);
  use(key_reader, desc.keys.read);
  use(value_reader, desc.values.read);
  use(offset_reader, desc.offsets.read);
  use(length_reader, desc.lengths.read);
  use(k_reader, desc.k_per_segment.read);
  return desc;
}

std::string name_of(const Config& config) {
  std::string name =
      fmt::format("{}_{}_offsets_{}", name_of(config.key), name_of(config.value), kKindNames.at(config.offset));
  const auto add = [&](std::string_view field, std::uint32_t value) {
    if (value != 0) name += fmt::format("_{}{}", field, value);
  };
  add(config.top_k() ? "top" : "algorithm", config.algorithm);
  add("method", config.method);
  add("result", config.result);
  for (const segsort_column& column : config.columns)
    name += fmt::format("_{}_{}{}{}", name_of(column.type), column.order, column.nan_order, column.null_order);
  add("lengths", config.length);
  add("k", config.k_per_segment);
  add("nulls", config.null_order);
  add("index", config.index);
  add("order", config.order);
  add("nan", config.nan_order);
  add("flags", config.flags);
  add("from", config.begin_bit);
  add("to", config.end_bit);
  add("sm", config.arch);
  for (const auto& [role, op] : {std::pair{"by", config.ordering},
                                 {"keys", config.key_reader},
                                 {"values", config.value_reader},
                                 {"offsets", config.offset_reader},
                                 {"lengths", config.length_reader},
                                 {"k", config.k_reader}}) {
    if (op != nullptr) name += fmt::format("_{}_{}", role, op->op.name);
  }
  return name;
}

void check(segsort_status status) {
  if (status != SEGSORT_OK)
    throw std::runtime_error(fmt::format("{}: {}", segsort_status_name(status), segsort_last_error()));
}

Handle build(const segsort_build_desc& desc) {
  segsort_handle* handle = nullptr;
  check(segsort_build(&desc, &handle));
  return {handle, segsort_cleanup};
}

std::string blob_of(const segsort_handle* handle) {
  std::size_t size = 0;
  check(segsort_serialize(handle, nullptr, 0, &size));
  std::string blob(size, '\0');
  check(segsort_serialize(handle, blob.data(), blob.size(), &size));
  return blob;
}

Handle from_blob(std::string_view blob) {
  segsort_handle* handle = nullptr;
  check(segsort_deserialize(blob.data(), blob.size(), &handle));
  return {handle, segsort_cleanup};
}

const segsort_handle* handle_for(const Config& config) {
  static std::mutex mutex;
  static std::map<std::string, Handle> handles;
  const std::lock_guard lock(mutex);
  const auto found = handles.find(name_of(config));
  return (found != handles.end() ? found : handles.emplace(name_of(config), build(config.desc())).first)->second.get();
}

std::vector<const segsort_handle*> handles_for(const Config& config) {
  if (!on_simulator() || config.desc().num_code > 0 || config.arch != 0) return {handle_for(config)};
  Config for_host = config;
  for_host.flags |= SEGSORT_BUILD_FOR_HOST;
  return {handle_for(config), handle_for(for_host)};
}

}  // namespace test
