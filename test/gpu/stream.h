// A stream and a graph of the CUDA runtime.
#pragma once

#include "cuda_support.h"

namespace test {

class Stream {
 public:
  Stream() { bench::check_cuda(cudaStreamCreate(&stream_)); }
  ~Stream() { cudaStreamDestroy(stream_); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

class Graph {
 public:
  // Captures in the strictest mode, in which any wait or allocation is an error.
  Graph(const Stream& stream, const std::function<void()>& enqueue) : stream_(stream) {
    cudaGraph_t graph = nullptr;
    bench::check_cuda(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    enqueue();
    bench::check_cuda(cudaStreamEndCapture(stream.get(), &graph));
    bench::check_cuda(cudaGraphInstantiate(&graph_, graph));
    bench::check_cuda(cudaGraphDestroy(graph));
  }
  ~Graph() { cudaGraphExecDestroy(graph_); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  void launch() const { bench::check_cuda(cudaGraphLaunch(graph_, stream_.get())); }

 private:
  const Stream& stream_;
  cudaGraphExec_t graph_ = nullptr;
};

}  // namespace test
