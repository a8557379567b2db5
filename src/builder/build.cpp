#include "builder/build.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "blob/digest.h"
#include "blob/fields.h"
#include "blob/shipped.h"
#include "builder/once_at_a_time.h"
#include "jit/compile.h"
#include "jit/program.h"
#include "jit/templates.h"
#include "os/paths.h"

namespace segsort {
namespace {

// The launch geometry comes from the policy that the maker's digest vouches for, and so is never read from a blob.
Build unpack(Blob blob) {
  Build result{std::move(blob.recipe), {}};
  auto stored = blob.kernels.begin();
  for (const Arch arch : result.recipe.archs) {
    for (backend::KernelBinary& kernel : result.binaries.emplace_back(empty_binary(result.recipe.spec, arch)).kernels) {
      if (stored == blob.kernels.end() || stored->empty())
        fail(SEGSORT_ERROR_BAD_BLOB, "the blob lacks a kernel for sm_{}", arch);
      kernel.bytes = std::move(*stored++);
    }
  }
  if (stored != blob.kernels.end())
    fail(SEGSORT_ERROR_BAD_BLOB, "the blob has more kernels than its description needs");
  return result;
}

// Descriptions share kernels if those have the same source. The other build may have more of them.
Build with_kernels_of(const Build& other, const Recipe& recipe) {
  Build result{recipe, {}};
  for (const Binary& theirs : other.binaries) {
    for (backend::KernelBinary& kernel : result.binaries.emplace_back(empty_binary(recipe.spec, theirs.arch)).kernels)
      kernel.bytes = std::ranges::find(theirs.kernels, kernel.pass, &backend::KernelBinary::pass)->bytes;
  }
  return result;
}

// Its kernels serve the recipe too.
Recipe without_promise(Recipe recipe) {
  recipe.spec.features &= ~SEGSORT_BUILD_SMALL_K;
  return recipe;
}

// If it can change a binary, it belongs here.
std::string cache_key(const Recipe& recipe, const Maker& maker, const backend::Compilers& compilers) {
  FieldWriter fields;
  for (const std::string& text : {maker.backend, maker.kernels_digest, compilers.identity()}) fields.text(text);
  fields.number(maker.version);
  fields.list(recipe.spec.code, [&](const Code& code) {
    fields.number(code.kind);
    fields.text(code.bytes);
  });
  return digest_of(fields.bytes());
}

std::optional<Build> find_cached(const Cache& cache, std::string_view key, const Recipe& recipe,
                                 const backend::Compilers& compilers) try {
  const std::optional<std::string> bytes = cache.find(key);
  if (!bytes) return std::nullopt;
  Blob blob = read_blob(*bytes);
  if (cache_key(blob.recipe, blob.maker, compilers) != key) return std::nullopt;
  blob.recipe = recipe;
  return unpack(std::move(blob));
} catch (const Error&) {
  return std::nullopt;
}

// Only if every architecture has them.
std::optional<Build> shipped_build(const Recipe& recipe, backend::RunsOn machine) {
  if (recipe.spec.has_operators() || Dump::is_asked_for()) return std::nullopt;
  Blob blob{without_promise(recipe)};
  for (const Arch arch : recipe.archs) {
    const Recipe one{blob.recipe.spec, {arch}};
    std::optional<std::vector<std::string>> kernels = find_shipped(one, maker_of(one), machine);
    if (!kernels) return std::nullopt;
    std::ranges::move(*kernels, std::back_inserter(blob.kernels));
  }
  return with_kernels_of(unpack(std::move(blob)), recipe);
}

std::vector<Arch> targets_for(std::span<const Arch> devices, const std::vector<Arch>& targets) {
  std::set<Arch> chosen;
  for (const Arch device : devices) {
    const std::optional<Arch> target = target_for(device, targets);
    if (!target)
      fail(SEGSORT_ERROR_UNSUPPORTED, "no kernels run on sm_{}; archs may be {}", device, fmt::join(targets, ", "));
    chosen.insert(*target);
  }
  return {chosen.begin(), chosen.end()};
}

Build compile(const Recipe& recipe, const backend::Compilers& compilers, const Dump& dump = {}) {
  Build result{recipe, {}};
  for (const Arch arch : recipe.archs) result.binaries.push_back(compile_binary(recipe.spec, arch, compilers, dump));
  return result;
}

OnceAtATime<Build>& builds = *new OnceAtATime<Build>;  // outlives any thread

}  // namespace

Maker maker_of(const Recipe& recipe) {
  FieldWriter source;
  source.text(digest_of_templates());
  for (const Arch arch : recipe.archs) {
    const Binary binary = empty_binary(recipe.spec, arch);
    for (const backend::KernelBinary& kernel : binary.kernels)
      source.text(program_text(recipe.spec, binary, kernel.pass));
  }
  return {std::string(backend::name()), segsort_version(), digest_of(source.bytes())};
}

Build build(Recipe recipe, const std::optional<Cache>& cache, Shipped shipped) {
  if (recipe.spec.for_host) {
    require(recipe.archs.empty(), "archs must not be set with SEGSORT_BUILD_FOR_HOST");
    return {std::move(recipe), {}};
  }
  const auto machine = recipe.archs.empty() ? backend::RunsOn::kThisMachine : backend::RunsOn::kAnyMachine;
  if (recipe.archs.empty()) recipe.archs.push_back(backend::device_arch());
  if (std::optional<Build> found = shipped != Shipped::kIgnore ? shipped_build(recipe, machine) : std::nullopt)
    return std::move(*found);
  if (shipped == Shipped::kRequire) fail(SEGSORT_ERROR_UNSUPPORTED, "no stand-in is shipped for this description");

  const auto compilers = backend::choose_compilers(recipe.spec.code, recipe.archs, machine);
  recipe.archs = targets_for(recipe.archs, compilers->targets());

  const std::string key = cache_key(recipe, maker_of(recipe), *compilers);
  const auto once = [&](const std::string& name, auto work) { return with_kernels_of(builds.run(name, work), recipe); };
  if (const Dump dump = Dump::from_environment(recipe, key); dump.is_on())
    return once(os::text_of(dump.folder()), [&] { return compile(recipe, *compilers, dump); });
  // The key does not cover other files.
  if (!cache || std::ranges::any_of(recipe.spec.code, &Code::may_include_files))
    return once(key, [&] { return compile(recipe, *compilers); });

  return once(key + os::text_of(cache->folder()), [&] {
    std::optional<Build> cached = find_cached(*cache, key, recipe, *compilers);
    if (!cached && recipe.spec.has(SEGSORT_BUILD_SMALL_K)) {
      const Recipe for_any_k = without_promise(recipe);
      cached = find_cached(*cache, cache_key(for_any_k, maker_of(for_any_k), *compilers), for_any_k, *compilers);
    }
    if (cached) return std::move(*cached);
    Build compiled = compile(recipe, *compilers);
    cache->store(key, serialize(compiled));
    return compiled;
  });
}

Build deserialize(std::string_view bytes, const std::optional<Cache>& cache) {
  Blob blob = read_blob(bytes);
  return blob.maker == maker_of(blob.recipe) ? unpack(std::move(blob)) : build(blob.recipe, cache, Shipped::kUse);
}

Recipe validate(std::string_view bytes) {
  Blob blob = read_blob(bytes);
  return blob.maker == maker_of(blob.recipe) ? unpack(std::move(blob)).recipe : blob.recipe;
}

std::string serialize(const Build& build) {
  Blob blob{build.recipe, maker_of(build.recipe), {}};
  for (const Binary& binary : build.binaries) {
    for (const backend::KernelBinary& kernel : binary.kernels) blob.kernels.push_back(kernel.bytes);
  }
  return write_blob(blob);
}

}  // namespace segsort
