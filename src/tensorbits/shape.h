#pragma once

#include <array>

#include "tensorbits/tensor.h"

namespace tensorbits {

/// What a 0 means in the shape given to `inferShape`.
enum class ZeroSize : uint8_t { kReject, kCopy, kLiteral };

/// Works out the shape that reshaping `tensor` to `requested` gives, inferring one -1. The first `requested.size()`
/// entries of `shape` receive it. A tensor without padded rows needs no more than this to be reshaped.
Status inferShape(const TensorView& tensor, IntList requested, ZeroSize zero, std::array<int64_t, kMaxRank>& shape);

/// Copies the elements into the shape that `inferShape` gives, without row padding.
Status reshape(const TensorView& tensor, IntList requested, ZeroSize zero, Output& result);

/// Moves axis `permutation[i]` to position `i`. Without a permutation the axes are reversed.
Status transpose(const TensorView& tensor, std::optional<IntList> permutation, Output& result);

}  // namespace tensorbits
