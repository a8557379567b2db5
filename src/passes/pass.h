// All that the host knows of a pass. Its device code is in jit_templates/passes/<name>/.
#pragma once

#include <string_view>

#include "params.h"
#include "passes/arena.h"
#include "passes/route.h"

namespace segsort {

// Launches a pass's kernel with the Params as they stand.
class Launcher {
 public:
  // How many of the kernel's blocks the device holds at once.
  [[nodiscard]] virtual i64 resident_blocks() const = 0;

  // Every kernel loops over its work, so a grid may be smaller than the work, down to `waves` fillings of the device.
  virtual void launch_clusters(i64 useful_clusters, int cluster_size, i64 waves) = 0;
  void launch_in_waves(i64 useful_blocks, i64 waves) { launch_clusters(useful_blocks, 1, waves); }
  void launch(i64 useful_blocks) { launch_in_waves(useful_blocks, 1); }

  // Waits for all launches so far, and copies from the device.
  virtual void read(void* target, const void* source, std::size_t size) = 0;

 protected:
  ~Launcher() = default;
};

// A top-k that selects has no use for the passes that sort long segments.
enum class Serves { kSorts, kLongSorts, kTopP, kAll };

// A pass leaves out the steps that it has no use for.
struct Pass {
  std::string_view name;

  // Of a block of the pass's kernel; 0 if this build has no such kernel.
  int (*threads)(const Traits&, const Policy&) = nullptr;

  // These fill in the pass's own tables: the numbers that other passes must know, the lists that those write to, and
  // what is its alone. All passes' workspaces overlap.
  void (*prepare)(const Route&, Params&) = nullptr;
  void (*carve_lists)(const Route&, Arena&, Params&) = nullptr;
  void (*carve_workspace)(const Route&, Arena&, Params&) = nullptr;

  // The arguments among the Params are those of the stage's source and target.
  void (*launch)(const Route&, const Stage&, Params&, Launcher&) = nullptr;

  // Whether it makes the caller's answer from the sorted copy, or else can write top-k by position. Their kernels are
  // compiled for the Spec and for sorting_of() it, and those of other passes for ranking_of() it.
  bool keeps_input_order = false;
  bool answers = false;

  bool reports_faults = false;  // of all segments, unless an earlier stage has
  bool stands_alone = false;    // its program needs no description and no operators
  Serves serves = Serves::kSorts;
};

}  // namespace segsort
