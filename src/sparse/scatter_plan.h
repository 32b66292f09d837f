#pragma once

#include "sparse/scatter_kernels.h"
#include "sparse/sparse_operand.h"

namespace tensorbits {

/// The levels of a tensor with at least one element, rearranged for placing its values. Positions count runs: the
/// stretches of elements that are contiguous both among the values and in the result. The dense levels at the bottom
/// are not walked: they form the block that every entry above them has.
class ScatterPlan {
 public:
  explicit ScatterPlan(const SparseOperand& sparse);

  std::span<const Level> levels() const { return {levels_.data(), levelCount_}; }
  /// Whether the levels are just those of a CSR matrix.
  bool isRows() const {
    return levelCount_ == 2 && levels_[0].csr == nullptr && levels_[1].csr != nullptr && !levels_[1].csr->isWide();
  }

  /// Finds the shortest slabs, down to about a window, that a walk finishes one after another. That may take a check
  /// of a level, to learn whether its indices ascend.
  Status findOrderedSlab(int64_t& slabRuns);

  size_t blockElements = 1;
  size_t runElements = 1;
  int64_t totalRuns;
  int64_t windowRuns;
  kernels::BlockPattern pattern{};

 private:
  void simplifyLevels(std::span<const Level> given);
  void splitOffBlock(size_t window, size_t elementSize);

  std::array<Level, kMaxLevels + 1> levels_;
  size_t levelCount_ = 0;
  Buffer runOffsets_;
};

}  // namespace tensorbits
