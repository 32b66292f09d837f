#pragma once

#include "sparse/sparse_operand.h"

// The shape operations for the levels and values of a sparse tensor. Their callers have checked the arguments and
// worked out `shape`, and see to the fill and the parameters of the result.
namespace tensorbits {

/// These two keep the layout, unless they cut through blocks or change the rank.
Status sliceSparse(SparseOperand& sparse, IntList corner, IntList shape, AnyOutput& result);
/// `picks` lie in the axis, and serve as working memory.
Status takeSparse(SparseOperand& sparse, size_t axis, std::span<int64_t> picks, IntList shape, AnyOutput& result);

/// The arrays stay as they are, and only the axes of the levels change.
Status transposeSparse(SparseOperand& sparse, IntList order, AnyOutput& result);

Status reshapeSparse(SparseOperand& sparse, IntList shape, AnyOutput& result);

/// The tensors are sparse, with one dtype and one fill. The result takes its axes in the order of the first.
Status concatSparse(std::span<const AnyTensor> tensors, size_t axis, IntList shape, AnyOutput& result);

}  // namespace tensorbits
