/* Picks the likeliest tokens from each row of logits, inside a CUDA graph, as a decoder does at every step. Each row
 * has its own k, which the graph reads on the device, so one capture serves all steps. The rows are padded, as a
 * matrix product leaves them, and are read in place. Places past a row's k get -inf, which a softmax ignores. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/device.h"
#include "common/support.h"

enum { kRows = 4, kVocabulary = 50257, kPadded = 50304, kMostK = 50, kSteps = 3 };

static void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) die("%s", cudaGetErrorString(error));
}

/* Stands in for a model: the logits fall off from one favourite token. */
static int favourite(int step, int row) { return (7919 * step + 30011 * row) % kVocabulary; }

static void make_logits(float* logits, int step) {
  for (int row = 0; row < kRows; ++row) {
    for (int rank = 0; rank < kVocabulary; ++rank)
      logits[row * kPadded + (favourite(step, row) + rank) % kVocabulary] = 12 - 0.001F * (float)rank;
    for (int token = kVocabulary; token < kPadded; ++token) logits[row * kPadded + token] = 99;
  }
}

static cudaGraphExec_t capture(const segsort_handle* top_k, const segsort_dispatch_args* args, cudaStream_t stream) {
  cudaGraph_t graph = NULL;
  cudaGraphExec_t executable = NULL;
  check(segsort_load(top_k, stream));
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(segsort_dispatch(top_k, args, stream));
  check_cuda(cudaStreamEndCapture(stream, &graph));
  check_cuda(cudaGraphInstantiate(&executable, graph, 0));
  check_cuda(cudaGraphDestroy(graph));
  return executable;
}

int main(void) {
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.algorithm = SEGSORT_TOP_K;
  desc.order = SEGSORT_DESCENDING;
  desc.keys.type.kind = SEGSORT_F32;
  desc.values.type.kind = SEGSORT_I32;
  desc.index = SEGSORT_INDEX_IN_SEGMENT;
  desc.k_per_segment.type.kind = SEGSORT_I32;
  segsort_handle* top_k = NULL;
  check(segsort_build(&desc, &top_k));

  const size_t logits_size = sizeof(float) * kRows * kPadded;
  const float unused = -INFINITY;
  float* logits = zeroed(1, logits_size);
  int32_t ks[kRows];
  float best[kRows][kMostK];
  int32_t tokens[kRows][kMostK];
  void* device_logits = device_new(NULL, logits_size);
  void* device_ks = device_new(NULL, sizeof ks);

  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = (int64_t)kRows * kVocabulary;
  args.num_segments = kRows;
  args.segment_length = kVocabulary;
  args.keys_stride = kPadded;
  args.k = kMostK;
  args.fill = &unused;
  args.k_per_segment = device_ks;
  args.keys_in = device_logits;
  args.keys_out = device_new(NULL, sizeof best);
  args.values_out = device_new(NULL, sizeof tokens);
  check(segsort_scratch_size(top_k, &args, &args.scratch_size));
  args.scratch = device_new(NULL, args.scratch_size);

  cudaStream_t stream = NULL;
  check_cuda(cudaStreamCreate(&stream));
  cudaGraphExec_t graph = capture(top_k, &args, stream);

  for (int step = 0; step < kSteps; ++step) {
    make_logits(logits, step);
    for (int row = 0; row < kRows; ++row) ks[row] = kMostK >> (row + step) % 4;
    device_upload(device_logits, logits, logits_size);
    device_upload(device_ks, ks, sizeof ks);
    check_cuda(cudaGraphLaunch(graph, stream));
    check_cuda(cudaStreamSynchronize(stream));
    device_download(best, args.keys_out, sizeof best);
    device_download(tokens, args.values_out, sizeof tokens);

    printf("step %d: the best %d of row 0 start with token %d, at %.3f\n", step, ks[0], tokens[0][0], best[0][0]);
    for (int row = 0; row < kRows; ++row) {
      for (int rank = 0; rank < ks[row]; ++rank) {
        if (tokens[row][rank] != (favourite(step, row) + rank) % kVocabulary) die("a token is wrong");
      }
      for (int rank = ks[row]; rank < kMostK; ++rank) {
        if (tokens[row][rank] != -1 || best[row][rank] != unused) die("an unused place is not filled");
      }
    }
  }

  check_cuda(cudaGraphExecDestroy(graph));
  check_cuda(cudaStreamDestroy(stream));
  void* arrays[] = {device_logits, device_ks, args.keys_out, args.values_out, args.scratch};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i) device_free(arrays[i]);
  free(logits);
  segsort_cleanup(top_k);
  return 0;
}
