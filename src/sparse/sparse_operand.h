#pragma once

#include <memory>

#include "sparse/level_walk.h"

namespace tensorbits {

/// The levels and the values of a sparse argument, with the fill that it states, or 0.
SparseTensor sparseTensorOf(const AnyTensor& tensor);

/// A sparse tensor whose sizes, orders and lengths fit one another. What its segments and indices hold is checked by
/// `checkLevels`, or by whoever reads them.
class SparseOperand {
 public:
  SparseOperand() {}  // NOLINT(modernize-use-equals-default): leaves the levels uninitialized.

  Status open(const SparseTensor& sparse, const CsrNames* names = nullptr);
  Status checkLevels();

  /// Makes the levels count positions with these strides for the axes. They start as row-major.
  void setStrides(IntList strides);
  std::span<const Level> levels() const { return {levels_.data(), levelCount_}; }
  /// The axis that a level moves along.
  size_t axisOf(size_t level) const { return moves_[level].axis; }
  /// How far it moves there for each coordinate: the size of a block if it counts blocks, and otherwise 1.
  int64_t stepOf(size_t level) const { return moves_[level].step; }
  /// The levels of a result with this layout.
  LevelPlan plan() const;
  /// The axes in the order that the levels take them.
  Dims axisOrder() const;
  /// Whether checked levels give ascending positions.
  bool isRowMajor() const { return givesAscendingPositions(levels()); }

  /// The csr level of a CSR or CSC matrix, unless it is wide. Null for any other tensor.
  const Level* compressedLevel() const;
  /// 0 for CSR, and 1 for CSC.
  size_t majorAxis() const { return axisOf(0); }

  Operand values;
  Dims shape;
  Scalar statedFill;
  /// As an unpacked element.
  uint64_t fill = 0;

 private:
  struct Move {
    size_t axis;
    int64_t step;
  };

  Status resolveShape(const SparseTensor& sparse, const Dims& order);

  std::array<Level, kMaxLevels> levels_;
  std::array<Move, kMaxLevels> moves_;
  size_t levelCount_ = 0;
  std::unique_ptr<CsrLevel[]> csrLevels_;  // NOLINT(modernize-avoid-c-arrays): a vector would enlarge the module.
};

}  // namespace tensorbits
