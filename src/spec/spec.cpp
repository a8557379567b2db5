#include "spec/spec.h"

#include <algorithm>

#include "spec/error.h"

namespace segsort {
namespace {

void parse_input(const segsort_input& input, std::string_view field, Type& type, Operator& reader) {
  type = parse_type(input.type, fmt::format("{}.type", field));
  reader = parse_operator(input.read, fmt::format("{}.read", field), {type});
}

void parse_algorithm(const segsort_build_desc& desc, Spec& spec) {
  constexpr std::uint32_t kKnownFlags = 2 * SEGSORT_BUILD_STAND_IN - 1;
  require(desc.algorithm < kAlgorithmNames.size(), "algorithm is {}, which is no algorithm", desc.algorithm);
  require((desc.flags & ~kKnownFlags) == 0, "flags has the unknown bits {:#x}", desc.flags & ~kKnownFlags);
  require(desc.reserved == 0, "reserved is {}, and must be 0", desc.reserved);
  spec.algorithm = static_cast<Algorithm>(desc.algorithm);
  for (const Feature& feature : kFeatures) {
    spec.features |= desc.flags & feature.flag;
    require(!spec.has(feature.flag) || spec.is(feature.algorithm),
            "flags has {}, which applies only to the algorithm {}", feature.name,
            kAlgorithmNames.at(static_cast<std::size_t>(feature.algorithm)));
  }
  spec.by_position = (desc.flags & SEGSORT_BUILD_BY_POSITION) != 0;
  require(!spec.by_position || spec.is(Algorithm::kTopK),
          "flags has SEGSORT_BUILD_BY_POSITION, which applies only to SEGSORT_TOP_K");
  parse_input(desc.k_per_segment, "k_per_segment", spec.k_per_segment, spec.k_reader);
  require(!spec.k_per_segment.exists() || spec.is(Algorithm::kTopK), "k_per_segment applies only to SEGSORT_TOP_K");
  require(!spec.k_per_segment.exists() || spec.k_per_segment.is_index(),
          "k_per_segment.type must be a 32- or 64-bit integer, not {}", spec.k_per_segment.name);
}

void parse_segments(const segsort_build_desc& desc, Spec& spec) {
  parse_input(desc.offsets, "offsets", spec.offset, spec.offset_reader);
  parse_input(desc.lengths, "lengths", spec.length, spec.length_reader);
  require(!spec.offset.exists() || spec.offset.is_index(), "offsets.type must be a 32- or 64-bit integer, not {}",
          spec.offset.name);
  require(!spec.length.exists() || spec.length.is_index(), "lengths.type must be a 32- or 64-bit integer, not {}",
          spec.length.name);
  require(!spec.offset.exists() || !spec.length.exists(), "offsets and lengths must not both be set");
}

void parse_order(const segsort_build_desc& desc, Spec& spec) {
  require(desc.order <= SEGSORT_DESCENDING, "order is {}, which is no direction", desc.order);
  require(desc.nan_order <= SEGSORT_NAN_PROPAGATE, "nan_order is {}, which is no order of NaNs", desc.nan_order);
  const bool omits_items =
      desc.nan_order == SEGSORT_NAN_OMIT && (spec.is(Algorithm::kTopK) || spec.is(Algorithm::kRank));
  require(desc.nan_order < SEGSORT_NAN_OMIT || spec.is(Algorithm::kSelect) || omits_items,
          "nan_order is {}, which applies only to SEGSORT_SELECT{}", desc.nan_order,
          desc.nan_order == SEGSORT_NAN_OMIT ? ", SEGSORT_TOP_K and SEGSORT_RANK" : "");
  require(desc.nan_order != SEGSORT_NAN_OMIT || desc.project.name == nullptr,
          "nan_order is SEGSORT_NAN_OMIT, which does not apply with project");
  require(desc.null_order <= SEGSORT_NULLS_LAST, "null_order is {}, which is no order of nulls", desc.null_order);
  spec.null_order = desc.null_order;

  spec.projected = parse_type(desc.projected, "projected");
  require(spec.projected.exists() == (desc.project.name != nullptr), "project and projected must be set together");
  require(spec.projected.family != Family::kBytes, "projected must be a built-in type, not SEGSORT_BYTES");
  spec.less = parse_operator(desc.less, "less", {spec.key});
  spec.project = parse_operator(desc.project, "project", {spec.key, spec.projected});
  require(!spec.less.exists() || !spec.project.exists(), "less and project must not both be set");
  require(spec.scalar().family != Family::kBytes, "keys.type is SEGSORT_BYTES, which needs less or project");
  require(!spec.less.exists() || desc.nan_order == 0, "nan_order does not apply with less");

  spec.descending = desc.order == SEGSORT_DESCENDING;
  spec.omits_ranks = omits_items && spec.is(Algorithm::kRank);
  if (!spec.scalar().has_nans() && !(omits_items && spec.nullable())) return;
  spec.nan_order = has_default_nans_of_quantiles(desc) ? std::uint32_t{SEGSORT_NAN_PROPAGATE} : desc.nan_order;
}

void parse_bit_range(const segsort_build_desc& desc, Spec& spec) {
  if ((desc.flags & SEGSORT_BUILD_BIT_RANGE) == 0) {
    require(desc.begin_bit == 0 && desc.end_bit == 0, "begin_bit and end_bit apply only with SEGSORT_BUILD_BIT_RANGE");
    return;
  }
  const Type& type = spec.whole_scalar();
  require(!spec.less.exists(), "flags has SEGSORT_BUILD_BIT_RANGE, which does not apply with less");
  require(type.is_integer(), "flags has SEGSORT_BUILD_BIT_RANGE, which applies to integers and not to {}", type.name);
  require(desc.end_bit <= 8 * type.size, "end_bit is {}, and {} has {} bits", desc.end_bit, type.name, 8 * type.size);
  require(desc.begin_bit <= desc.end_bit, "begin_bit, {}, is above end_bit, {}", desc.begin_bit, desc.end_bit);
  if (desc.end_bit - desc.begin_bit < 8 * type.size) spec.bit_range = Bits{desc.begin_bit, desc.end_bit};
}

void parse_operators_code(const segsort_build_desc& desc, Spec& spec) {
  spec.code = parse_code(desc.code, desc.num_code);
  require(spec.code.empty() || spec.has_operators(), "code is set, but no operator is named");
  spec.for_host = (desc.flags & SEGSORT_BUILD_FOR_HOST) != 0;
  if (spec.for_host && spec.has_operators())
    fail(SEGSORT_ERROR_UNSUPPORTED, "SEGSORT_BUILD_FOR_HOST takes no operators; the simulator runs those on a CPU");
}

void parse_outputs(const segsort_build_desc& desc, Spec& spec) {
  require(desc.index <= SEGSORT_INDEX_IN_ROW, "index is {}, which is no kind of index", desc.index);
  spec.index = desc.index;
  spec.writes_keys = (desc.flags & SEGSORT_BUILD_NO_KEYS_OUT) == 0;
  require(spec.index == SEGSORT_NO_INDEX || spec.value.is_index(),
          "with index, values.type must be a 32- or 64-bit integer, not {}", spec.value.name);
  require(spec.index == SEGSORT_NO_INDEX || !spec.value_reader.exists(), "values.read does not apply with index");
}

void parse_keys(const segsort_build_desc& desc, Spec& spec) {
  parse_input(desc.keys, "keys", spec.key, spec.key_reader);
  spec.columns = parse_columns(desc.columns, desc.num_columns);
  spec.stands_in = (desc.flags & SEGSORT_BUILD_STAND_IN) != 0;
  if (spec.stands_in) check_stand_in(spec.columns);
  if (spec.columns.empty()) return require(spec.key.exists(), "keys.type.kind must not be SEGSORT_NONE");

  const bool is_unique = spec.is(Algorithm::kUnique);
  if (spec.is(Algorithm::kSelect) || spec.algorithm > Algorithm::kUnique)
    fail(SEGSORT_ERROR_UNSUPPORTED, "columns are for SEGSORT_SORT, SEGSORT_TOP_K, SEGSORT_RANK and SEGSORT_UNIQUE");
  const auto refuse = [](bool is_set, std::string_view field) {
    require(!is_set, "{} must not be set with columns", field);
  };
  refuse(spec.key.exists(), "keys");
  refuse(desc.order != 0, "order");
  refuse(desc.nan_order != 0, "nan_order");
  refuse(desc.null_order != 0, "null_order");
  refuse(desc.less.name != nullptr, "less");
  refuse(desc.project.name != nullptr, "project");
  refuse((desc.flags & SEGSORT_BUILD_BIT_RANGE) != 0, "SEGSORT_BUILD_BIT_RANGE");
  const bool has_rounds = rounds_for(spec.columns) > 1;
  if (has_rounds && spec.by_position)
    fail(SEGSORT_ERROR_UNSUPPORTED, "with SEGSORT_BUILD_BY_POSITION, the limit for columns is {} bits", kBitsInRound);
  spec.key = spec.stands_in ? unsigned_type_for(kBitsInRound) : joined_type(spec.columns);
  if (spec.is(Algorithm::kRank)) return;

  const bool are_written = (desc.flags & SEGSORT_BUILD_NO_KEYS_OUT) == 0;
  spec.joins_reversibly = are_written && !spec.is(Algorithm::kTopK) && !has_rounds &&
                          std::ranges::none_of(spec.columns, &KeyColumn::nullable);
  if (spec.joins_reversibly || !(are_written || has_rounds)) return;
  if (is_unique && (are_written || desc.index != SEGSORT_INDEX_IN_ARRAY)) {
    fail(SEGSORT_ERROR_UNSUPPORTED,
         "SEGSORT_UNIQUE writes no nullable columns, nor over {} bits: take their positions in the array, with no keys "
         "out",
         kBitsInRound);
  }
  if (is_unique) return;
  spec.gathers_columns = true;
}

void parse_answer(const segsort_build_desc& desc, Spec& spec) {
  const bool ranks = spec.is(Algorithm::kRank);
  require(desc.method == 0 || desc.method < method_names(spec.algorithm).size(),
          "method is {}, which is none of this algorithm's", desc.method);
  spec.method = desc.method;

  spec.result = parse_type(desc.result, "result");
  const bool takes_floats = ranks || spec.interpolates();
  spec.has_found = spec.is(Algorithm::kTopK) && (spec.result.exists() || spec.nan_order == SEGSORT_NAN_OMIT);
  const bool takes_integers =
      spec.packs() || spec.is(Algorithm::kGroup) || (ranks && spec.method != SEGSORT_RANK_AVERAGE);
  const bool is_float = spec.result.family == Family::kFloat;
  if (spec.interpolates()) {
    const bool are_times = spec.key.family == Family::kTime;
    require(are_times ? spec.result.family == Family::kTime : is_float, "result must be a {}, not {}",
            are_times ? "time" : "float", spec.result.name);
  } else if (takes_floats || takes_integers) {
    require((takes_floats && is_float && spec.result.size >= 4) || (takes_integers && spec.result.is_index()),
            "result must be a 32- or 64-bit {}, not {}",
            !takes_floats    ? "integer"
            : takes_integers ? "integer or float"
                             : "float",
            spec.result.name);
  } else {
    require(!spec.result.exists(), "result must not be set: this algorithm and method write only items");
  }

  if (takes_floats) {
    require(ranks ? !spec.value.exists() : !spec.reads_values(),
            "values must not be set: this algorithm and method write only results");
    spec.writes_keys = false;
  } else {
    require(spec.writes_keys || spec.value.exists(),
            "flags has SEGSORT_BUILD_NO_KEYS_OUT and values.type is SEGSORT_NONE, so nothing would be written");
  }
  require(!spec.interpolates() || (spec.key.size <= 8 && !spec.order_operator().exists() && !spec.bit_range),
          "method interpolates, which needs numbers of up to 64 bits as keys, with no less, project or bit range");
}

// Its order is always the same, so the description names none.
void parse_top_p(const segsort_build_desc& desc, Spec& spec) {
  if (!spec.is(Algorithm::kTopP)) return;
  require(spec.key.family == Family::kFloat && spec.key.size <= 4, "SEGSORT_TOP_P takes f32, f16 or bf16, not {}",
          spec.key.name);
  require(!spec.has_operators(), "SEGSORT_TOP_P takes no operators");
  require(desc.order == 0 && desc.nan_order == 0, "order and nan_order do not apply to SEGSORT_TOP_P");
  require(!spec.reads_values(), "the values of SEGSORT_TOP_P are the drawn positions, so index must be set");
  require(spec.writes_keys || spec.method == 0, "method does not apply with SEGSORT_BUILD_NO_KEYS_OUT");
  if (spec.nullable()) spec.null_order = SEGSORT_NULLS_LAST;
}

void parse_group(const segsort_build_desc& desc, Spec& spec) {
  if (!spec.is(Algorithm::kGroup)) return;
  require(spec.key.is_integer() && spec.key.size <= 8, "SEGSORT_GROUP takes integers of up to 64 bits, not {}",
          spec.key.name);
  require(!spec.has_operators() && desc.order == 0 && !spec.nullable() && !spec.bit_range && !spec.offset.exists() &&
              !spec.length.exists(),
          "SEGSORT_GROUP takes plain rows, with no order, nulls, bit range or operators");
  require(spec.value.exists(), "SEGSORT_GROUP needs values, or positions");
  spec.writes_keys = false;
}

void check_features(const Spec& spec) {
  require(!spec.has(SEGSORT_BUILD_WEIGHTED) || spec.method == SEGSORT_SELECT_INVERTED_CDF,
          "SEGSORT_BUILD_WEIGHTED needs the method SEGSORT_SELECT_INVERTED_CDF");
  require(!spec.has(SEGSORT_BUILD_WEIGHTED | SEGSORT_BUILD_INVERSE) || !spec.reads_values(),
          "with SEGSORT_BUILD_WEIGHTED or SEGSORT_BUILD_INVERSE, any values must be positions");
  if (!spec.has_found) return;
  if (spec.gathers_columns)
    fail(SEGSORT_ERROR_UNSUPPORTED, "a top-k that packs takes columns of up to {} bits, with no keys out",
         kBitsInRound);
  if (spec.by_position && (spec.nullable() || spec.nan_order == SEGSORT_NAN_OMIT))
    fail(SEGSORT_ERROR_UNSUPPORTED, "a top-k by position cannot leave out nulls or NaNs");
}

}  // namespace

std::span<const char* const> method_names(Algorithm algorithm) {
  if (algorithm == Algorithm::kSelect) return kSelectMethodNames;
  if (algorithm == Algorithm::kRank) return kRankMethodNames;
  if (algorithm == Algorithm::kTopP) return kTopPMethodNames;
  return {};
}

bool has_default_nans_of_quantiles(const segsort_build_desc& desc) {
  return desc.algorithm == SEGSORT_SELECT && desc.method != SEGSORT_SELECT_RANKS && desc.less.name == nullptr &&
         desc.nan_order == SEGSORT_NAN_GREATEST;
}

Spec parse_spec(const segsort_build_desc& desc) {
  Spec spec;
  parse_algorithm(desc, spec);
  parse_keys(desc, spec);
  parse_input(desc.values, "values", spec.value, spec.value_reader);
  parse_segments(desc, spec);
  parse_order(desc, spec);
  parse_bit_range(desc, spec);
  parse_outputs(desc, spec);
  parse_answer(desc, spec);
  parse_operators_code(desc, spec);
  parse_top_p(desc, spec);
  parse_group(desc, spec);
  check_features(spec);
  return spec;
}

Answer Spec::answer() const {
  if (gathers_columns) return Answer::kColumns;
  if (has_found) return Answer::kFound;
  if (has(SEGSORT_BUILD_WEIGHTED)) return Answer::kWeightedQuantiles;
  if (has(SEGSORT_BUILD_MANY_RANKS)) return Answer::kManyQuantiles;
  if (has(SEGSORT_BUILD_INVERSE)) return Answer::kUniqueAndInverse;
  constexpr std::array kByAlgorithm{Answer::kNone,   Answer::kNone, Answer::kQuantiles, Answer::kRanks,
                                    Answer::kUnique, Answer::kNone, Answer::kGroups};
  return kByAlgorithm.at(static_cast<std::size_t>(algorithm));
}

Spec sorting_of(Spec spec) {
  const bool has_rounds = rounds_for(spec.columns) > 1;
  const auto sort_positions = [&](std::uint32_t index, bool fit_32_bits) {
    spec.value = unsigned_type_for(fit_32_bits || spec.offset.size == 4 ? 32 : 64);
    spec.value_reader = {};
    spec.index = index;
  };
  const bool omits = spec.nan_order == SEGSORT_NAN_OMIT;
  if (spec.has_found && omits) spec.nan_order = SEGSORT_NAN_LAST;
  if (spec.leaves_out_nulls() && (spec.nullable() || spec.nan_order == SEGSORT_NAN_OMIT))
    spec.null_order = SEGSORT_NULLS_LAST;

  switch (spec.answer()) {
    case Answer::kNone:
      spec.descending = spec.descending || spec.is(Algorithm::kTopP);
      break;
    case Answer::kWeightedQuantiles:
    case Answer::kUniqueAndInverse:
      if (!spec.value.exists()) sort_positions(SEGSORT_INDEX_IN_SEGMENT, spec.result.size == 4);
      [[fallthrough]];
    case Answer::kQuantiles:
    case Answer::kManyQuantiles:
    case Answer::kUnique:
      spec.writes_keys = true;
      break;
    case Answer::kRanks:
      sort_positions(SEGSORT_INDEX_IN_SEGMENT, spec.result.size == 4 && !has_rounds);
      spec.writes_keys = spec.method != SEGSORT_RANK_ORDINAL;
      break;
    case Answer::kColumns:
      sort_positions(SEGSORT_INDEX_IN_ARRAY, false);
      spec.writes_keys = false;
      if (has_rounds) spec.algorithm = Algorithm::kSort;
      break;
    case Answer::kGroups:
      spec.key = unsigned_type_for(spec.has(SEGSORT_BUILD_FEW_GROUPS) ? 16 : 32);
      spec.writes_keys = true;
      break;
    case Answer::kFound:
      spec.writes_keys = spec.writes_keys || omits;
  }
  // Each round is a whole sort, which carries on the positions of the one before.
  if (has_rounds) {
    spec.index = SEGSORT_NO_INDEX;
    spec.writes_keys = false;
  }
  return spec;
}

Spec ranking_of(const Spec& whole) {
  Spec spec = sorting_of(whole);
  if (!spec.by_position) return spec;
  spec.value = parse_type({SEGSORT_I64}, "");
  spec.value_reader = {};
  spec.index = SEGSORT_INDEX_IN_ARRAY;
  spec.writes_keys = false;
  return spec;
}

Sense sense_of(const KeyColumn& column) {
  const Type& type = column.type;
  const bool is_signed = type.family == Family::kSigned || type.family == Family::kTime;
  return Sense::of(std::max<int>(static_cast<int>(type.size), 1), is_signed, column.descending,
                   static_cast<NanOrder>(type.has_nans() ? column.nan_order : 0),
                   static_cast<NullOrder>(column.null_order));
}

Sense sense_of(const Spec& spec) { return sense_of({spec.scalar(), spec.descending, spec.nan_order, spec.null_order}); }

segsort_build_desc desc_without_lists(const Spec& spec) {
  std::uint32_t flags = spec.features;
  if (!spec.writes_keys) flags |= SEGSORT_BUILD_NO_KEYS_OUT;
  if (spec.bit_range) flags |= SEGSORT_BUILD_BIT_RANGE;
  if (spec.by_position) flags |= SEGSORT_BUILD_BY_POSITION;
  if (spec.stands_in) flags |= SEGSORT_BUILD_STAND_IN;
  if (spec.for_host) flags |= SEGSORT_BUILD_FOR_HOST;
  const Bits bits = spec.bit_range.value_or(Bits{});
  return {.struct_size = sizeof(segsort_build_desc),
          .algorithm = static_cast<std::uint32_t>(spec.algorithm),
          .flags = flags,
          .keys = {spec.columns.empty() ? spec.key.to_c() : segsort_type{}, spec.key_reader.to_c()},
          .values = {spec.value.to_c(), spec.value_reader.to_c()},
          .offsets = {spec.offset.to_c(), spec.offset_reader.to_c()},
          .index = spec.index,
          .order = spec.descending ? SEGSORT_DESCENDING : SEGSORT_ASCENDING,
          .nan_order = spec.omits_ranks ? std::uint32_t{SEGSORT_NAN_OMIT} : spec.nan_order,
          .null_order = spec.null_order,
          .begin_bit = bits.begin,
          .end_bit = bits.end,
          .less = spec.less.to_c(),
          .project = spec.project.to_c(),
          .projected = spec.projected.to_c(),
          .k_per_segment = {spec.k_per_segment.to_c(), spec.k_reader.to_c()},
          .lengths = {spec.length.to_c(), spec.length_reader.to_c()},
          .result = spec.result.to_c(),
          .method = spec.method};
}

}  // namespace segsort
