#include "quantized_sample.h"

#include <algorithm>
#include <map>

#include "support/reference.h"

namespace tensorbits::testing {
namespace {

Ints gridOf(const Ints& shape, const Ints& blocks) {
  Ints grid;
  for (size_t i = 0; i < shape.size(); ++i) grid.push_back((shape[i] + blocks[i] - 1) / blocks[i]);
  return grid;
}

int64_t blockOf(int64_t element, const Ints& shape, const Ints& blocks) {
  Ints place = reference::coordinatesOf(element, shape);
  for (size_t i = 0; i < shape.size(); ++i) place[i] /= blocks[i];
  return reference::indexOf(place, gridOf(shape, blocks));
}

Meaning meaningOf(const std::vector<Sample>& parts, int64_t element, const Ints& blocks) {
  Meaning meaning{parts[0].codes[static_cast<size_t>(element)]};
  for (size_t i = 1; i < parts.size(); ++i) {
    const Codes& codes = parts[i].codes;
    meaning[i] = codes.at(codes.size() == 1 ? 0 : static_cast<size_t>(blockOf(element, parts[0].shape, blocks)));
  }
  return meaning;
}

}  // namespace

QuantizedSample::Types QuantizedSample::chooseTypes(Choices& choices) {
  Types types{choices.dtype(), choices.pick<DType>({kFloat32, kFloat16, kFloat8E8M0}),
              choices.pick<DType>({uintType(4), uintType(3), kUint8}), kFloat32};
  types.resize(choices.oneIn(2) ? 1 : 2 + choices.index(3));
  return types;
}

QuantizedSample::QuantizedSample(Choices& choices, const Types& types, const Ints& shape, size_t window)
    : groups(choices, shape) {
  makeParts(choices, types, window);
}

QuantizedSample::QuantizedSample(Choices& choices, const Types& types, const Ints& shape, size_t window,
                                 const Groups& like)
    : groups(choices, shape) {
  groups.blocks = like.blocks;
  groups.grouping = like.grouping;
  groups.parameterShape = gridOf(shape, like.blocks);
  if (!like.grouping.blockSize && !like.grouping.blockShape) {
    const auto axis = std::find(like.blocks.begin(), like.blocks.end(), 1) - like.blocks.begin();
    groups.parameterShape = like.grouping.axis ? Ints{shape[static_cast<size_t>(axis)]} : Ints{};
  }
  makeParts(choices, types, window);
}

void QuantizedSample::makeParts(Choices& choices, const Types& types, size_t window) {
  for (const DType dtype : types) {
    const Ints shape = parts_.empty() ? groups.shape : choices.oneIn(6) ? Ints{} : groups.parameterShape;
    stored_.emplace_back(parts_.emplace_back(choices.tensor(dtype, shape)), window);
  }
}

QuantizedView QuantizedSample::view() {
  QuantizedView view{stored_[0]};
  if (stored_.size() == 1) return view;
  Quantization quantization{.scale = stored_[1], .grouping = groups.grouping};
  if (stored_.size() > 2) quantization.zeroPoint = stored_[2].view();
  if (stored_.size() > 3) quantization.offset = stored_[3].view();
  view.quantization = quantization;
  return view;
}

Meaning QuantizedSample::meaningAt(const Ints& coordinates) const {
  return meaningOf(parts_, reference::indexOf(coordinates, groups.shape), groups.blocks);
}

Ints QuantizedSample::groupIds() const {
  Ints ids;
  for (int64_t i = 0; i < countOf(groups.shape); ++i) ids.push_back(blockOf(i, groups.shape, groups.blocks));
  return ids;
}

Status QuantizedResult::setGrouping(const Grouping& grouping, bool /*followsEntries*/) {
  axis_ = grouping.axis;
  blockSize_ = grouping.blockSize;
  if (grouping.blockShape) blockShape_.assign(grouping.blockShape->begin(), grouping.blockShape->end());
  return {};
}

std::optional<std::vector<Meaning>> QuantizedResult::meanings() const {
  std::vector<Sample> parts;
  for (const Result& part : parts_) {
    if (part.allocated) parts.push_back(part.sample());
  }
  const Ints& shape = parts.at(0).shape;
  Ints blocks = blockShape_.empty() ? Ints(shape.size(), blockSize_ ? 1 : 1 << 30) : blockShape_;
  Ints parameterShape;
  if (axis_) {
    const auto axis = static_cast<size_t>(*axis_ < 0 ? *axis_ + std::ssize(shape) : *axis_);
    blocks.at(axis) = blockSize_.value_or(1);
    parameterShape = {shape[axis]};
  }
  if (blockSize_ || !blockShape_.empty()) parameterShape = gridOf(shape, blocks);
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].codes.size() != 1 && parts[i].shape != parameterShape) return std::nullopt;
  }
  std::vector<Meaning> meanings;
  meanings.reserve(static_cast<size_t>(countOf(shape)));
  for (int64_t i = 0; i < countOf(shape); ++i) meanings.push_back(meaningOf(parts, i, blocks));
  return meanings;
}

std::string QuantizedResult::differenceFrom(const Sample& like, const Ints& shape,
                                            const std::vector<Meaning>& expected) const {
  Sample codes{like.dtype, shape, {}, like.bitOrder};
  for (const Meaning& meaning : expected) codes.codes.push_back(meaning[0]);
  const std::string difference = parts_[0].differenceFrom(codes);
  return !difference.empty() || meanings() == expected ? difference : "other parameters";
}

bool areBlocks(const Ints& ids, const Ints& shape) {
  if (ids.empty()) return true;
  Ints blocks;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Ints place(shape.size());
    while (place[axis] < shape[axis] && ids[static_cast<size_t>(reference::indexOf(place, shape))] == ids[0])
      ++place[axis];
    blocks.push_back(place[axis]);
  }
  std::map<int64_t, int64_t> idOfBlock;
  std::map<int64_t, int64_t> blockOfId;
  for (size_t i = 0; i < ids.size(); ++i) {
    const int64_t block = blockOf(static_cast<int64_t>(i), shape, blocks);
    if (idOfBlock.emplace(block, ids[i]).first->second != ids[i]) return false;
    if (blockOfId.emplace(ids[i], block).first->second != block) return false;
  }
  return true;
}

}  // namespace tensorbits::testing
