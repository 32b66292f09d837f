#include "quantize/group_index.h"

#include "elements/window.h"

namespace tensorbits {
namespace {

/// Any element of a row may need any of its groups, so their parameters are all in memory at once.
constexpr int64_t kMaxGroups = int64_t{1} << 16;

}  // namespace

Status GroupIndex::open(const TensorView& view, const Grouping& grouping, CheckedQuantized& tensor) {
  if (grouping.blockSize || grouping.blockShape)
    return fail(ErrorCode::kArgument, "groupIndex was given with a blockSize; expected only one of them");
  Dims shape(tensor.codes.shape());
  TB_TRY(resolveAxis(grouping.axis.value_or(-1), shape.size(), "axis", axis));
  Operand index;
  TB_TRY(index.openIndices(view, "groupIndex"));
  index.dropSpareValues(shape[axis]);
  if (index.rank() != 1 || index.count != shape[axis]) {
    return fail(ErrorCode::kShape, "groupIndex has the shape {}; expected [{}], for axis {} of {}", index.shape(),
                shape[axis], axis, shape.list());
  }
  TB_TRY(countGroups(tensor));
  // The parameters are those of a tensor that has each group once.
  shape[axis] = groups;
  TB_TRY(tensor.checkParameters(shape, {.blockSize = 1}));
  return read(index);
}

Status GroupIndex::countGroups(const CheckedQuantized& tensor) {
  for (const Operand* parameter : {&tensor.scale, &tensor.zeroPoint, &tensor.offset}) {
    if (!isVector(*parameter)) continue;
    if (parameter->rank() != tensor.codes.rank()) {
      return fail(ErrorCode::kShape,
                  "{} has the shape {}; with groupIndex, expected {} with the number of groups on axis {}",
                  parameter->name, parameter->shape(), tensor.codes.shape(), axis);
    }
    groups = parameter->shape()[axis];
    if (groups <= kMaxGroups) return {};
    return fail(ErrorCode::kLimit, "{} has {} groups on axis {}; the limit with groupIndex is {}", parameter->name,
                groups, axis, kMaxGroups);
  }
  return {};
}

Status GroupIndex::read(const Operand& index) {
  TB_TRY(entries_.allocate(index.count * int64_t{sizeof(uint32_t)}));
  IndexWindow window(index, groups);
  for (const auto [first, count] : Pieces(0, index.count, window.capacity())) {
    std::copy_n(window.at(first, count), count, entries_.as<uint32_t>() + first);
    if (const auto bad = window.firstBad())
      return index.refuseValue(ErrorCode::kIndex, *bad, "a group from 0 to {}", groups - 1);
  }
  return {};
}

}  // namespace tensorbits
