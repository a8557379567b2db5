#include "spec/columns.h"

#include <algorithm>
#include <array>

#include "description.h"
#include "spec/error.h"

namespace segsort {
namespace {

constexpr std::array<std::uint32_t, 9> kKindsOfStandIn{SEGSORT_U8,   SEGSORT_U16, SEGSORT_U32, SEGSORT_U64, SEGSORT_F16,
                                                       SEGSORT_BF16, SEGSORT_F32, SEGSORT_F64, SEGSORT_TIME};

KeyColumn parse_column(const segsort_column& column, const std::string& field) {
  const Type type = parse_type(column.type, field + ".type");
  require(type.exists() && type.family != Family::kBytes, "{}.type must be a built-in type, not {}", field, type.name);
  require(column.order <= SEGSORT_DESCENDING, "{}.order is {}, which is no direction", field, column.order);
  require(column.nan_order <= SEGSORT_NAN_TOTAL_ORDER, "{}.nan_order is {}, which is no order of NaNs", field,
          column.nan_order);
  require(column.null_order <= SEGSORT_NULLS_LAST, "{}.null_order is {}, which is no order of nulls", field,
          column.null_order);
  require(column.reserved == 0, "{}.reserved must be 0", field);
  return {type, column.order == SEGSORT_DESCENDING, type.has_nans() ? column.nan_order : 0, column.null_order};
}

}  // namespace

std::vector<KeyColumn> parse_columns(const segsort_column* columns, std::size_t count) {
  require(columns != nullptr || count == 0, "columns is null, but num_columns is {}", count);
  require(columns == nullptr || count > 0, "columns is set, but num_columns is 0");
  if (count > SEGSORT_MAX_COLUMNS)
    fail(SEGSORT_ERROR_UNSUPPORTED, "num_columns is {}; the limit is {}", count, int{SEGSORT_MAX_COLUMNS});
  std::vector<KeyColumn> parsed(count);
  for (std::size_t i = 0; i < count; ++i) parsed[i] = parse_column(columns[i], fmt::format("columns[{}]", i));
  return parsed;
}

std::vector<segsort_column> to_c(std::span<const KeyColumn> columns) {
  std::vector<segsort_column> converted(columns.size());
  std::ranges::transform(columns, converted.begin(), [](const KeyColumn& column) {
    return segsort_column{column.type.to_c(), column.descending ? SEGSORT_DESCENDING : SEGSORT_ASCENDING,
                          column.nan_order, column.null_order};
  });
  return converted;
}

std::vector<KeyColumn> columns_of_stand_in() {
  std::vector<KeyColumn> columns(kKindsOfStandIn.size());
  std::ranges::transform(kKindsOfStandIn, columns.begin(),
                         [](std::uint32_t kind) { return KeyColumn{known_types()[kind]}; });
  return columns;
}

int type_in_stand_in(const Type& type) {
  const std::uint32_t kind = type.has_nans() ? type.kind : unsigned_type_for(8 * type.size).kind;
  return static_cast<int>(std::ranges::find(kKindsOfStandIn, kind) - kKindsOfStandIn.begin());
}

void check_stand_in(std::span<const KeyColumn> columns) {
  require(!columns.empty(), "flags has SEGSORT_BUILD_STAND_IN, which applies only with columns");
  const auto is_served = [](const KeyColumn& column) {
    return column.type.size <= 8 && !column.nullable() && column.nan_order != SEGSORT_NAN_TOTAL_ORDER;
  };
  if (!std::ranges::all_of(columns, is_served) || bits_of(columns) > kBitsInRound) {
    fail(SEGSORT_ERROR_UNSUPPORTED,
         "a stand-in takes columns of up to 64 bits and {} in all, with no nulls and no total order", kBitsInRound);
  }
}

int bits_of(std::span<const KeyColumn> columns) {
  int bits = 0;
  for (const KeyColumn& column : columns) bits += 8 * static_cast<int>(column.type.size) + (column.nullable() ? 1 : 0);
  return bits;
}

const Type& joined_type(std::span<const KeyColumn> columns) {
  return unsigned_type_for(std::min(bits_of(columns), kBitsInRound));
}

int rounds_for(std::span<const KeyColumn> columns) { return std::max(ceil_div(bits_of(columns), kBitsInRound), 1); }

}  // namespace segsort
