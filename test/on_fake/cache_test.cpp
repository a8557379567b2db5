// The disk cache, and builds that run at the same time. The fake counts the compiles.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <latch>
#include <thread>

#include "blob/blob.h"
#include "fake_cuda.h"
#include "support/environment.h"
#include "support/operator_configs.h"
#include "support/status.h"

namespace test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fake_cuda::State& fake = fake_cuda::state();

bool compiles_desc(const segsort_build_desc& desc) {
  const int before = fake.compiles;
  build(desc);
  return fake.compiles > before;
}

bool compiles(const Config& config) { return compiles_desc(config.desc()); }

bool compiles_source(std::string_view text) {
  const segsort_code code = source(text);
  segsort_build_desc desc = kLessPairs.desc();
  desc.code = &code;
  return compiles_desc(desc);
}

class Cache : public testing::Test {
 protected:
  void TearDown() override { fake.during_compile = nullptr; }

  const ScopedFolder folder_;
  const ScopedVariable variable_{"SEGSORT_CACHE_DIR", folder_.path()};
};

TEST_F(Cache, EachDifferentBuildMissesOnce) {
  std::vector<Config> configs{kKeysOnly, kPairs, kWideArgsort, {.arch = 80}, {.order = SEGSORT_DESCENDING}};
  configs.insert(configs.end(), kOperatorConfigs.begin(), kOperatorConfigs.end());
  for (const bool first_time : {true, false}) {
    for (const Config& config : configs) EXPECT_EQ(compiles(config), first_time) << config;
    EXPECT_EQ(compiles_source("a < b"), first_time);
    EXPECT_EQ(compiles_source("#include <stdint.h>\na > b // important, if not included"), first_time);
  }
  EXPECT_FALSE(compiles({.arch = 90})) << "it is the device's";
}

TEST_F(Cache, BuildsThatDifferOnlyInWhatKernelsReadShareAnEntry) {
  const auto pairs = [](std::uint32_t key, std::uint32_t order, std::uint32_t nulls) {
    return Config{.key = {key}, .value = {SEGSORT_U32}, .order = order, .null_order = nulls};
  };
  for (const std::uint32_t key : {SEGSORT_I64, SEGSORT_F32, SEGSORT_TIME}) {
    EXPECT_TRUE(compiles(pairs(key, SEGSORT_ASCENDING, SEGSORT_NULLS_LAST)));
    const Config other =
        pairs(key == SEGSORT_I64 ? std::uint32_t{SEGSORT_U64} : key, SEGSORT_DESCENDING, SEGSORT_NULLS_FIRST);
    EXPECT_FALSE(compiles(other));
    EXPECT_EQ(segsort::read_blob(blob_of(build(other.desc()).get())).recipe.spec.null_order, SEGSORT_NULLS_FIRST);
  }

  std::array<segsort_column, 2> columns{{{{SEGSORT_I32}}, {{SEGSORT_F64}, 0, 0, SEGSORT_NULLS_LAST}}};
  const segsort_build_desc desc{.struct_size = sizeof(desc), .columns = columns.data(), .num_columns = 2};
  EXPECT_TRUE(compiles_desc(desc));
  columns = {{{{SEGSORT_U32}, SEGSORT_DESCENDING}, {{SEGSORT_F64}, 0, SEGSORT_NAN_FIRST, SEGSORT_NULLS_FIRST}}};
  EXPECT_FALSE(compiles_desc(desc));
}

TEST_F(Cache, ASmallKCompilesFewerKernelsOrTakesThoseForAnyK) {
  const auto compiles_for = [](std::uint32_t key, std::uint32_t flags) {
    const int before = fake.compiles;
    build({.struct_size = sizeof(segsort_build_desc), .algorithm = SEGSORT_TOP_K, .flags = flags, .keys = {{key}}});
    return fake.compiles - before;
  };
  EXPECT_EQ(compiles_for(SEGSORT_F32, 0) - 2, compiles_for(SEGSORT_F16, SEGSORT_BUILD_SMALL_K));
  EXPECT_EQ(compiles_for(SEGSORT_F32, SEGSORT_BUILD_SMALL_K), 0);
}

TEST_F(Cache, SourceThatIncludesFilesIsNotKeptNorABuildThatAsksNotToBe) {
  for (int time = 0; time < 2; ++time) {
    EXPECT_TRUE(compiles_source("#include \"mine.h\""));
    EXPECT_TRUE(compiles_source("# inc\\\nlude \"mine.h\""));
    EXPECT_TRUE(compiles_source("#/**/include <mine.h>"));
    EXPECT_TRUE(compiles({.flags = SEGSORT_BUILD_NO_CACHE}));
  }
  EXPECT_TRUE(folder_.files().empty());
}

TEST_F(Cache, ItsFolderIsTheFirstThatIsSetAndIsPrivate) {
  const auto expect_entry_in = [](const fs::path& folder, const char* cache_dir) {
    segsort_build_desc desc = kKeysOnly.desc();
    desc.cache_dir = cache_dir;
    EXPECT_TRUE(compiles_desc(desc)) << folder;
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::directory_iterator(folder)->status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
  };
  const ScopedVariable home("HOME", (folder_ / "home").c_str());
  const ScopedVariable xdg("XDG_CACHE_HOME", (folder_ / "xdg").c_str());
  const ScopedVariable own("SEGSORT_CACHE_DIR", (folder_ / "own").c_str());
  expect_entry_in(folder_ / "a b/$(c)", (folder_ / "a b/$(c)").c_str());
  expect_entry_in(folder_ / "own", nullptr);
  const ScopedVariable no_own("SEGSORT_CACHE_DIR", nullptr);
  expect_entry_in(folder_ / "xdg/segsort", nullptr);
  const ScopedVariable no_xdg("XDG_CACHE_HOME", "");
  expect_entry_in(folder_ / "home/.cache/segsort", nullptr);
  const ScopedVariable no_home("HOME", nullptr);
  EXPECT_TRUE(compiles(kKeysOnly));
}

TEST_F(Cache, ABadEntryIsAMissAndIsReplaced) {
  build(kKeysOnly.desc());
  const fs::path entry = folder_.files().at(0);
  const std::string good = contents_of(entry);
  const std::string misplaced = blob_of(build(kPairs.desc()).get());
  const auto expect_replaced = [&] {
    EXPECT_TRUE(compiles(kKeysOnly));
    EXPECT_FALSE(compiles(kKeysOnly));
    EXPECT_TRUE(contents_of(entry) == good);
  };
  for (const std::string& bad :
       {std::string(), good.substr(0, 100), std::string(good).replace(300, 1, "?"), misplaced}) {
    std::ofstream(entry, std::ios::binary) << bad;
    expect_replaced();
  }
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  expect_replaced();
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), S_IRWXU), 0);
  expect_replaced();
}

TEST_F(Cache, AFolderThatCannotBeWrittenFailsNoBuild) {
  std::ofstream(folder_ / "file") << "kept";
  for (const std::string& unusable : {folder_ / "file", folder_ / "file/below", std::string("/proc/self")}) {
    const ScopedVariable variable("SEGSORT_CACHE_DIR", unusable.c_str());
    EXPECT_TRUE(compiles(kKeysOnly));
  }
  EXPECT_EQ(contents_of(folder_ / "file"), "kept");
}

TEST_F(Cache, AFullFolderFailsNoBuildAndKeepsNoPartOfTheEntry) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const bool compiled = compiles(kKeysOnly);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(compiled);
  EXPECT_TRUE(folder_.files().empty());
}

TEST_F(Cache, TheLeastRecentlyUsedGoesFirstAndNoOtherFile) {
  const std::size_t entry_size = blob_of(build(Config{.arch = 89}.desc()).get()).size();
  std::ofstream(folder_ / "notes.segsort") << std::string(10 * entry_size, 'x');
  const ScopedVariable limit("SEGSORT_CACHE_MAX_BYTES", std::to_string(2 * entry_size).c_str());
  EXPECT_TRUE(compiles({.arch = 80}));
  EXPECT_FALSE(compiles({.arch = 89}));
  EXPECT_TRUE(compiles({.arch = 86}));
  EXPECT_EQ(folder_.files().size(), 3);
  EXPECT_FALSE(compiles({.arch = 89}));
  EXPECT_TRUE(compiles({.arch = 80}));
}

constexpr int kKernels = 8;

void build_at_once(const std::vector<Config>& configs) {
  std::latch start(std::ssize(configs));
  std::vector<std::jthread> threads;
  threads.reserve(configs.size());
  for (const Config& config : configs) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      build(config.desc());
    });
  }
}

TEST_F(Cache, ThreadsThatAskForOneBuildCompileItOnce) {
  fake.compiles = 0;
  fake.during_compile = [] { std::this_thread::sleep_for(100ms); };
  build_at_once(std::vector(8, kKeysOnly));
  EXPECT_EQ(fake.compiles, kKernels);
}

TEST_F(Cache, DifferentBuildsCompileInParallel) {
  static std::atomic<bool> met;
  met = true;
  fake.compiles = 0;
  fake.during_compile = [] {
    for (int waited = 0; fake.compiles < 2 * kKernels && met; ++waited) {
      std::this_thread::sleep_for(1ms);
      if (waited > 10000) met = false;
    }
  };
  build_at_once({kKeysOnly, kPairs});
  EXPECT_TRUE(met);
}

}  // namespace
}  // namespace test
