#include "spec/columns.h"

#include <algorithm>

#include "description.h"
#include "spec/error.h"

namespace segsort {
namespace {

int bits_of(std::span<const KeyColumn> columns) {
  int bits = 0;
  for (const KeyColumn& column : columns) bits += 8 * static_cast<int>(column.type.size) + (column.nullable() ? 1 : 0);
  return bits;
}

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

const Type& joined_type(std::span<const KeyColumn> columns) {
  return unsigned_type_for(std::min(bits_of(columns), kBitsInRound));
}

int rounds_for(std::span<const KeyColumn> columns) { return std::max(ceil_div(bits_of(columns), kBitsInRound), 1); }

}  // namespace segsort
