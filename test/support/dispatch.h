// Runs the library on an Input, on whichever back end the test program links.
#pragma once

#include <gtest/gtest.h>

#include <array>

#include "support/input.h"
#include "support/status.h"

namespace test {

// Exactly as large as its bytes, so that a memory checker sees any access past them.
class DeviceBytes {
 public:
  explicit DeviceBytes(const Bytes& bytes);
  explicit DeviceBytes(std::size_t uninitialized_size);

  [[nodiscard]] std::uint8_t* data() const { return size_ > 0 ? memory_.get() : nullptr; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Bytes download(std::size_t from = 0) const;
  void upload(const Bytes& bytes, std::size_t at = 0) const;

 private:
  std::unique_ptr<std::uint8_t, void (*)(void*)> memory_;
  std::size_t size_;
};

// An Input on the device, with outputs, scratch and the arguments that sort it.
class Dispatch {
 public:
  Dispatch(const Config& config, const Input& input, const segsort_handle* handle = nullptr);

  segsort_dispatch_args args;

  segsort_status run(void* stream = nullptr) const { return segsort_dispatch(handle_, &args, stream); }

  // Another input of the same counts, in the same buffers.
  void replace(const Input& input) const;

  // Waits for the device, and checks the bytes around the scratch.
  [[nodiscard]] Output output() const;

 private:
  Dispatch(const Config& config, const Input& input, const segsort_handle* handle, const Output& unwritten);

  struct Column {
    DeviceBytes keys;
    DeviceBytes mask;
    DeviceBytes keys_out;
    DeviceBytes mask_out;
    Bytes fill;
  };

  Config config_;
  const segsort_handle* handle_;
  Bytes fill_;
  Bytes value_fill_;
  DeviceBytes keys_;
  DeviceBytes values_;
  DeviceBytes keys_out_;
  DeviceBytes values_out_;
  DeviceBytes offsets_;
  DeviceBytes k_per_segment_;
  std::vector<DeviceBytes> mask_bits_;
  std::vector<segsort_mask> masks_;
  DeviceBytes mask_out_;
  DeviceBytes null_counts_;
  DeviceBytes faults_;
  DeviceBytes results_;
  DeviceBytes offsets_out_;
  Lengths ranks_;
  std::vector<double> fractions_;
  std::vector<Column> columns_;
  std::vector<segsort_column_args> column_args_;
  std::unique_ptr<DeviceBytes> scratch_;
  std::size_t scratch_end_ = 0;
  std::array<const std::uint8_t*, 5> reader_states_{};
  const DeviceBytes& result_keys_;
  const DeviceBytes& result_values_;
};

// The same segments, with a gap after them.
Input among_more_items(const Config& config, Input input, std::int64_t items);

Output sort(const Config& config, const Input& input);

// Bit for bit, and with what must stay unwritten.
testing::AssertionResult matches_reference(const Config& config, const Input& input, const Output& output);
// With each of handles_for(config). A small input that has a path of its own is also sorted as it would be in a large
// one.
testing::AssertionResult sorts_right(const Config& config, const Input& input);

// On so many inputs from draw_input(), with keys of each kind in turn.
testing::AssertionResult sorts_drawn_inputs(const Config& config, int count);

// For tests that dispatch: they are skipped where there is no GPU.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override;
};

class ConfigTest : public DeviceTest, public testing::WithParamInterface<Config> {};

}  // namespace test
