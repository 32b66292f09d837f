#pragma once

#include "elements/operand.h"

namespace tensorbits {

/// A permutation of axes in its simplest form: without axes of size 1, and with axes that stay neighbours fused.
struct Permutation {
  /// `order[i]` is the axis of `shape` that goes to position `i`. There is at least one element.
  Permutation(IntList shape, IntList order);

  bool movesNothing() const { return sizes.size() <= 1; }

  Dims sizes;
  Dims axes;
};

/// Writes the unpacked elements of `tensor` in permuted order, a tile at a time, to an allocated result.
void permuteElements(const Operand& tensor, const Permutation& permutation, Output& result);

}  // namespace tensorbits
