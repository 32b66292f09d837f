#pragma once

#include "sparse/sparse_operand.h"

namespace tensorbits {

/// The coordinates that a level keeps: `size` of them, from `begin` or as `picks` names them. All lie in the level.
struct Cut {
  int64_t size;
  int64_t begin;
  const int64_t* picks;
};

/// Writes the segments, indices and values that are left of a tensor whose levels each have a cut. None is to size 0,
/// unless the level has that size. It reads and checks only what lies under the nodes that are kept.
Status cutLevels(const SparseOperand& sparse, std::span<const Cut> cuts, AnyOutput& result);

/// The same where all is kept.
inline Status copyLevels(const SparseOperand& sparse, AnyOutput& result) { return cutLevels(sparse, {}, result); }

}  // namespace tensorbits
