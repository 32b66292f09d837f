#include "sparse_choices.h"

#include <algorithm>

#include "support/reference.h"

namespace tensorbits::testing {

SparseSample chooseLevels(Choices& choices, Ints& shape, Ints& blockShape) {
  SparseSample layout;
  Ints sizes = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    blockShape.push_back(countOf(shape) < 600 ? choices.pick<int64_t>({1, 1, 2, 3, 4}) : 1);
    shape[axis] *= blockShape[axis];
    if (blockShape[axis] > 1) layout.blockMap.push_back(static_cast<int64_t>(axis));
    if (blockShape[axis] > 1) sizes.push_back(blockShape[axis]);
  }
  layout.traversalOrder = choices.permutation(shape.size());
  if (choices.oneIn(2)) std::sort(layout.traversalOrder.begin(), layout.traversalOrder.end());
  for (const int64_t block : choices.permutation(layout.blockMap.size(), std::ssize(shape)))
    layout.traversalOrder.push_back(block);
  for (const int64_t dimension : layout.traversalOrder) {
    layout.levels.push_back(
        {choices.oneIn(dimension < std::ssize(shape) ? 2 : 4), sizes[static_cast<size_t>(dimension)]});
  }
  return layout;
}

void disturb(Choices& choices, SparseSample& sparse) {
  SparseSample::Level& level = sparse.levels[choices.index(sparse.levels.size())];
  Ints& list = choices.oneIn(4) ? level.segments : level.indices;
  if (list.empty()) return;
  const size_t i = choices.index(list.size());
  switch (choices.between(0, 5)) {
    case 0:
      list[i] = choices.between(-1, level.size + 1);
      break;
    case 1:
      list.resize(choices.oneIn(2) ? list.size() - 1 : list.size() + 1);
      break;
    default:
      std::swap(list[i], list[i == 0 ? 0 : i - 1]);
  }
}

DType chooseIndexType(Choices& choices) {
  return choices.pick<DType>({kInt32, kInt64, kInt16, kUint16, kUint32, kFloat64, uintType(19)});
}

void reverseLastLevel(SparseSample& sparse) {
  SparseSample::Level& level = sparse.levels.back();
  for (size_t i = 1; i < level.segments.size(); ++i) {
    std::reverse(level.indices.begin() + level.segments[i - 1], level.indices.begin() + level.segments[i]);
    std::reverse(sparse.values.codes.begin() + level.segments[i - 1], sparse.values.codes.begin() + level.segments[i]);
  }
}

SparseSample chooseSparse(Choices& choices, const Sample& dense, const SparseSample& layout) {
  Sample thinned = dense;
  const int64_t odds = choices.pick<int64_t>({1, 2, 2, 10, 200});
  for (uint64_t& code : thinned.codes) {
    if (choices.bits(16) % odds != 0) code = reference::codeOf(layout.fill, dense.dtype);
  }
  SparseSample sparse = reference::sparsify(thinned, layout);
  if (choices.oneIn(3)) reverseLastLevel(sparse);
  sparse.values = choices.laidOut(sparse.values);
  return sparse;
}

}  // namespace tensorbits::testing
