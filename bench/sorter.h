// segsort, through its public API and with no hint of the segments' lengths.
#pragma once

#include "library.h"
#include "workload.h"

namespace bench {

// How the order and the input are given. No variant changes the result, so each can be checked against CUB's: kBits is
// for kRounded integers, which have no other bits, and kNulls for a workload whose nulls have the greatest key.
enum class Variant { kPlain, kLess, kProject, kRead, kBits, kNulls };
constexpr std::array<std::string_view, 6> kVariantNames{"plain", "less", "project", "read", "bits", "nulls"};

segsort_build_desc desc_for(const ItemTypes& types);
segsort_dispatch_args args_for(const Workload& workload, const Items& output);

struct BitRange {
  int begin;
  int end;
};

constexpr BitRange kRoundedBits{16, 32};

class Sorter {
 public:
  explicit Sorter(const ItemTypes& types, Variant variant = Variant::kPlain, BitRange bits = kRoundedBits,
                  const Library& library = {});

  // Allocates the scratch, and returns work that enqueues the sort.
  [[nodiscard]] std::function<void()> prepare(const Workload& workload, const Items& output) const;

  [[nodiscard]] Variant variant() const { return variant_; }

 private:
  Variant variant_;
  Library library_;
  std::shared_ptr<segsort_handle> handle_;
};

}  // namespace bench
