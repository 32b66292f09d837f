#pragma once

#include "elements/background.h"
#include "sparse/sparse_operand.h"

// The operations of tensorbits/sparse.h for levels and codes. Their callers open the values, and see to the fill and
// the parameters of the result.
namespace tensorbits {

Status densifyCodes(SparseOperand& sparse, const Background& absent, Output& result);

/// `fill` is an unpacked element.
Status sparsifyCodes(const Operand& dense, const SparsifyOptions& options, uint64_t fill, AnyOutput& result);

Status codesFromCoo(const CooTensor& entries, Operand& values, AnyOutput& result);

/// `major` is the axis of the dense level. Without `maySort`, values that would change their places are `kArgument`.
Status codesFromCompressed(const CompressedMatrix& matrix, size_t major, Scalar fill, bool maySort, AnyOutput& result);

Status codesFromBitmask(const TensorView& mask, Operand& values, AnyOutput& result);

Status codesToCompressed(SparseOperand& sparse, size_t major, AnyOutput& result);

Status codesToCoo(SparseOperand& sparse, Output& indices, Output& values);

}  // namespace tensorbits
