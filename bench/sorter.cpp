#include "sorter.h"

#include <fmt/format.h>

namespace bench {
namespace {

constexpr std::string_view kOperators = R"(
  extern "C" __device__ void less(const Key* a, const Key* b, bool* result) { *result = *a < *b; }
  extern "C" __device__ void project(const Key* key, Key* result) { *result = *key; }
  extern "C" __device__ void read_key(Key* const* keys, const int64_t* i, Key* result) { *result = (*keys)[*i]; }
  extern "C" __device__ void read_value(Value* const* values, const int64_t* i, Value* result) { *result = (*values)[*i]; }
)";

void add_operators(segsort_build_desc& desc, Variant variant) {
  const auto reader = [](const char* name) {
    return segsort_op{name, SEGSORT_CALL_BY_POINTER, sizeof(void*), alignof(void*), 0};
  };
  if (variant == Variant::kLess) desc.less.name = "less";
  if (variant == Variant::kProject) {
    desc.project.name = "project";
    desc.projected = desc.keys.type;
  }
  if (variant == Variant::kRead) desc.keys.read = reader("read_key");
  if (variant == Variant::kRead && desc.values.type.kind != SEGSORT_NONE) desc.values.read = reader("read_value");
}

}  // namespace

segsort_build_desc desc_for(const ItemTypes& types) {
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.keys.type.kind = types.key;
  desc.values.type.kind = types.value;
  desc.offsets.type.kind = SEGSORT_I32;
  desc.index = types.index;
  return desc;
}

segsort_dispatch_args args_for(const Workload& workload, const Items& output) {
  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = workload.items;
  args.keys_in = workload.input.keys.data();
  args.keys_out = output.keys.data();
  args.values_in = workload.input.values.data();
  args.values_out = output.values.data();
  args.num_segments = workload.segments;
  args.begin_offsets = workload.offsets.data();
  args.end_offsets = workload.offsets.data<std::int32_t>() + 1;
  return args;
}

Sorter::Sorter(const ItemTypes& types, Variant variant, BitRange bits, const Library& library)
    : variant_(variant), library_(library) {
  segsort_build_desc desc = desc_for(types);
  const std::string text = fmt::format("using Key = {};\nusing Value = uint{}_t;{}", types.key_in_cpp,
                                       types.value_size == 8 ? 64 : 32, kOperators);
  const segsort_code code{text.data(), text.size(), SEGSORT_CODE_CPP, 0};
  if (variant == Variant::kBits) {
    desc.flags = SEGSORT_BUILD_BIT_RANGE;
    desc.begin_bit = bits.begin;
    desc.end_bit = bits.end;
  } else if (variant == Variant::kNulls) {
    desc.null_order = SEGSORT_NULLS_LAST;
  } else if (variant != Variant::kPlain) {
    if (types.key_in_cpp.empty())
      throw std::invalid_argument(fmt::format("{} is not timed with operators", types.name));
    desc.code = &code;
    desc.num_code = 1;
    add_operators(desc, variant);
  }
  segsort_handle* handle = nullptr;
  library.check(library.build(&desc, &handle));
  handle_.reset(handle, library.cleanup);
}

std::function<void()> Sorter::prepare(const Workload& workload, const Items& output) const {
  segsort_dispatch_args args = args_for(workload, output);
  library_.check(library_.scratch_size(handle_.get(), &args, &args.scratch_size));
  const auto scratch = std::make_shared<Buffer>(args.scratch_size);
  args.scratch = scratch->data();
  const segsort_mask mask{workload.mask.data(), 0};
  const auto mask_out = std::make_shared<Buffer>(workload.mask.size());
  const auto null_counts =
      std::make_shared<Buffer>(variant_ == Variant::kNulls ? sizeof(std::int64_t) * workload.segments : 0);
  return [library = library_, handle = handle_, variant = variant_, args, scratch, mask, mask_out, null_counts] {
    segsort_dispatch_args call = args;
    if (variant == Variant::kRead) {
      call.keys_in = &args.keys_in;
      call.values_in = args.values_in != nullptr ? &args.values_in : nullptr;
    } else if (variant == Variant::kNulls) {
      call.masks = &mask;
      call.num_masks = 1;
      call.mask_out = mask_out->data<std::uint32_t>();
      call.null_counts = null_counts->data<std::int64_t>();
    }
    library.check(library.dispatch(handle.get(), &call, nullptr));
  };
}

}  // namespace bench
