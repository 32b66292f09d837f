#pragma once

#include "support/choices.h"

namespace tensorbits::testing {

/// Any formats, blocks and traversal order. `shape` grows to whole blocks.
SparseSample chooseLevels(Choices& choices, Ints& shape, Ints& blockShape);

/// Some elements of `dense` in `layout`, now and then with indices that fall.
SparseSample chooseSparse(Choices& choices, const Sample& dense, const SparseSample& layout);

DType chooseIndexType(Choices& choices);

/// Gives each segment of the last level, if that is csr, its entries in reverse.
void reverseLastLevel(SparseSample& sparse);

/// Swaps, changes, adds or drops an entry somewhere. The result may or may not be sound.
void disturb(Choices& choices, SparseSample& sparse);

}  // namespace tensorbits::testing
