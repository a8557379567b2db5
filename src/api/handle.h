// What a segsort_handle is: a Spec, its Binaries, and their kernels loaded once for each context.
#pragma once

#include <string>
#include <vector>

#include "builder/build.h"
#include "dispatch/checks.h"
#include "dispatch/loader.h"
#include "spec/spec.h"

struct segsort_handle {
 public:
  segsort_handle(segsort::Build build, std::optional<segsort::Cache> cache);

  void load(void* stream) const;
  [[nodiscard]] std::size_t scratch_size(const segsort_dispatch_args& args) const;
  void dispatch(const segsort_dispatch_args& args, void* stream) const;
  void copy(std::span<const segsort_copy_args> copies, void* stream) const;
  [[nodiscard]] std::string blob() const;
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] segsort_build_desc desc() const;

 private:
  void require_kernels() const;
  void dispatch_in_order(const segsort_dispatch_args& args, segsort::Problem problem, void* stream) const;

  // These two take the items as they lie, and only check any order.
  void dispatch_plain(const segsort_dispatch_args& args, segsort::Problem problem, void* stream) const;
  [[nodiscard]] std::size_t scratch_size(const segsort_dispatch_args& args, const segsort::Problem& problem) const;

  // Enough for whichever binary the device takes.
  [[nodiscard]] std::size_t scratch_size(const segsort::Problem& problem) const;
  [[nodiscard]] segsort::Problem quickest(segsort::Problem problem) const;

  const segsort::Build build_;
  const segsort::Spec& spec_ = build_.recipe.spec;
  const std::string description_;
  std::vector<segsort_code> code_;  // these two are the spec's, as the API has them
  const std::vector<segsort_column> columns_ = to_c(spec_.columns);
  mutable segsort::Loader loader_;
};
