// The text is the fields apart by spaces, and then each entry of code as its kind and its bytes in hexadecimal.
#include "arrays/operator.h"

#include <boost/algorithm/hex.hpp>
#include <span>
#include <sstream>

#include "arrays/refusal.h"

namespace segsort::arrays {

std::string Operator::text_of(const segsort_build_desc& desc) {
  const std::uint32_t bit_range_flag = desc.flags & SEGSORT_BUILD_BIT_RANGE;
  const segsort_op& op = desc.less.name != nullptr ? desc.less : desc.project;
  if (op.name == nullptr && bit_range_flag == 0) return {};
  const std::string_view role = op.name == nullptr ? "none" : &op == &desc.less ? "less" : "project";
  std::string text = fmt::format("{} {} {} {} {} {} {}", role, op.name != nullptr ? op.name : "none", op.call,
                                 desc.projected.kind, bit_range_flag, desc.begin_bit, desc.end_bit);
  for (const segsort_code& code : std::span(desc.code, desc.num_code))
    text += fmt::format(" {} {}", code.kind,
                        boost::algorithm::hex(std::string(static_cast<const char*>(code.data), code.size)));
  return text;
}

Operator::Operator(const std::string& text) {
  if (text.empty()) return;
  std::istringstream words(text);
  if (!(words >> role_ >> name_ >> call_ >> projected_ >> bit_range_flag_ >> begin_bit_ >> end_bit_))
    refuse(kValueError, "the code of key or less is damaged");
  std::uint32_t kind = 0;
  for (std::string digits; words >> kind >> digits;) code_.emplace_back(kind, boost::algorithm::unhex(digits));
}

void Operator::add_to(segsort_build_desc& desc) {
  if (role_ != "none") (role_ == "less" ? desc.less : desc.project) = segsort_op{name_.c_str(), call_};
  desc.projected.kind = projected_;
  desc.flags |= bit_range_flag_;
  desc.begin_bit = begin_bit_;
  desc.end_bit = end_bit_;
  entries_.clear();
  for (const auto& [kind, bytes] : code_) entries_.push_back({bytes.data(), bytes.size(), kind});
  desc.code = entries_.empty() ? nullptr : entries_.data();
  desc.num_code = entries_.size();
}

}  // namespace segsort::arrays
