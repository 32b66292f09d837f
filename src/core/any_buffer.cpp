#include "tensorbits/forms.h"

namespace tensorbits {
namespace {

void keep(IntList list, std::vector<int64_t>& kept) { kept.assign(list.begin(), list.end()); }

}  // namespace

AnyTensor AnyBuffer::view() {
  AnyTensor view{viewIfWritten(Part::kCodes).value_or(TensorView()), std::nullopt, ggmlType_};
  if (ggmlType_) view.codes.shape = shape_;
  if (grouping_) {
    Grouping grouping = *grouping_;
    if (grouping.blockShape) grouping.blockShape = blockShape_;
    view.quantization = {viewIfWritten(Part::kScale).value_or(TensorView()),
                         viewIfWritten(Part::kZeroPoint),
                         viewIfWritten(Part::kOffset),
                         viewIfWritten(Part::kCodebook),
                         grouping,
                         viewIfWritten(Part::kGroupIndex)};
  }
  if (levels_) {
    const std::span<SparseLevel> levels = *levels_;
    for (size_t index = 0; index < levels.size(); ++index) {
      SparseLevel& level = levels[index];
      if (level.format == LevelFormat::kDense) continue;
      level.segments = part(Part::kSegments, index).view();
      level.indices = part(Part::kIndices, index).view();
    }
    view.sparsity = {levels, IntList(traversalOrder_), blockMap_, IntList(shape_), fill_, groupsFollowEntries_};
  }
  return view;
}

std::optional<TensorView> AnyBuffer::viewIfWritten(Part part) {
  const auto index = static_cast<size_t>(part);
  return isWritten_[index] ? std::optional(parts_[index].view()) : std::nullopt;
}

void AnyBuffer::start() {
  isWritten_ = {};
  grouping_.reset();
  ggmlType_.reset();
  levels_.reset();
  fill_.reset();
  groupsFollowEntries_ = false;
}

Status AnyBuffer::setGrouping(const Grouping& grouping, bool followsEntries) {
  keep(grouping.blockShape.value_or(IntList()), blockShape_);
  grouping_ = grouping;
  groupsFollowEntries_ = followsEntries;
  return {};
}

void AnyBuffer::setGgmlType(GgmlType type, IntList shape) {
  ggmlType_ = type;
  keep(shape, shape_);
}

Status AnyBuffer::setLevels(const SparseLevels& levels) {
  std::vector<SparseLevel>& kept = levels_.emplace();
  for (size_t level = 0; level < levels.sizes.size(); ++level)
    kept.push_back({levels.formats[level], levels.sizes[level]});
  levelParts_ = std::vector<TensorBuffer>(2 * kept.size());
  keep(levels.shape, shape_);
  keep(levels.traversalOrder, traversalOrder_);
  keep(levels.blockMap, blockMap_);
  return {};
}

TensorBuffer& AnyBuffer::part(Part part, size_t level) {
  const auto index = static_cast<size_t>(part);
  if (index >= kTensorPartCount) return levelParts_[2 * level + index - kTensorPartCount];
  isWritten_[index] = true;
  return parts_[index];
}

}  // namespace tensorbits
