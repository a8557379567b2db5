// What orders keys beyond their direction: `less`, a projection or a bit range. A call holds it as text, which
// frameworks can keep in their graphs, and which means the same in every process.
#pragma once

#include <segsort/segsort.h>

#include <string>
#include <vector>

namespace segsort::arrays {

class Operator {
 public:
  // Empty if the description has none.
  static std::string text_of(const segsort_build_desc& desc);

  explicit Operator(const std::string& text);

  // The description then points into this.
  void add_to(segsort_build_desc& desc);

 private:
  std::string role_ = "none";
  std::string name_;
  std::uint32_t call_ = 0;
  std::uint32_t projected_ = SEGSORT_NONE;
  std::uint32_t bit_range_flag_ = 0;
  std::uint32_t begin_bit_ = 0;
  std::uint32_t end_bit_ = 0;
  std::vector<std::pair<std::uint32_t, std::string>> code_;
  std::vector<segsort_code> entries_;
};

}  // namespace segsort::arrays
