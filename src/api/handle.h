// What a segsort_handle is: a Spec, its Images, and their kernels loaded once for each context.
#pragma once

#include <string>
#include <vector>

#include "dispatch/loader.h"
#include "dispatch/problem.h"
#include "spec/spec.h"

struct segsort_handle {
 public:
  segsort_handle(const segsort::Spec& spec, std::vector<segsort::Image> images);

  void load(void* stream) const;
  [[nodiscard]] std::size_t scratch_size(const segsort_dispatch_args& args) const;
  void dispatch(const segsort_dispatch_args& args, void* stream) const;
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  // Enough for whichever image the device takes.
  [[nodiscard]] std::size_t scratch_size(const segsort::Extent& extent) const;

  segsort::Spec spec_;
  std::vector<segsort::Image> images_;
  std::string description_;
  mutable segsort::Loader loader_;
};
