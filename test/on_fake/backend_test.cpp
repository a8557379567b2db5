// The CUDA back end on a fake driver and fake compilers.
#include <elf.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <thread>
#include <utility>

#include "fake_cuda.h"
#include "format_1_blob.h"
#include "os/os.h"
#include "support/environment.h"
#include "support/status.h"

namespace test {
namespace {

fake_cuda::State& fake = fake_cuda::state();

// Launches several kernels.
segsort_status dispatch(const segsort_handle* handle, void* stream = nullptr) {
  const auto far = [](std::uintptr_t region) { return reinterpret_cast<void*>(region << 32); };
  const segsort_dispatch_args args{.struct_size = sizeof(args),
                                   .num_items = 100000,
                                   .keys_in = far(1),
                                   .keys_out = far(2),
                                   .num_segments = 1,
                                   .begin_offsets = far(3),
                                   .end_offsets = far(4),
                                   .scratch = far(5),
                                   .scratch_size = 1 << 30};
  return segsort_dispatch(handle, &args, stream);
}

// Stops at the first failure. The thread has no context at first.
segsort_status live_a_life(const segsort_build_desc& desc) {
  segsort_status status = SEGSORT_OK;
  std::thread([&] {
    char stream = 0;
    segsort_handle* handle = nullptr;
    status = segsort_build(&desc, &handle);
    EXPECT_EQ(handle == nullptr, status != SEGSORT_OK);
    if (handle == nullptr) return;
    status = dispatch(handle);
    if (status == SEGSORT_OK) status = dispatch(handle, &stream);
    if (status != SEGSORT_OK) {
      EXPECT_NE(std::string(segsort_last_error()).find("CUDA_ERROR_FAKE"), std::string::npos) << segsort_last_error();
      EXPECT_EQ(dispatch(handle), SEGSORT_OK) << "the handle must outlive a failure";
    }
    segsort_cleanup(handle);
  }).join();
  return status;
}

// The compiles of a build, if each kernel has one instruction, which starts so.
int compiles_with_instruction(std::uint16_t start, const Config& config) {
  struct {
    Elf64_Ehdr file{.e_ident = ELFMAG, .e_shoff = sizeof(file), .e_shentsize = sizeof(section), .e_shnum = 1};
    Elf64_Shdr section{.sh_flags = SHF_EXECINSTR, .sh_offset = sizeof(file) + sizeof(section), .sh_size = sizeof(code)};
    std::array<std::uint16_t, 8> code;
  } const cubin{.code{start}};
  const std::string_view usual = std::exchange(fake.output, {reinterpret_cast<const char*>(&cubin), sizeof(cubin)});
  const int before = fake.compiles;
  build(config.desc());
  fake.output = usual;
  return fake.compiles - before;
}

TEST(Backend, AKernelWithAPredicatedReductionIsCompiledAgain) {
  const Config config{.flags = SEGSORT_BUILD_NO_CACHE};
  const int kernels = compiles_with_instruction(0x73c4, config);
  EXPECT_GT(kernels, 0);
  EXPECT_EQ(compiles_with_instruction(0x3389, config), kernels) << "a shuffle may have a predicate";
  EXPECT_EQ(compiles_with_instruction(0x33c4, config), 2 * kernels);
}

TEST(Backend, EachCallThatFailsGivesAnErrorAndLeaksNothing) {
  const Config config{.flags = SEGSORT_BUILD_NO_CACHE, .ordering = &kLessInt};
  segsort_build_desc desc = config.desc();
  desc.code = &kOperatorsSource;
  for (long call = 0;; ++call) {
    fake.calls_until_failure = call;
    const segsort_status status = live_a_life(desc);
    const bool failed = fake.calls_until_failure.exchange(-1) < 0;
    ASSERT_EQ(fake.live_objects, 0) << "after failing call " << call;
    ASSERT_EQ(status != SEGSORT_OK, failed) << "call " << call;
    ASSERT_NE(status, SEGSORT_ERROR_INTERNAL);
    if (!failed) {
      EXPECT_GT(call, 80);
      break;
    }
  }
}

// The hook stands for a lock of NVRTC's own, which a thread holds for much of a compile.
TEST(Backend, AChildThatIsForkedDuringACompileCanCompile) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "the sanitizer's own locks do not survive a fork";
#endif
  static std::mutex compilers_lock;
  fake.compiles = 0;
  fake.during_compile = [] {
    const std::lock_guard lock(compilers_lock);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  const Config config{.flags = SEGSORT_BUILD_NO_CACHE};
  std::thread builder([&] { build(config.desc()); });
  while (fake.compiles < 2) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) _exit(alarm(60) == 0 && build(config.desc()) ? 0 : 1);
  builder.join();
  fake.during_compile = nullptr;
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

class OnDevice : public testing::Test {
 protected:
  void TearDown() override { fake.device_arch = 90; }

  static Handle build_for(const std::vector<std::uint32_t>& archs) {
    segsort_build_desc desc = kKeysOnly.desc();
    desc.archs = archs.data();
    desc.num_archs = archs.size();
    return from_blob(blob_of(build(desc).get()));
  }
};

TEST_F(OnDevice, WithNoKernelsForItBothArchitecturesAreNamed) {
  fake.device_arch = 86;
  EXPECT_TRUE(fails_with(segsort_load(build_for({75, 89, 90}).get(), nullptr), SEGSORT_ERROR_INCOMPATIBLE,
                         "sm_75, sm_89, sm_90, and the device is sm_86"));
  EXPECT_EQ(segsort_load(build_for({80, 90}).get(), nullptr), SEGSORT_OK);
}

TEST_F(OnDevice, AnUnknownArchitectureGetsTheNearestTarget) {
  EXPECT_STREQ(segsort_describe(build_for({107, 103, 129}).get()), segsort_describe(build_for({103, 121}).get()));
}

TEST_F(OnDevice, ATegraRunsOnlyItsOwnKernels) {
  for (const auto& [compiled, device] : {std::pair{80U, 87}, {87U, 89}}) {
    fake.device_arch = device;
    ++fake.context_id;
    EXPECT_TRUE(fails_with(dispatch(build_for({compiled}).get()), SEGSORT_ERROR_INCOMPATIBLE, "add it to archs"));
  }
}

TEST_F(OnDevice, CompilersThatAreTooNewForTheDriverServeOnlyOtherMachines) {
  const std::filesystem::path folder =
      segsort::os::library_holding(reinterpret_cast<const void*>(&fake_cuda::state)).parent_path();
  const ScopedVariable only_the_fake("SEGSORT_CUDA_PATH", folder.c_str());
  fake.driver_version = 12040;
  const segsort_build_desc desc = kKeysOnly.desc();
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_COMPILE, "the driver, which is for CUDA 12.4"));
  EXPECT_NO_THROW(build_for({90}));
  fake.driver_version = 13000;
}

TEST_F(OnDevice, OurBlobsNeedNoCompilers) {
  const std::string blob = blob_of(build_for({90}).get());
  const ScopedFolder empty;
  const ScopedVariable nowhere("SEGSORT_CUDA_PATH", std::string(empty / "cuda").c_str());
  EXPECT_EQ(dispatch(from_blob(blob).get()), SEGSORT_OK);
  const segsort_build_desc desc = kKeysOnly.desc();
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_COMPILE, "found no NVRTC of CUDA 12.4 to 13"));
}

TEST_F(OnDevice, OnlyKernelsForSm90AndLaterAreDependents) {
  const Handle handle = build_for({80, 90});
  for (const int arch : {80, 90}) {
    fake.device_arch = arch;
    ++fake.context_id;
    fake.launches = fake.dependent_launches = 0;
    check(dispatch(handle.get()));
    EXPECT_GT(fake.launches, 1);
    EXPECT_EQ(fake.dependent_launches, arch == 90 ? fake.launches.load() : 0);
  }
}

// The fixture's kernels are another library's, so that opening it would compile.
TEST_F(OnDevice, ValidatingABlobNeitherCompilesNorLoads) {
  fake.compiles = 0;
  segsort_handle* described = nullptr;
  check(segsort_validate_blob(format_1_blob, sizeof(format_1_blob), &described));
  const Handle handle(described, segsort_cleanup);
  EXPECT_NE(std::string(segsort_describe(described)).find(R"("order": "descending")"), std::string::npos);
  EXPECT_TRUE(fails_with(segsort_load(described, nullptr), SEGSORT_ERROR_INVALID_ARGUMENT, "has no kernels"));
  EXPECT_TRUE(fails_with(dispatch(described), SEGSORT_ERROR_INVALID_ARGUMENT, "has no kernels"));
  EXPECT_THROW(blob_of(described), std::runtime_error);

  EXPECT_EQ(segsort_validate_blob(format_1_blob, sizeof(format_1_blob) - 1, nullptr), SEGSORT_ERROR_BAD_BLOB);
  fake.device_arch = 86;
  EXPECT_EQ(segsort_validate_blob(format_1_blob, sizeof(format_1_blob), &described), SEGSORT_ERROR_INCOMPATIBLE);
  EXPECT_EQ(described, nullptr);
  EXPECT_EQ(fake.compiles, 0);
  EXPECT_EQ(fake.live_objects, 0);
}

}  // namespace
}  // namespace test
