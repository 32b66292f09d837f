#pragma once

#include "choices.h"

// Each makes up one case and compares the library with the reference. It returns what differs, or nothing.
// The GoogleTest suite runs them from seeds, and the fuzzers from their bytes.
namespace tensorbits::testing {

std::string packingAgrees(Choices& choices);
std::string transposeAgrees(Choices& choices);
/// Sparsifies, shuffles and sometimes damages the metadata, and densifies.
std::string sparseAgrees(Choices& choices);
std::string dequantizeAgrees(Choices& choices);

/// A way to group the elements of a shape, with the block size that it means on each axis.
struct Groups {
  Groups(Choices& choices, const Ints& tensorShape);
  Groups(const Groups&) = delete;

  size_t groupOf(size_t element) const;

  Ints shape;
  Ints blocks;
  Ints parameterShape;
  Grouping grouping;
};

/// What is wrong with the outcome of a call that should have given `expected`.
std::string differenceOf(const Status& status, const Result& result, const Sample& expected, bool anyNaN = false);

}  // namespace tensorbits::testing
