#pragma once

#include "sparse/bands.h"
#include "sparse/scatter_kernels.h"

namespace tensorbits {

/// Sorts entries that come in any order by band. It needs memory for the entries, not for the dense tensor.
class Buckets {
 public:
  /// Short, since touching new pages for the records takes much of the time.
  using BandOffset = uint16_t;
  static constexpr int kMaxBandShift = 8 * sizeof(BandOffset);

  /// A band has 2^`bandShift` runs, and `storedRuns` runs will be placed in all.
  Status open(const kernels::BlockPattern& pattern, int bandShift, int64_t totalRuns, int64_t storedRuns);
  void place(std::span<const int64_t> positions, const uint8_t* values);
  /// Copies each run to its band.
  void drainInto(Bands& bands) const;

 private:
  /// A list of chunks, newest first. A chunk has records, each a position and a run, and then a link to the next.
  /// It fills from its end.
  struct Bucket {
    uint8_t* chunk;
    uint8_t* newest;
  };

  void addChunk(Bucket& bucket);
  void drain(Bucket bucket, uint8_t* band) const;

  kernels::BlockPattern pattern_{};
  int bandShift_ = 0;
  int64_t bucketCount_ = 0;
  size_t recordsBytes_ = 0;
  uint8_t* nextChunk_ = nullptr;
  Buffer buckets_;
  Buffer chunks_;
};

}  // namespace tensorbits
