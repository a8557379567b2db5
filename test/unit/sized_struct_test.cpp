// A struct that has grown since its first release, as callers of either age pass it.
#include "api/sized_struct.h"

#include <gtest/gtest.h>

#include <vector>

namespace segsort {

struct Grown {
  std::size_t struct_size;
  std::uint64_t first;
  std::uint64_t appended;
};

template <>
inline constexpr std::size_t kFirstSize<Grown> = offsetof(Grown, appended);

namespace {

using Words = std::vector<std::uint64_t>;

Grown* as_struct(Words& words) { return reinterpret_cast<Grown*>(words.data()); }

TEST(SizedStructs, ReadAsZeroWhereTheCallersEnds) {
  Words old{16, 7, 99};
  const Grown read = read_struct(as_struct(old), "grown");
  EXPECT_EQ(read.first, 7);
  EXPECT_EQ(read.appended, 0);
}

TEST(SizedStructs, AreNotWrittenPastTheCallersEnd) {
  Words old{16, 0, 99};
  write_struct(as_struct(old), {sizeof(Grown), 7, 0}, "grown");
  EXPECT_EQ(old, (Words{16, 7, 99}));
  EXPECT_THROW(write_struct(as_struct(old), {sizeof(Grown), 8, 1}, "grown"), Error);
  EXPECT_EQ(old, (Words{16, 7, 99}));
}

TEST(SizedStructs, MayBeNewerIfTheySetNothingNew) {
  Words newer{32, 7, 8, 0};
  EXPECT_EQ(read_struct(as_struct(newer), "grown").appended, 8);
  write_struct(as_struct(newer), {sizeof(Grown), 1, 2}, "grown");
  EXPECT_EQ(newer, (Words{32, 1, 2, 0}));
  newer.back() = 1;
  EXPECT_THROW(read_struct(as_struct(newer), "grown"), Error);
}

TEST(SizedStructs, AreNeverSmallerThanInTheFirstRelease) {
  Words small{8};
  EXPECT_THROW(read_struct(as_struct(small), "grown"), Error);
}

}  // namespace
}  // namespace segsort
