#pragma once

#include "sparse/csr_level.h"

namespace tensorbits {

/// A level of the tree that a sparse tensor is.
struct Level {
  /// Checks the level's arrays, unless that has been done.
  Status check(Duplicates duplicates = Duplicates::kRefuse) {
    return order == IndexOrder::kUnchecked ? csr->check(duplicates, order) : Status();
  }

  int64_t size;
  int64_t stride;       ///< Between the positions of neighbours.
  const CsrLevel* csr;  ///< Null for a dense level.
  IndexOrder order;
};

constexpr Level denseLevel(int64_t size, int64_t stride) { return {size, stride, nullptr, IndexOrder::kAscending}; }

/// Whether a walk of checked levels gives each position after the one before.
bool givesAscendingPositions(std::span<const Level> levels);

/// Gives the position of each node of the last level, in the order they are stored, up to `batchSize` at a time. It
/// reads each array once, and checks it on the way.
Status walkLevels(std::span<const Level> levels, size_t batchSize, PositionSink& sink);

}  // namespace tensorbits
