#include "forms/blocks.h"

#include <utility>

namespace tensorbits {
namespace {

/// An axis that stands for neighbouring ones whose groups are blocks of their elements in row-major order.
struct FusedAxis {
  int64_t size = 1;
  int64_t block = 1;

  /// Takes in the next axis outwards, if that keeps the groups.
  bool absorb(int64_t outerSize, int64_t outerBlock) {
    if (outerSize > 1 && block < size && (outerBlock > 1 || size % block != 0)) return false;
    if (block == size) block *= outerBlock;
    size *= outerSize;
    return true;
  }

  /// Gives up its innermost `innerSize` as an axis, if that keeps the groups. Returns that axis's block, or 0.
  int64_t release(int64_t innerSize) {
    if (size % innerSize != 0) return 0;
    size /= innerSize;
    if (block % innerSize == 0) {
      block /= innerSize;
      return innerSize;
    }
    return size == 1 || innerSize % block == 0 ? std::exchange(block, 1) : 0;
  }
};

}  // namespace

Dims Blocks::gridOf(IntList shape) const {
  Dims grid;
  for (size_t i = 0; i < shape.size(); ++i) grid.push(sizes[i] == kWhole ? 1 : divideRoundingUp(shape[i], sizes[i]));
  return grid;
}

Grouping Blocks::groupingOf(IntList shape, Dims& storage) const {
  const size_t rank = shape.size();
  const Dims grid = gridOf(shape);
  // A bit for each axis that does not have exactly one group, and for each whose blocks are longer than 1.
  uint64_t divided = 0;
  uint64_t blocked = 0;
  storage = sizes;
  for (size_t i = 0; i < rank; ++i) {
    if (sizes[i] == kWhole) storage[i] = std::max<int64_t>(shape[i], 1);
    if (grid[i] != 1) divided |= uint64_t{1} << i;
    if (std::min(sizes[i], shape[i]) > 1) blocked |= uint64_t{1} << i;
  }
  if (rank == 0) return {};
  const auto onlyOne = [&](uint64_t axes) { return axes == 0 ? std::min(axis, rank - 1) : std::countr_zero(axes); };
  const size_t dividedAxis = onlyOne(divided);
  const size_t blockedAxis = onlyOne(blocked);
  const bool saysAxis = std::popcount(divided) <= 1 && (blocked >> dividedAxis & 1) == 0;
  const bool saysBlockSize = std::popcount(blocked) <= 1;

  if (wording == Wording::kBlockShape) return {.blockShape = storage};
  if (wording != Wording::kBlockSize || !saysBlockSize) {
    if (divided == 0 && (wording != Wording::kAxis || !saysAxis)) return {};
    if (saysAxis) return {.axis = dividedAxis};
  }
  if (saysBlockSize) return {.axis = blockedAxis, .blockSize = storage[blockedAxis]};
  return {.blockShape = storage};
}

bool reshapeBlocks(const Blocks& blocks, IntList from, IntList to, Blocks& reshaped) {
  reshaped = {Dims(to.size(), 1), blocks.wording, blocks.wording == Blocks::Wording::kAxis ? 0 : to.size()};
  // Without elements there is nothing to keep, and blocks of 1 need no parameters.
  if (productOf(from) == 0) return !to.empty();
  FusedAxis fused;
  size_t unused = from.size();
  for (size_t axis = to.size(); axis-- > 0;) {
    for (; unused > 0; --unused) {
      const int64_t size = from[unused - 1];
      if (!fused.absorb(size, std::min(size, blocks.sizes[unused - 1]))) break;
    }
    reshaped.sizes[axis] = fused.release(to[axis]);
    if (reshaped.sizes[axis] == 0) return false;
  }
  return true;
}

}  // namespace tensorbits
