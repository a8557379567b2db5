// Runs a lambda as a kernel on the simulator, so that a primitive is tested with no program around it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "backend/sim/grid.h"
#include "block/team.cuh"

namespace segsort {

// Every thread calls body(storage), with its block's shared memory.
template <class Storage = NoStorage, class Body>
void launch(u32 blocks, int threads, Body body, u32 seed = 0) {
  const auto run = [](sim::Thread& thread, const void* argument) {
    simt::running = &thread;
    (*static_cast<const Body*>(argument))(*static_cast<Storage*>(thread.shared_memory));
  };
  sim::run_grid({.kernel = {run, sizeof(Storage)}, .argument = &body, .blocks = blocks, .threads = threads}, seed);
}

// Every lane of one warp calls body(lane).
template <class Body>
void launch_warp(Body body) {
  launch(1, kWarpSize, [&](NoStorage& /*storage*/) { body(lane_index()); });
}

template <class T = u32>
std::vector<T> random_numbers(int count, u64 below, u32 seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<T> numbers(count);
  for (T& number : numbers) number = T(random() % below);
  return numbers;
}

template <class T>
std::vector<T> sorted(std::vector<T> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

// The indices of the keys, in the order of a stable sort.
template <class T>
std::vector<u32> stable_order(const std::vector<T>& keys) {
  std::vector<u32> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return keys[a] < keys[b]; });
  return order;
}

}  // namespace segsort
