#include "blob/blob.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "blob/digest.h"
#include "blob/fields.h"
#include "os/files.h"

namespace segsort {
namespace {

// Every format keeps this envelope, so that damage is never taken for a newer format, nor that for damage.
constexpr std::string_view kMagic{"\x89SEGSORT", 8};
constexpr std::size_t kHeaderSize = kMagic.size() + sizeof(std::uint32_t) + sizeof(std::uint64_t);
constexpr std::size_t kShortestBlob = kHeaderSize + kDigestSize;

// A description as it is stored: a segsort_build_desc that owns what it would point to.
struct Description {
  struct Entry {
    std::uint32_t kind = 0;
    std::string bytes;
  };

  segsort_build_desc desc{};
  std::array<std::string, 7> names;  // of operators_of(desc)
  std::vector<Entry> code;
  std::vector<std::uint32_t> archs;
  std::vector<segsort_column> columns;
};

template <class Desc>
auto operators_of(Desc& d) {
  return std::array{&d.keys.read, &d.values.read, &d.offsets.read, &d.k_per_segment.read,
                    &d.less,      &d.project,     &d.lengths.read};
}

// Format 1 has no lengths, which come last of the types and of the operators, and ends with the architectures.
template <class Fields, class D>
void transfer_description(Fields& fields, D& description, std::uint32_t format) {
  const auto numbers = [&](auto&... values) { (fields.number(values), ...); };
  const auto stored = [&](const auto& all) { return std::span(all).first(all.size() - (format == 1 ? 1 : 0)); };
  auto& d = description.desc;
  numbers(d.algorithm, d.flags, d.index, d.order, d.nan_order, d.null_order, d.begin_bit, d.end_bit);
  const std::array types{&d.keys.type,          &d.values.type, &d.offsets.type,
                         &d.k_per_segment.type, &d.projected,   &d.lengths.type};
  for (auto* type : stored(types)) numbers(type->kind, type->size, type->alignment);
  auto name = description.names.begin();
  const std::array operators = operators_of(d);
  for (auto* op : stored(operators)) {
    fields.text(*name++);
    numbers(op->call, op->state_size, op->state_alignment);
  }
  fields.list(description.code, [&](auto& entry) {
    fields.number(entry.kind);
    fields.text(entry.bytes);
  });
  fields.list(description.archs, [&](auto& arch) { fields.number(arch); });
  if (format == 1) return;
  numbers(d.method, d.result.kind);
  fields.list(description.columns,
              [&](auto& column) { numbers(column.type.kind, column.order, column.nan_order, column.null_order); });
}

template <class Fields, class B>
void transfer_kernels(Fields& fields, B& blob) {
  fields.text(blob.maker.backend);
  fields.number(blob.maker.version);
  fields.text(blob.maker.kernels_digest);
  fields.list(blob.kernels, [&](auto& kernel) { fields.text(kernel); });
}

Description description_of(const Recipe& recipe) {
  Description description{
      .desc = desc_without_lists(recipe.spec), .archs = recipe.archs, .columns = to_c(recipe.spec.columns)};
  std::ranges::transform(operators_of(description.desc), description.names.begin(),
                         [](const segsort_op* op) { return op->name != nullptr ? op->name : ""; });
  for (const Code& code : recipe.spec.code) description.code.push_back({code.kind, code.bytes});
  return description;
}

// By the same checks as a caller's description.
Recipe recipe_of(Description description) try {
  auto name = description.names.begin();
  for (segsort_op* op : operators_of(description.desc)) {
    require(name->find('\0') == std::string::npos, "an operator's name is not text");
    op->name = name->empty() ? nullptr : name->c_str();
    ++name;
  }
  std::vector<segsort_code> code;
  code.reserve(description.code.size());
  for (const auto& entry : description.code) code.push_back({entry.bytes.data(), entry.bytes.size(), entry.kind, 0});
  description.desc.code = code.empty() ? nullptr : code.data();
  description.desc.num_code = code.size();
  description.desc.columns = description.columns.empty() ? nullptr : description.columns.data();
  description.desc.num_columns = description.columns.size();
  // Only 0.2 stored this for quantiles of floats, and meant that NaNs are the greatest keys.
  if (segsort_build_desc& desc = description.desc; has_default_nans_of_quantiles(desc))
    desc.nan_order = desc.order == SEGSORT_DESCENDING ? SEGSORT_NAN_FIRST : SEGSORT_NAN_LAST;
  const bool is_for_host = (description.desc.flags & SEGSORT_BUILD_FOR_HOST) != 0;
  require(description.archs.empty() == is_for_host, "it names {} architecture", is_for_host ? "an" : "no");
  return {parse_spec(description.desc),
          parse_archs(is_for_host ? nullptr : description.archs.data(), description.archs.size())};
} catch (const Error& error) {
  if (error.status() != SEGSORT_ERROR_INVALID_ARGUMENT) throw;
  fail(SEGSORT_ERROR_BAD_BLOB, "the blob's description is not valid: {}", error.what());
}

struct Header {
  std::uint32_t format = 0;
  std::uint64_t size = 0;
};

Header read_header(std::string_view bytes) {
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) fail(SEGSORT_ERROR_BAD_BLOB, "this is not a segsort blob");
  if (bytes.size() < kShortestBlob)
    fail(SEGSORT_ERROR_BAD_BLOB, "the blob is truncated: it has only {} bytes", bytes.size());
  FieldReader fields(bytes.substr(kMagic.size()));
  Header header;
  fields.number(header.format);
  fields.number(header.size);
  return header;
}

std::string_view open_envelope(std::string_view bytes) {
  const auto [format, size] = read_header(bytes);
  if (size > bytes.size())
    fail(SEGSORT_ERROR_BAD_BLOB, "the blob is truncated or damaged: it has {} bytes, and says {}", bytes.size(), size);
  if (size < bytes.size())
    fail(SEGSORT_ERROR_BAD_BLOB, "the blob is damaged: it goes on past the {} bytes that it says it has", size);

  const std::optional<std::string_view> checked = without_checksum(bytes);
  if (format == 0 || !checked) fail(SEGSORT_ERROR_BAD_BLOB, "the blob is damaged: its checksum is wrong");
  if (format > kBlobFormat) {
    fail(SEGSORT_ERROR_INCOMPATIBLE, "the blob has format {}, and this library reads up to {}: use a newer one", format,
         kBlobFormat);
  }
  return checked->substr(kHeaderSize);
}

}  // namespace

std::string recipe_bytes(const Recipe& recipe) {
  FieldWriter fields;
  const Description description = description_of(recipe);
  transfer_description(fields, description, kBlobFormat);
  return fields.bytes();
}

std::string write_blob(const Blob& blob) {
  FieldWriter kernels;
  transfer_kernels(kernels, blob);
  const std::string body = recipe_bytes(blob.recipe) + kernels.bytes();

  FieldWriter header;
  header.number(kBlobFormat);
  header.number(std::uint64_t{kHeaderSize + body.size() + kDigestSize});
  return with_checksum(fmt::format("{}{}{}", kMagic, header.bytes(), body));
}

std::string bytes_of_blob_file(const std::filesystem::path& path) {
  // One byte more than the header says shows whether the file ends there.
  return os::read_file(path, kShortestBlob, [](std::string_view start) { return read_header(start).size + 1; });
}

Blob read_blob(std::string_view bytes) {
  FieldReader fields(open_envelope(bytes));
  Description description;
  Blob blob;
  transfer_description(fields, description, read_header(bytes).format);
  transfer_kernels(fields, blob);
  if (!fields.at_end()) fail(SEGSORT_ERROR_BAD_BLOB, "the blob has bytes after its last field");
  blob.recipe = recipe_of(std::move(description));
  return blob;
}

}  // namespace segsort
