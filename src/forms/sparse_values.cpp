#include "forms/sparse_values.h"

namespace tensorbits {

Status openToReorder(const AnyTensor& tensor, AnyOperand& source) {
  if (!tensor.sparsity) return fail(ErrorCode::kArgument, "sparse is dense; expected sparsify() first");
  TB_TRY(source.open(tensor, "sparse"));
  return source.groupsFollowEntries() && !source.hasOneOfEach() ? source.refuseValuesInBlocks() : Status();
}

Status passOnAs(const AnyOperand& source, const Grouping& grouping, bool followsEntries, AnyOutput& result) {
  if (!source.isQuantized()) return {};
  TB_TRY(result.setGrouping(grouping, followsEntries));
  for (const Part part : kParameterParts) {
    if (isGiven(source[part])) TB_TRY(source.passOn(part, source[part].shape(), Sharing::kAsStored, result));
  }
  return {};
}

Status refuseWithoutZeroCode() {
  return fail(ErrorCode::kArgument,
              "sparse is quantized so that no code stands for the 0 of absent elements; expected dequantize() first");
}

}  // namespace tensorbits
