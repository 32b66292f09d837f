#pragma once

#include "support/properties.h"

namespace tensorbits::testing {

/// Slices, takes from, transposes, reshapes or joins tensors in any layout. Where their indices have been damaged, the
/// call is refused, or has not used the damage and gives a sound tensor.
std::string sparseMoveAgrees(Choices& choices);

/// Dequantizes and densifies a tensor whose groups are those of its dense shape or of its entries.
std::string quantizedSparseAgrees(Choices& choices);

}  // namespace tensorbits::testing
