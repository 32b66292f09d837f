#pragma once

#include "core/group_grid.h"
#include "quantize/quantization_groups.h"

namespace tensorbits {

/// A quantized tensor whose parameters are known to fit it. A parameter that is absent is not `isGiven`.
class CheckedQuantized {
 public:
  /// The two halves of checking. The groups are those of `shape`, which is that of the codes unless they are sparse.
  Status openParameters(const Quantization& quantization);
  Status checkParameters(IntList shape, const Grouping& grouping);

  /// The group of each element of the `shape` that was checked, which is not empty. `joinShortRows` must follow.
  GroupGrid grid(IntList shape) const;
  /// With a `groupIndex`: the group of each position on `groups.axis`.
  const uint32_t* groupOfPosition() const { return groupOfPosition_.as<uint32_t>(); }

  Operand codes;
  Operand scale;
  Operand zeroPoint;
  Operand offset;
  Operand codebook;
  Operand groupIndex;
  /// With a `groupIndex`, they are blocks of 1 of a tensor that has each group once.
  QuantizationGroups groups;

 private:
  Status checkBlocks(IntList shape, const Grouping& grouping);
  Status checkIndexed(IntList shape, const Grouping& grouping);
  Status countIndexedGroups(IntList shape, size_t axis, int64_t& count) const;
  Status readGroupIndex(int64_t groupCount);

  Buffer groupOfPosition_;
};

/// Refuses a dtype that `dequantize` does not offer.
Status checkNumberDType(DType dtype);

/// Writes the numbers of a tensor whose groups are those of its codes.
Status writeDequantized(const CheckedQuantized& tensor, DType dtype, Output& result);

}  // namespace tensorbits
