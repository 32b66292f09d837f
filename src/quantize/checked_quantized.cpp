#include "quantize/checked_quantized.h"

#include "elements/window.h"

namespace tensorbits {
namespace {

constexpr int kMaxCodebookBits = 16;
/// Under a group index any element of a row may need any of its groups, so their parameters are all in memory at once.
constexpr int64_t kMaxIndexedGroups = int64_t{1} << 16;

Status checkCodebook(const Operand& codebook, DType dtype) {
  if (!isGiven(codebook)) return {};
  if (!dtype.isPackable() || dtype.bits > kMaxCodebookBits) {
    return fail(ErrorCode::kDType, "tensor is {}; with a codebook, expected codes of up to {} bits", dtype,
                kMaxCodebookBits);
  }
  if (codebook.count == int64_t{1} << dtype.bits) return {};
  return fail(ErrorCode::kShape, "codebook has {} elements; expected {} for {}", codebook.count, 1 << dtype.bits,
              dtype);
}

}  // namespace

Status CheckedQuantized::openParameters(const Quantization& quantization) {
  TB_TRY(scale.open(quantization.scale, "scale"));
  TB_TRY(openParameter(quantization.zeroPoint, "zeroPoint", zeroPoint));
  TB_TRY(openParameter(quantization.offset, "offset", offset));
  if (quantization.groupIndex) TB_TRY(groupIndex.openIndices(*quantization.groupIndex, "groupIndex"));
  return openParameter(quantization.codebook, "codebook", codebook);
}

Status CheckedQuantized::checkParameters(IntList shape, const Grouping& grouping) {
  return isGiven(groupIndex) ? checkIndexed(shape, grouping) : checkBlocks(shape, grouping);
}

GroupGrid CheckedQuantized::grid(IntList shape) const {
  if (!isGiven(groupIndex)) return {shape, groups.blockShape};
  const auto axis = static_cast<size_t>(groups.axis.value_or(0));
  return {shape, axis, groupOfPosition(), groups.parameterShape[axis]};
}

Status CheckedQuantized::checkBlocks(IntList shape, const Grouping& grouping) {
  TB_TRY(groups.open(shape, grouping, isVector(scale) || isVector(zeroPoint) || isVector(offset)));
  for (Operand* parameter : {&scale, &zeroPoint, &offset}) TB_TRY(groups.admit(*parameter));
  return checkCodebook(codebook, codes.dtype);
}

Status CheckedQuantized::checkIndexed(IntList shape, const Grouping& grouping) {
  if (grouping.blockSize || grouping.blockShape)
    return fail(ErrorCode::kArgument, "groupIndex was given with a blockSize; expected only one of them");
  size_t axis = 0;
  TB_TRY(resolveAxis(grouping.axis.value_or(-1), shape.size(), "axis", axis));
  groupIndex.dropSpareValues(shape[axis]);
  if (groupIndex.rank() != 1 || groupIndex.count != shape[axis]) {
    return fail(ErrorCode::kShape, "groupIndex has the shape {}; expected [{}], for axis {} of {}", groupIndex.shape(),
                shape[axis], axis, shape);
  }
  Dims eachGroupOnce(shape);
  TB_TRY(countIndexedGroups(shape, axis, eachGroupOnce[axis]));
  TB_TRY(checkBlocks(eachGroupOnce, {.axis = axis, .blockSize = 1}));
  return readGroupIndex(eachGroupOnce[axis]);
}

Status CheckedQuantized::countIndexedGroups(IntList shape, size_t axis, int64_t& count) const {
  count = 1;
  for (const Operand* parameter : {&scale, &zeroPoint, &offset}) {
    if (!isVector(*parameter)) continue;
    if (parameter->rank() != shape.size()) {
      return fail(ErrorCode::kShape,
                  "{} has the shape {}; with groupIndex, expected {} with the number of groups on axis {}",
                  parameter->name, parameter->shape(), shape, axis);
    }
    count = parameter->shape()[axis];
    if (count <= kMaxIndexedGroups) return {};
    return fail(ErrorCode::kLimit, "{} has {} groups on axis {}; the limit with groupIndex is {}", parameter->name,
                count, axis, kMaxIndexedGroups);
  }
  return {};
}

Status CheckedQuantized::readGroupIndex(int64_t groupCount) {
  TB_TRY(groupOfPosition_.allocate(groupIndex.count * int64_t{sizeof(uint32_t)}));
  IndexWindow window(groupIndex, groupCount);
  for (const auto [first, count] : Pieces(0, groupIndex.count, window.capacity())) {
    std::copy_n(window.at(first, count), count, groupOfPosition_.as<uint32_t>() + first);
    if (const auto bad = window.firstBad())
      return groupIndex.refuseValue(ErrorCode::kIndex, *bad, "a group from 0 to {}", groupCount - 1);
  }
  return {};
}

}  // namespace tensorbits
