// Whole processes: sharing a cache, exiting, and running where the compiler cannot.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <thread>

#include "support/dispatch.h"
#include "support/environment.h"
#include "support/operator_configs.h"

namespace test {
namespace {

// The child exits with status 0 if the body returns true.
pid_t spawn(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() ? 0 : 1);
  return child;
}

int status_of(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

bool builds_and_sorts(const segsort_build_desc& desc) {
  const Handle handle = build(desc);
  const Input input = make_input(kKeysOnly, {9, 900, 9000}, Keys::kSmooth, getpid());
  const Dispatch dispatch(kKeysOnly, input, handle.get());
  return dispatch.run() == SEGSORT_OK && matches_reference(kKeysOnly, input, dispatch.output());
}

// A limit on the size of files kills a process exactly when it has written that much of its entry. The compiler's own
// files are smaller.
TEST(Processes, ShareAColdCacheWhileSomeDieInMidWrite) {
  const std::string blob = blob_of(handle_for(kKeysOnly));
  const ScopedFolder cache;
  segsort_build_desc desc = kKeysOnly.desc();
  desc.cache_dir = cache.path();
  const auto builds = [&] { return blob_of(build(desc).get()) == blob; };
  const auto victim = [&] {
    const rlimit size{blob.size() - 100, blob.size() - 100};
    const rlimit no_core{0, 0};
    return setrlimit(RLIMIT_FSIZE, &size) == 0 && setrlimit(RLIMIT_CORE, &no_core) == 0 && builds();
  };
  for (int i = 0; i < 3; ++i) {
    const int status = status_of(spawn(victim));
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) << status;
  }

  std::vector<pid_t> children(5);
  for (pid_t& child : children) child = spawn(builds);
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  const std::vector<std::filesystem::path> files = cache.files();
  EXPECT_EQ(files.size(), 1 + 3);
  for (const std::filesystem::path& file : files)
    EXPECT_EQ(file.extension() == ".segsort", contents_of(file) == blob) << file;
}

TEST(Kernels, AreCompiledAtTheirFirstLaunchAndCached) {
  const ScopedFolder cache;
  segsort_build_desc desc = kKeysOnly.desc();
  desc.cache_dir = cache.path();
  const Input input = make_input(kKeysOnly, {9, 3}, Keys::kSmooth);
  const auto sorts = [&] {
    const Handle handle = build(desc);
    const Dispatch dispatch(kKeysOnly, input, handle.get());
    return dispatch.run() == SEGSORT_OK && matches_reference(kKeysOnly, input, dispatch.output());
  };
  ASSERT_TRUE(sorts());
  EXPECT_EQ(cache.files().size(), 2) << "the handle and its planner";
  for (const std::filesystem::path& file : cache.files()) std::filesystem::resize_file(file, 1000);
  EXPECT_TRUE(sorts());
}

TEST(Processes, MayCallTheLibraryWhileExiting) {
  ASSERT_TRUE(builds_and_sorts(kKeysOnly.desc()));
  const pid_t child = spawn([]() -> bool {
    segsort_load(nullptr, nullptr);
    std::atexit([] {
      _exit(builds_and_sorts(kKeysOnly.desc()) &&
                    fails_with(segsort_build(nullptr, nullptr), SEGSORT_ERROR_INVALID_ARGUMENT, "handle")
                ? 0
                : 1);
    });
    std::exit(2);
  });
  EXPECT_EQ(status_of(child), 0);
}

TEST(Processes, MayIgnoreTheirChildren) {
  EXPECT_EQ(
      status_of(spawn([] { return std::signal(SIGCHLD, SIG_IGN) != SIG_ERR && builds_and_sorts(kKeysOnly.desc()); })),
      0);
}

TEST(Processes, LeaveNoFolderThoughTheyFreeNoHandle) {
  const ScopedFolder temporary;
  const ScopedVariable folder("TMPDIR", temporary.path());
  EXPECT_EQ(status_of(spawn([] {
              return Dispatch(kKeysOnly, make_input(kKeysOnly, {9}, Keys::kSmooth), build(kKeysOnly.desc()).release())
                         .run() == SEGSORT_OK;
            })),
            0);
  EXPECT_TRUE(temporary.files().empty());
}

// The compiler is held up for the parent's thread until the child has ended.
TEST(Processes, MayForkWhileAThreadBuildsTheSame) {
  const ScopedFolder folder;
  std::ofstream(folder / "compiler") << R"(#!/bin/sh
    cd "${0%/*}"
    case "$PPID $*" in "$(cat parent) "*-shared*) touch held; until [ -e released ]; do sleep 0.01; done;; esac
    exec c++ "$@" -O0)";
  std::ofstream(folder / "parent") << getpid();
  std::filesystem::permissions(folder / "compiler", std::filesystem::perms::owner_all);
  const ScopedVariable compiler("SEGSORT_SIM_CXX", (folder / "compiler").c_str());
  segsort_build_desc desc = kLessPairs.desc();  // with operators, the build itself compiles
  desc.cache_dir = folder.path();

  const std::jthread builder([&] { build(desc); });
  while (!std::filesystem::exists(folder / "held")) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(status_of(spawn([&] { return alarm(100) == 0 && build(desc) != nullptr; })), 0);
  std::ofstream(folder / "released").put('\n');
}

TEST(Dumps, HoldTheSourcesAndBinariesOfABuild) {
  const ScopedFolder dumps;
  const ScopedVariable variable("SEGSORT_DUMP_DIR", dumps.path());
  ASSERT_TRUE(builds_and_sorts(kKeysOnly.desc()));
  const std::filesystem::path dump = dumps.files().at(0);
  EXPECT_NE(contents_of(dump / "description.json").find(R"("type": "u32")"), std::string::npos);
  EXPECT_NE(contents_of(dump / "plan.sm_90.cu").find("SEGSORT_KERNEL(plan)"), std::string::npos);
  EXPECT_NE(contents_of(dump / "plan.sm_90.so").find(dump / "passes/plan"), std::string::npos);
}

TEST(SimulatorFaults, EachGivesAnErrorAndLeavesNoFile) {
  const segsort_build_desc desc = kKeysOnly.desc();
  const Handle unloaded = build(desc);
  const ScopedFolder temporary;
  const ScopedVariable folder("TMPDIR", temporary.path());
  segsort_handle* handle = nullptr;
  for (const char* compiler : {"no-such-compiler", "false"}) {
    const ScopedVariable broken("SEGSORT_SIM_CXX", compiler);
    EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_COMPILE, compiler));
  }
  {
    const ScopedVariable missing("TMPDIR", (temporary / "missing").c_str());
    EXPECT_NE(Dispatch(kKeysOnly, make_input(kKeysOnly, {9}, Keys::kSmooth), unloaded.get()).run(), SEGSORT_OK);
  }
  EXPECT_TRUE(temporary.files().empty());
}

}  // namespace
}  // namespace test
