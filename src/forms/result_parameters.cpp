#include "forms/result_parameters.h"

namespace tensorbits {

Status ResultParameters::open(IntList shape, const Blocks& blocks) {
  if (!source_.isQuantized()) return {};
  Dims blockShape;
  Grouping grouping{.axis = blocks.axis};
  if (blocks.isIndexed()) {
    groups_.parameterShape = Dims(shape);
    groups_.parameterShape[blocks.axis] = source_.groups.parameterShape[source_.blocks.axis];
  } else {
    grouping = blocks.groupingOf(shape, blockShape);
    TB_TRY(groups_.open(shape, grouping, false));
  }
  TB_TRY(result_.setGrouping(grouping, source_.groupsFollowEntries()));
  for (const Part part : kParameterParts) {
    if (!isGiven(source_[part])) continue;
    if (!source_.isPerGroup(part)) {
      TB_TRY(source_.passOn(part, source_[part].shape(), sharing_, result_));
    } else if (productOf(groups_.parameterShape) == 0) {
      TB_TRY(result_.part(part).allocate(layoutOf(part), 0));
    } else {
      pending_[pendingCount_++] = part;
    }
  }
  return {};
}

Status ResultParameters::keepGroupIndex() const {
  const Operand& index = source_.groupIndex;
  return isGiven(index) ? source_.passOn(Part::kGroupIndex, index.shape(), sharing_, result_) : Status();
}

Status ResultParameters::keepPending() const {
  for (const Part part : pending()) TB_TRY(source_.passOn(part, groups_.parameterShape, sharing_, result_));
  return {};
}

}  // namespace tensorbits
