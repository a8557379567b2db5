#include "backend/sim/block.h"

#include <algorithm>
#include <cstring>

#include "backend/sim/fiber.h"
#include "spec/error.h"

namespace segsort::sim {
namespace {

constexpr int kPoison = 0xa5;

}  // namespace

class Block::FiberThread final : public Thread {
 public:
  FiberThread(Block& block, const Grid& grid, int thread_index)
      : block_(block), fiber_([this, &grid] { grid.kernel.run(*this, grid.argument); }) {
    index = thread_index;
    block_index = block.index_;
    block_count = grid.blocks;
    cluster_size = grid.cluster_size;
    shared_memory = block.shared_memory_.data();
  }

  // Returns whether the thread has ended.
  bool run() {
    fiber_.resume();
    return fiber_.finished();
  }

  const u32* meet_warp(WarpOperation operation, u32 value) override {
    Warp& warp = block_.warps_[index / kWarpSize];
    auto& values = warp.values[warp.turn];
    values[index % kWarpSize] = value;
    if (block_.arrive(warp.meeting, *this, static_cast<int>(operation), kWarpSize)) warp.turn ^= 1;
    fiber_.suspend();
    return values.data();
  }

  int meet_barrier(int id, int threads, bool predicate) override {
    Barrier& barrier = block_.barriers_.at(id);
    int& votes = barrier.votes[barrier.turn];
    votes = (barrier.meeting.arrived.empty() ? 0 : votes) + (predicate ? 1 : 0);
    if (block_.arrive(barrier.meeting, *this, threads, threads)) barrier.turn ^= 1;
    fiber_.suspend();
    return votes;
  }

  // One thread waits for its block.
  void meet_cluster() override {
    const auto threads = static_cast<int>(block_.threads_.size());
    meet_barrier(0, threads, false);
    if (index == 0) {
      Cluster& cluster = *block_.cluster_;
      for (const auto all = round_up<std::size_t>(++cluster.arrivals, cluster_size); cluster.arrivals < all; pause()) {
        if (std::ranges::count(cluster.shared_memories, nullptr) > 0)
          block_.fault_ = "not all blocks reached a cluster's barrier";
      }
    }
    meet_barrier(0, threads, false);
  }

  void* shared_memory_of(int rank) override {
    void* const memory = block_.cluster_->shared_memories.at(rank);
    if (memory == nullptr) block_.fault_ = "a thread used the shared memory of a block that had ended";
    return memory == nullptr ? shared_memory : memory;
  }

  void pause() override {
    block_.paused_ = true;
    block_.ready_.insert(block_.ready_.begin(), this);
    fiber_.suspend();
  }

  // The copy happens as late as it may, and spoils its target as early.
  void copy_async(void* target, const void* source, int size) override {
    std::memset(target, kPoison, size);
    copies_.push_back({target, source, size});
  }

  void wait_for_copies() override {
    for (const Copy& copy : copies_) std::memcpy(copy.target, copy.source, copy.size);
    copies_.clear();
  }

  void trace(Path path) override { block_.paths_.insert(path); }

  void fail(const char* complaint, i64 at) override {
    block_.assertion_ = fmt::format("{}, at index {}", complaint, at);
  }

 private:
  struct Copy {
    void* target;
    const void* source;
    int size;
  };

  Block& block_;
  std::vector<Copy> copies_;
  Fiber fiber_;
};

Block::Block(const Grid& grid, std::uint32_t index, std::shared_ptr<Cluster> cluster, Random& random, Paths& paths)
    : index_(index),
      cluster_(std::move(cluster)),
      random_(random),
      paths_(paths),
      shared_memory_(poisoned(grid.kernel.shared_bytes)),
      warps_(grid.threads / kWarpSize),
      unfinished_(grid.threads) {
  cluster_->shared_memories.push_back(shared_memory_.data());
  for (int thread = 0; thread < grid.threads; ++thread) {
    ready_.push_back(threads_.emplace_back(std::make_unique<FiberThread>(*this, grid, thread)).get());
  }
  std::shuffle(ready_.begin(), ready_.end(), random_);
}

Block::~Block() { cluster_->shared_memories[index_ % cluster_->shared_memories.size()] = nullptr; }

Block::SharedMemory Block::poisoned(int bytes) {
  Line line{};
  line.bytes.fill(kPoison);
  SharedMemory memory(ceil_div<std::size_t>(bytes, sizeof(Line)), line);
  return memory;
}

bool Block::arrive(Meeting& meeting, FiberThread& thread, int purpose, int expected) {
  if (!meeting.arrived.empty() && meeting.purpose != purpose)
    fault_ = "threads met at different barriers or warp-wide operations";
  meeting.purpose = purpose;
  meeting.arrived.push_back(&thread);
  if (std::ssize(meeting.arrived) < expected) return false;

  // A lane's order in its warp, times a random odd stride, is a cheap shuffle.
  const auto stride = random_() | 1;
  const auto offset = random_();
  if (expected == kWarpSize) {
    for (int i = 0; i < kWarpSize; ++i) ready_.push_back(meeting.arrived[(offset + i * stride) % kWarpSize]);
  } else {
    std::shuffle(meeting.arrived.begin(), meeting.arrived.end(), random_);
    ready_.insert(ready_.end(), meeting.arrived.begin(), meeting.arrived.end());
  }
  meeting.arrived.clear();
  return true;
}

// The thread that became ready last runs first, so one warp or team gets as far ahead of the others as it can.
bool Block::run_a_while() {
  paused_ = false;
  for (auto steps = random_() % 20000; steps > 0 && !ready_.empty() && !paused_ && fault_.empty(); --steps) {
    FiberThread* thread = ready_.back();
    ready_.pop_back();
    if (thread->run()) --unfinished_;
  }
  if (!assertion_.empty()) fail(SEGSORT_ERROR_BAD_SEGMENTS, "{}", assertion_);
  if (ready_.empty() && unfinished_ > 0) fault_ = "not all threads reached a barrier or warp-wide operation";
  if (!fault_.empty()) fail(SEGSORT_ERROR_INTERNAL, "in block {} of a simulated kernel, {}", index_, fault_);
  return unfinished_ > 0;
}

}  // namespace segsort::sim
