#include "api/handle.h"

#include <algorithm>

#include "dispatch/launch.h"
#include "dispatch/scratch.h"

using namespace segsort;

segsort_handle::segsort_handle(const Spec& spec, std::vector<Image> images)
    : spec_(spec), images_(std::move(images)), loader_(images_) {
  std::vector<Arch> archs(images_.size());
  std::ranges::transform(images_, archs.begin(), &Image::arch);
  description_ = describe(spec_, backend::name(), archs);
}

void segsort_handle::load(void* stream) const { loader_.load(backend::StreamScope(stream)); }

std::size_t segsort_handle::scratch_size(const segsort_dispatch_args& args) const {
  return scratch_size(check_extent(spec_, args));
}

std::size_t segsort_handle::scratch_size(const Extent& extent) const {
  std::size_t size = 0;
  for (const Image& image : images_) size = std::max(size, carve_scratch(spec_, image, extent, nullptr).size);
  return size;
}

void segsort_handle::dispatch(const segsort_dispatch_args& args, void* stream) const {
  const Extent extent = check_extent(spec_, args);
  if (!check_arrays(spec_, args, extent, scratch_size(extent))) return;
  const backend::StreamScope scope(stream);
  launch_sort(spec_, loader_.load(scope), args, extent, stream);
}
