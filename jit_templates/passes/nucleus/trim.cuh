// A crew writes a row of top-p: the logits or the probabilities that are kept, and -inf or 0 for the rest. A group with
// nothing to keep is not read.
#pragma once

#include "passes/nucleus/logits.cuh"
#include "passes/quantiles/arithmetic.h"
#include "sampling/rule.h"

namespace segsort::nucleus {

template <class Job>
class Trimmer {
 public:
  static SEGSORT_DEVICE void run(const Job& job, const Segment& segment, const typename Logits<Job>::Maxima& maxima,
                                 const Trim trim) {
    const Logits<Job> logits(job, segment);
    Bits* const row = simt::global(static_cast<Bits*>(job.args().keys[kOutput]) + segment.begin);
    write(logits, maxima, trim, row);
    if (logits.has_loose()) {
      const u32 position = logits.loose_position();
      const Bits given = Bits(cell_of(job.input_of(segment).keys()[segment.begin + position]));
      row[position] = output_for(trim, logits.loose(), given, position);
    }
  }

 private:
  using Encoding = typename Job::Order::Encoding;
  using Bits = typename Logits<Job>::Bits;
  using Packet = typename Logits<Job>::Packet;
  static constexpr int kItems = Logits<Job>::kItems;
  static constexpr auto kDropped = Bits(Job::kWritesProbabilities ? 0 : Encoding::kSignBit | Encoding::kInfinity);

  static SEGSORT_DEVICE Bits output_for(const Trim& trim, float logit, Bits given, u32 position) {
    if (!trim.keeps(logit, position)) return kDropped;
    if constexpr (!Job::kWritesProbabilities) {
      return given;
    } else if constexpr (sizeof(Bits) == 4) {
      return simt::bit_cast<u32>(trim.probability(logit));
    } else {
      return quantiles::rounded(trim.probability(logit), HalfFloat<Encoding::kMantissaBits>{}).bits;
    }
  }

  static SEGSORT_DEVICE void write(const Logits<Job>& logits, const auto& maxima, const Trim& trim, Bits* row) {
    constexpr int kRows = Job::kPolicy.sampling.packets_in_flight;
    const int end = logits.own_packets();
    const bool is_aligned = reinterpret_cast<u64>(row + logits.position_of(0)) % 16 == 0;
#pragma unroll 1
    for (int first = simt::warp_index() * kRows * kWarpSize + lane_index(); first < end;
         first += kRows * Job::kPolicy.sampling.threads) {
      const int packet = logits.packet_of(first);  // its rows lie in one stretch
      bool keeps_any[kRows];
      Packet packets[kRows]{};
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        const int own = first + i * kWarpSize;
        keeps_any[i] = own < end && trim.keeps(logits.of(maxima[own >> logits.group_bits]), 0);
      }
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        if (keeps_any[i]) packets[i] = logits.keys.load(packet + i * kWarpSize);
      }
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        if (first + i * kWarpSize >= end) break;
        const u32 position = logits.position_of(packet + i * kWarpSize);
        store(outputs_for(trim, packets[i], keeps_any[i], position), row + position, is_aligned);
      }
    }
  }

  static SEGSORT_DEVICE Row<Bits, kItems> outputs_for(const Trim& trim, const Packet& packet, bool keeps_any,
                                                      u32 position) {
    Row<Bits, kItems> outputs;
#pragma unroll
    for (Bits& output : outputs.at) output = kDropped;
    if (!keeps_any) return outputs;
    const auto given = simt::bit_cast<Row<Bits, kItems>>(packet.bits);
#pragma unroll
    for (int i = 0; i < kItems; ++i) outputs[i] = output_for(trim, Logits<Job>::in(packet, i), given[i], position + i);
    return outputs;
  }

  static SEGSORT_DEVICE void store(const Row<Bits, kItems>& outputs, Bits* target, bool is_aligned) {
    if (is_aligned) return simt::bit_cast<Row<u32, 4>>(outputs).store(reinterpret_cast<u32*>(target));
#pragma unroll
    for (int i = 0; i < kItems; ++i) target[i] = outputs[i];
  }
};

}  // namespace segsort::nucleus
