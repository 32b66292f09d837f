#pragma once

#include "elements/element_writer.h"
#include "sparse/scatter_kernels.h"

// Two ways to turn sparse entries into a dense result that is written in order. Both count positions in runs: the
// stretches of elements that are contiguous both among the values and in the result.
namespace tensorbits {

/// The result, as consecutive bands that start out as the fill value.
class Bands {
 public:
  Bands(ElementWriter& writer, uint64_t fill, int64_t totalRuns, size_t runElements, int64_t bandRuns)
      : writer_(writer), fill_(fill), totalRuns_(totalRuns), runElements_(runElements), bandRuns_(bandRuns) {}

  int64_t begin() const { return begin_; }
  int64_t end() const { return begin_ + bandRuns_; }
  /// Writes all before the band that holds `position`, and returns the bytes of that band.
  uint8_t* open(int64_t position);
  /// Writes all that is left.
  void finish() { moveTo(totalRuns_); }

 private:
  size_t elements() const { return static_cast<size_t>(std::min(bandRuns_, totalRuns_ - begin_)) * runElements_; }
  void moveTo(int64_t position);

  ElementWriter& writer_;
  uint64_t fill_;
  int64_t totalRuns_;
  size_t runElements_;
  int64_t bandRuns_;
  int64_t begin_ = 0;
  uint8_t* bytes_ = nullptr;
};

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
