// Blobs with a right envelope and checksum around a damaged body. An input is a list of edits to a good blob's body.
#include <cstdlib>

#include "blob/digest.h"
#include "blob/fields.h"
#include "builder/build.h"

namespace {

using namespace segsort;

constexpr std::size_t kSizeOffset = 12;
constexpr std::size_t kHeaderSize = 20;

void expect(bool condition) {
  if (!condition) std::abort();
}

std::string good_blob() {
  setenv("SEGSORT_CACHE_MAX_BYTES", "0", 1);
  const segsort_code code{"// source", 9, SEGSORT_CODE_CPP, 0};
  const segsort_build_desc desc{.keys = {{SEGSORT_BYTES, 12, 4}, {"read", 0, 8, 8}},
                                .values = {{SEGSORT_U32}},
                                .offsets = {{SEGSORT_I64}},
                                .project = {"project"},
                                .projected = {SEGSORT_F32},
                                .code = &code,
                                .num_code = 1};
  return serialize(build({parse_spec(desc), {80}}, std::nullopt, Shipped::kIgnore));
}

// Each edit is four bytes: what to do, where, and with which byte.
std::string edited(std::string body, std::span<const std::uint8_t> edits) {
  for (; edits.size() >= 4 && !body.empty(); edits = edits.subspan(4)) {
    const std::size_t at = (edits[1] | edits[2] << 8) % body.size();
    const auto byte = static_cast<char>(edits[3]);
    if (edits[0] % 4 == 0) body.insert(at, 1, byte);
    if (edits[0] % 4 == 1) body.erase(at, edits[3]);
    if (edits[0] % 4 > 1) body[at] = byte;
  }
  return body;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string good = good_blob();
  const std::string body = edited(good.substr(kHeaderSize, good.size() - kHeaderSize - kDigestSize), {data, size});
  FieldWriter total;
  total.number(std::uint64_t{kHeaderSize + body.size() + kDigestSize});
  const std::string checked = good.substr(0, kSizeOffset) + total.bytes() + body;
  const std::string sealed = checked + digest_of(checked);
  const std::vector<char> blob(sealed.begin(), sealed.end());  // with no slack after it

  segsort_handle* handle = nullptr;
  const segsort_status status = segsort_deserialize(blob.data(), blob.size(), &handle);
  expect(status == SEGSORT_OK || status == SEGSORT_ERROR_BAD_BLOB || status == SEGSORT_ERROR_UNSUPPORTED ||
         status == SEGSORT_ERROR_LINK);
  expect((handle != nullptr) == (status == SEGSORT_OK));
  std::size_t again = 0;
  expect(handle == nullptr || segsort_serialize(handle, nullptr, 0, &again) == SEGSORT_OK);
  segsort_cleanup(handle);
  return 0;
}
