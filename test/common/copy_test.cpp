// segsort_copy, against a loop over every element.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "support/dispatch.h"
#include "support/trace.h"

namespace test {
namespace {

using Copies = DeviceTest;

Bytes random_bytes(std::int64_t size, Random& random) {
  Bytes bytes(size);
  std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random() % 3 == 0 ? 0 : random()); });
  return bytes;
}

// Where the first element is, among how many.
struct Extent {
  std::int64_t first = 0;
  std::int64_t size = 1;
};

// In any order, with gaps, backwards, and on request broadcast.
Extent draw_strides(std::vector<segsort_axis>& axes, std::int64_t segsort_axis::*stride, bool may_repeat,
                    Random& random) {
  std::vector<std::size_t> order(axes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (random() % 2 == 0) std::shuffle(order.begin(), order.end(), random);
  Extent extent;
  for (const std::size_t i : order) {
    const std::int64_t step = may_repeat && random() % 8 == 0 ? 0 : extent.size + (random() % 6 == 0 ? 2 : 0);
    const bool is_backwards = random() % 8 == 0;
    axes[i].*stride = is_backwards ? -step : step;
    extent.first += is_backwards ? (axes[i].extent - 1) * step : 0;
    extent.size += (axes[i].extent - 1) * step;
  }
  return extent;
}

class DrawnCopy {
 public:
  explicit DrawnCopy(Random& random) : size_(1 << random() % 4), fill_(random()) {
    const auto one_in = [&](int cases) { return random() % cases == 0; };
    constexpr std::array kExtents{1, 2, 3, 4, 16, 70, 131};
    for (auto count = random() % 5; count > 0 && elements_ < 1000; --count) {
      axes_.push_back({kExtents.at(random() % kExtents.size())});
      elements_ *= axes_.back().extent;
    }
    const Extent from = draw_strides(axes_, &segsort_axis::from_stride, true, random);
    to_extent_ = draw_strides(axes_, &segsort_axis::to_stride, false, random);
    positions_extent_ = draw_strides(axes_, &segsort_axis::positions_stride, true, random);
    args_ = {.from_offset = from.first,
             .num_axes = axes_.size(),
             .element_size = static_cast<std::uint32_t>(size_),
             .from_kind = static_cast<std::uint32_t>(one_in(3) ? random() % 4 : 0),
             .to_kind = static_cast<std::uint32_t>(one_in(3) ? random() % 3 : 0),
             .position_size = one_in(4) ? 4U << random() % 2 : 0,
             .num_positions = 3,
             .stride_of_position = from.size};
    fills_ = args_.from_kind == SEGSORT_FROM_FILL || one_in(2);
    from_ = random_bytes(3 * from.size * size_, random);
    to_ = random_bytes(args_.to_kind == SEGSORT_TO_BITS ? (elements_ + 31) / 32 * 4 : to_extent_.size * size_, random);
    for (std::int64_t i = 0; i < positions_extent_.size; ++i) positions_.push_back(static_cast<int>(random() % 5) - 1);
  }

  segsort_copy_args on_device() {
    const Lengths wide(positions_.begin(), positions_.end());
    for (const Bytes& bytes : {from_, to_, args_.position_size == 8 ? bytes_of(wide) : bytes_of(positions_)})
      arrays_.emplace_back(bytes);
    segsort_copy_args args = args_;
    args.axes = axes_.data();
    args.from = arrays_[0].data();
    args.to = arrays_[1].data() + (args.to_kind == SEGSORT_TO_BITS ? 0 : to_extent_.first * size_);
    if (args.position_size != 0) args.positions = arrays_[2].data() + positions_extent_.first * args.position_size;
    if (fills_) args.fill = &fill_;
    return args;
  }

  [[nodiscard]] Bytes found() const { return arrays_[1].download(); }

  [[nodiscard]] Bytes expected() const {
    Bytes to = args_.to_kind == SEGSORT_TO_BITS ? Bytes(to_.size()) : to_;
    for (std::int64_t index = 0; index < elements_; ++index) {
      const std::optional<std::uint64_t> element = element_at(index);
      if (!element) continue;
      const bool is_zero = *element << (64 - 8 * size_) == 0;
      if (args_.to_kind == SEGSORT_TO_BITS) {
        to[index / 8] |= is_zero ? 0 : 1 << index % 8;
      } else if (args_.to_kind == SEGSORT_TO_ELEMENTS || is_zero) {
        std::memcpy(&to[(to_extent_.first + offset_of(index, &segsort_axis::to_stride)) * size_], &*element, size_);
      }
    }
    return to;
  }

 private:
  [[nodiscard]] std::int64_t offset_of(std::int64_t index, std::int64_t segsort_axis::*stride) const {
    std::int64_t offset = 0;
    for (std::size_t i = axes_.size(); i-- > 0; index /= axes_[i].extent)
      offset += index % axes_[i].extent * axes_[i].*stride;
    return offset;
  }

  [[nodiscard]] std::optional<std::uint64_t> element_at(std::int64_t index) const {
    const int position = args_.position_size == 0
                             ? 0
                             : positions_[positions_extent_.first + offset_of(index, &segsort_axis::positions_stride)];
    if (args_.from_kind == SEGSORT_FROM_FILL || position < 0 || position >= args_.num_positions)
      return fills_ ? std::optional(fill_) : std::nullopt;
    const std::int64_t at =
        args_.from_offset + offset_of(index, &segsort_axis::from_stride) + position * args_.stride_of_position;
    if (args_.from_kind == SEGSORT_FROM_OFFSETS) return at;
    if (args_.from_kind == SEGSORT_FROM_BITS) return from_[at / 8] >> at % 8 & 1;
    std::uint64_t element = 0;
    std::memcpy(&element, &from_[at * size_], size_);
    return element;
  }

  std::int64_t size_;
  std::uint64_t fill_;
  bool fills_;
  std::int64_t elements_ = 1;
  std::vector<segsort_axis> axes_;
  segsort_copy_args args_{};
  Extent to_extent_;
  Extent positions_extent_;
  Bytes from_;
  Bytes to_;
  std::vector<int> positions_;
  std::vector<DeviceBytes> arrays_;
};

TEST_F(Copies, MatchALoopOverTheirElements) {
  const Trace trace;
  Random random(1);
  const std::vector<const segsort_handle*> handles = handles_for(kKeysOnly);
  for (std::size_t round = 0; round < 100 * handles.size(); ++round) {
    std::vector<DrawnCopy> drawn;
    drawn.reserve(7);
    for (auto count = 1 + random() % 7; count > 0; --count) drawn.emplace_back(random);
    std::vector<segsort_copy_args> copies(drawn.size());
    std::ranges::transform(drawn, copies.begin(), &DrawnCopy::on_device);
    check(segsort_copy(handles[round / 100], copies.data(), copies.size(), nullptr));
    for (std::size_t i = 0; i < drawn.size(); ++i)
      ASSERT_TRUE(drawn[i].found() == drawn[i].expected()) << round << ' ' << i;
  }
  EXPECT_TRUE(trace.took({Path::kCopyTurned}));
}

TEST_F(Copies, ThroughALargeArraySweepIt) {
  constexpr std::int64_t kCount = 400'001;
  constexpr std::int64_t kStride = 8;
  Random random(2);
  std::vector<int> order(kCount);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [](int item) { return item * 0x9e3779b1U >> 29; });
  order[0] = order[128] = -1;
  const Bytes items = random_bytes(8 * kCount, random);
  Bytes expected(8 * kCount * kStride);
  for (std::int64_t i = 0; i < kCount; ++i) {
    if (order[i] >= 0) std::memcpy(&expected[8 * kStride * order[i]], &items[8 * i], 8);
  }

  const DeviceBytes positions(bytes_of(order));
  const DeviceBytes from(items);
  const DeviceBytes spread{Bytes(expected.size())};
  Bytes blank(items.size());
  for (const int skipped : {0, 128}) std::memcpy(&blank[std::size_t{8} * skipped], &items[std::size_t{8} * skipped], 8);
  const DeviceBytes back(blank);
  const auto copy = [&](const DeviceBytes& source, const DeviceBytes& target, segsort_axis axis, std::uint32_t kind) {
    const Trace trace;
    const segsort_copy_args args{.from = source.data(),
                                 .to = target.data(),
                                 .axes = &axis,
                                 .num_axes = 1,
                                 .element_size = 8,
                                 .to_kind = kind,
                                 .position_size = 4,
                                 .positions = positions.data(),
                                 .num_positions = kCount,
                                 .stride_of_position = kStride};
    check(segsort_copy(handle_for(kKeysOnly), &args, 1, nullptr));
    EXPECT_TRUE(trace.took({Path::kCopySwept}));
  };
  copy(from, spread, {kCount, 1, 0, 1}, SEGSORT_TO_POSITIONS);
  EXPECT_TRUE(spread.download() == expected);
  copy(spread, back, {kCount, 0, 1, 1}, SEGSORT_TO_ELEMENTS);
  EXPECT_TRUE(back.download() == items);
}

TEST_F(Copies, AreAllRefusedIfOneIsWrong) {
  const DeviceBytes from(bytes_of<int>({1, 2}));
  const DeviceBytes to(bytes_of<int>({7, 7}));
  const auto attempt = [&](segsort_axis axis, std::uint32_t element_size, std::size_t skipped = 0) {
    const segsort_axis right{2, 1, 1};
    const std::array<segsort_copy_args, 2> copies{
        {{from.data(), 0, to.data(), &right, 1, 4}, {from.data() + skipped, 0, to.data(), &axis, 1, element_size}}};
    return segsort_copy(handle_for(kKeysOnly), copies.data(), copies.size(), nullptr);
  };
  EXPECT_TRUE(fails_with(attempt({2, 1, 1}, 3), SEGSORT_ERROR_INVALID_ARGUMENT, "copies[1].element_size is 3"));
  EXPECT_TRUE(fails_with(attempt({-1, 1, 1}, 4), SEGSORT_ERROR_INVALID_ARGUMENT, "an extent of -1"));
  EXPECT_TRUE(fails_with(attempt({2, 1, 0}, 4), SEGSORT_ERROR_INVALID_ARGUMENT, "a to_stride of 0"));
  EXPECT_TRUE(fails_with(attempt({1, 1, 1}, 4, 2), SEGSORT_ERROR_INVALID_ARGUMENT, "from is not aligned"));
  EXPECT_TRUE(fails_with(attempt({INT64_MAX, 1, 1}, 4), SEGSORT_ERROR_UNSUPPORTED, "the limit is"));
  EXPECT_EQ(to.download(), bytes_of<int>({7, 7}));
}

}  // namespace
}  // namespace test
