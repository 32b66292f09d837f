#pragma once

#include "core/dims.h"
#include "tensorbits/numbers.h"

namespace tensorbits {

/// A tensor's groups as a block size on every axis, which is how operations change them, and the words that they were
/// stated in, which a result keeps where it can. Under a group index they are blocks of 1 of the parameters' own shape.
struct Blocks {
  enum class Wording : uint8_t { kTensor, kAxis, kBlockSize, kBlockShape, kGroupIndex };

  /// The size of a block that spans its axis, however long that becomes.
  static constexpr int64_t kWhole = kMaxElements;

  /// One group for a whole tensor.
  static Blocks perTensor(size_t rank) { return {Dims(rank, kWhole)}; }

  bool isIndexed() const { return wording == Wording::kGroupIndex; }

  /// How many groups lie along each axis of `shape`.
  Dims gridOf(IntList shape) const;

  /// The nearest words that say these blocks of `shape`. A `blockShape` points into `storage`.
  Grouping groupingOf(IntList shape, Dims& storage) const;

  Dims sizes;
  Wording wording = Wording::kTensor;
  /// The axis that `kAxis`, `kBlockSize` and `kGroupIndex` name.
  size_t axis = 0;
};

/// Finds the blocks of `to` that have the same elements as `blocks` of `from`, in the same order, if there are any.
bool reshapeBlocks(const Blocks& blocks, IntList from, IntList to, Blocks& reshaped);

}  // namespace tensorbits
