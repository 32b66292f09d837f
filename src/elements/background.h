#pragma once

#include "core/group_grid.h"

namespace tensorbits {

/// The unpacked element for the places of a result that its source does not cover.
struct Background {
  /// Gives `count` elements of `size` bytes, which are those of the result from `first`.
  void paint(int64_t first, size_t count, size_t size, uint8_t* elements) const;

  uint64_t pattern = 0;
  /// Where it differs from group to group: the groups of the result, and an element for each.
  const GroupGrid* grid = nullptr;
  const uint8_t* byGroup = nullptr;
};

}  // namespace tensorbits
