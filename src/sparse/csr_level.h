#pragma once

#include "sparse/level_rules.h"
#include "sparse/wide_indices.h"

namespace tensorbits {

/// What is known of the indices within the segments of a level.
enum class IndexOrder : uint8_t { kUnchecked, kAscending, kShuffled };

/// What the caller knows a level's arrays as.
struct CsrNames {
  const char* segments;
  const char* indices;
};

/// The arrays of one csr level, whose dtypes and lengths are sound.
class CsrLevel {
 public:
  CsrLevel() = default;
  /// Of arrays that are known to fit each other.
  CsrLevel(const Operand& segments, const Operand& indices, int64_t size)
      : segments_(segments), indices_(indices), size_(size) {}

  /// Opens a level of `size` under `parents` positions. Without `names`, messages start with `levels[number]`.
  Status open(const SparseLevel& source, size_t number, const CsrNames* names, int64_t size, int64_t parents);

  int64_t size() const { return size_; }
  int64_t parents() const { return segments_.count - 1; }
  int64_t entries() const { return indices_.count; }
  const Operand& segments() const { return segments_; }
  const Operand& indices() const { return indices_; }
  /// Whether its indices need 64 bits.
  bool isWide() const { return size_ > kMaxIndexed; }

  /// Reads the arrays through and checks all that they hold.
  Status check(Duplicates duplicates, IndexOrder& order) const;
  /// Words the fault of a level in which one has been seen.
  Status refuse() const;

 private:
  friend class CsrReader;

  Status openArrays(const SparseLevel& source, const CsrNames& names, int64_t parents);
  Status findUnsound() const;
  Status findRepeatByMask() const;
  Status findRepeatBySorting() const;
  Status refuseRepeat(int64_t entry, int64_t parent) const;
  Status named(Status status) const;

  Operand segments_;
  Operand indices_;
  int64_t size_ = 0;
  std::optional<size_t> number_;
};

/// Reads a level from first entry to last, and checks each batch before handing it over. So one pass serves for both,
/// and arrays that another thread changes cannot lead outside the result.
class CsrReader {
 public:
  struct Batch {
    int64_t firstParent;
    size_t count;
    const uint32_t* indices;
    /// In place of `indices`, on a wide level. `stride` is 0 there.
    const int64_t* wideIndices;
    /// For each entry, `(parent - firstParent) * parentStride + index * stride`.
    const uint32_t* offsets;
  };

  /// Batches have up to `batchSize` entries. Where `order` is unchecked, the first index that falls brings a full
  /// check.
  CsrReader(const CsrLevel& level, IndexOrder order, size_t batchSize);

  /// Gives the next entries under the parents before `parentEnd`. Returns false if there are none, or on a fault.
  /// `parentStride` is at least 1, and the offsets must fit 32 bits.
  bool next(int64_t parentEnd, uint32_t parentStride, uint32_t stride, Batch& batch);

  bool hasFailed() const { return !isSound_; }
  /// The fault, if there was one. Call it once.
  Status finish();

 private:
  friend class CsrLevel;

  void advance(int64_t parentEnd, uint32_t parentStride, uint32_t stride, Batch& batch);
  void locateWide(Batch& batch);

  const CsrLevel& level_;
  IndexWindow segments_;
  IndexWindow indices_;
  std::optional<WideIndexWindow> wideIndices_;
  IndexOrder order_;
  size_t batchSize_;
  Buffer buffer_;
  uint32_t* marks_;
  uint32_t* offsets_;
  int64_t parent_ = 0;
  uint32_t entry_ = 0;
  int64_t leastIndex_ = 0;  // With which the current segment goes on ascending.
  bool isSound_;
  bool hasAscended_ = true;
  Status failure_;
};

}  // namespace tensorbits
