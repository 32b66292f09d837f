#include "shape/joined_groups.h"

#include <cstring>

#include "elements/element_reader.h"

namespace tensorbits {
namespace {

/// Both have one dtype.
bool sameElements(const Operand& first, const Operand& second) {
  if (first.count != second.count) return false;
  ElementReader firstReader(first);
  ElementReader secondReader(second);
  const size_t size = first.elementSize();
  for (const auto [at, count] : Pieces(0, first.count, first.window(size))) {
    if (std::memcmp(firstReader.read(at, count), secondReader.read(at, count), count * size) != 0) return false;
  }
  return true;
}

/// How far a tensor's first block reaches along an axis.
int64_t reachOf(const AnyOperand& tensor, size_t axis) {
  return std::min(tensor.blocks.sizes[axis], tensor.shape()[axis]);
}

}  // namespace

Status JoinedGroups::add(const AnyOperand& tensor, size_t index) {
  TB_TRY(checkKinds(tensor, index));
  if (tensor.blocks.isIndexed()) TB_TRY(checkIndexed(tensor, index));
  const int64_t length = tensor.shape()[axis_];
  if (!tensor.isQuantized() || length == 0) return {};
  if (!tensor.blocks.isIndexed()) compareBlocks(tensor);
  for (const Part part : kGroupParts) {
    bool& differs = differs_[static_cast<size_t>(part)];
    differs = differs || (nonEmpty_ > 0 && isGiven(tensor[part]) && !sameElements(tensor[part], first_[part]));
  }
  length_ += length;
  ++nonEmpty_;
  return {};
}

Status JoinedGroups::checkKinds(const AnyOperand& tensor, size_t index) const {
  for (const Part part : {Part::kScale, Part::kZeroPoint, Part::kOffset, Part::kCodebook, Part::kGroupIndex}) {
    const Operand& own = tensor[part];
    const Operand& expected = first_[part];
    if (!isGiven(own) && !isGiven(expected)) continue;
    const bool isAlike = isGiven(own) && isGiven(expected) && own.dtype == expected.dtype &&
                         tensor.groupsFollowEntries() == first_.groupsFollowEntries();
    if (!isAlike || (part == Part::kCodebook && !sameElements(own, expected))) {
      return fail(ErrorCode::kArgument,
                  "tensors[{}] differs from another in its {}; expected the same kinds of parameters in the same "
                  "dtypes and one codebook, or dequantize() first",
                  index, isGiven(own) ? own.name : expected.name);
    }
  }
  return {};
}

Status JoinedGroups::checkIndexed(const AnyOperand& tensor, size_t index) const {
  const size_t axis = first_.blocks.axis;
  if (tensor.blocks.axis == axis && tensor.groupCounts()[axis] == first_.groupCounts()[axis] &&
      (axis == axis_ || sameElements(tensor.groupIndex, first_.groupIndex)))
    return {};
  return fail(ErrorCode::kArgument,
              "tensors[{}] differs from another in its groupIndex; expected the same groups, or dequantize() first",
              index);
}

void JoinedGroups::compareBlocks(const AnyOperand& tensor) {
  const IntList shape = tensor.shape();
  const Dims grid = tensor.blocks.gridOf(shape);
  const Dims firstGrid = first_.blocks.gridOf(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != axis_)
      matchOnOtherAxes_ &= reachOf(tensor, axis) == reachOf(first_, axis) && grid[axis] == firstGrid[axis];
  }
  const int64_t block = reachOf(first_, axis_);
  meetAtEdges_ &= length_ % block == 0 && reachOf(tensor, axis_) == std::min(block, shape[axis_]);
  spanTheAxis_ &= grid[axis_] == 1;
}

Status JoinedGroups::finish(Blocks& blocks) {
  blocks = first_.blocks;
  areMerged_ = nonEmpty_ <= 1;
  if (areMerged_) return {};

  const bool areEqual = std::find(differs_.begin(), differs_.end(), true) == differs_.end();
  if (blocks.isIndexed()) return finishIndexed(areEqual);
  const bool canMerge = areEqual && (first_.hasOneOfEach() || (matchOnOtherAxes_ && spanTheAxis_));
  // The one scale of sparse values cannot become several.
  const bool canJoin = matchOnOtherAxes_ && meetAtEdges_ && !first_.groupsFollowEntries();
  areMerged_ = canMerge && (!canJoin || blocks.sizes[axis_] == Blocks::kWhole);
  if (areMerged_) {
    if (first_.hasOneOfEach()) first_.ungroup();
    blocks = first_.blocks;
    blocks.sizes[axis_] = Blocks::kWhole;
    return {};
  }
  if (!canJoin) {
    return fail(ErrorCode::kArgument,
                "tensors are quantized in groups that are not blocks of the result; expected equal groupings that meet "
                "at the edge of a block, or dequantize() first");
  }
  blocks.sizes[axis_] = reachOf(first_, axis_);
  markDiffering();
  return {};
}

Status JoinedGroups::finishIndexed(bool areEqual) {
  areMerged_ = first_.blocks.axis == axis_;
  if (areMerged_ && !areEqual) {
    return fail(ErrorCode::kArgument,
                "tensors differ in their parameters; along the axis of a groupIndex, expected the same ones, or "
                "dequantize() first");
  }
  markDiffering();
  return {};
}

void JoinedGroups::markDiffering() {
  for (const Part part : kGroupParts) {
    if (differs_[static_cast<size_t>(part)]) first_.setPerGroup(part);
  }
}

}  // namespace tensorbits
