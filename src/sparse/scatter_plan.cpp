#include "sparse/scatter_plan.h"

namespace tensorbits {
namespace {

/// A slab of up to this many windows still fits a cache, so it is not worth a pass over the indices to shorten it.
constexpr int64_t kCachedSlabWindows = 8;
/// However large a caller makes the windows, byte offsets within many of them must fit 32 bits.
constexpr size_t kLongestWindow = 1 << 20;

}  // namespace

ScatterPlan::ScatterPlan(const SparseOperand& sparse) : totalRuns(productOf(sparse.shape)) {
  const size_t window = std::min(sparse.values.window(sparse.values.elementSize()), kLongestWindow);
  // A csr level at the top becomes the one row of a matrix.
  levels_[levelCount_++] = denseLevel(1, totalRuns);
  simplifyLevels(sparse.levels());
  splitOffBlock(window, sparse.values.elementSize());
  totalRuns /= static_cast<int64_t>(runElements);
  windowRuns = static_cast<int64_t>(std::max<size_t>(1, window / runElements));
}

/// Drops dense levels of size 1 and fuses dense neighbours that are neighbours in the result too.
void ScatterPlan::simplifyLevels(std::span<const Level> given) {
  for (const Level& level : given) {
    if (level.csr == nullptr && level.size == 1) continue;
    Level& outer = levels_[levelCount_ - 1];
    if (level.csr == nullptr && outer.csr == nullptr &&
        (outer.size == 1 || outer.stride == level.size * level.stride)) {
      outer = denseLevel(outer.size * level.size, level.stride);
    } else {
      levels_[levelCount_++] = level;
    }
  }
}

void ScatterPlan::splitOffBlock(size_t window, size_t elementSize) {
  // Offsets within a block must fit `size_t`, which may have 32 bits.
  const auto fitsBlock = [&](const Level& level) {
    return level.csr == nullptr && level.size <= static_cast<int64_t>(window / blockElements) &&
           level.size * level.stride <= INT32_MAX / static_cast<int64_t>(kMaxLevels);
  };
  size_t end = levelCount_;
  while (levelCount_ > 0 && fitsBlock(levels_[levelCount_ - 1]))
    blockElements *= static_cast<size_t>(levels_[--levelCount_].size);
  if (levelCount_ < end && levels_[end - 1].stride == 1) runElements = static_cast<size_t>(levels_[--end].size);
  for (size_t i = 0; i < end && runElements > 1; ++i) levels_[i].stride /= static_cast<int64_t>(runElements);

  const size_t runs = blockElements / runElements;
  auto* offsets = runOffsets_.reserve<size_t>(runs);
  Odometer block;
  for (size_t i = levelCount_; i < end; ++i) block.addAxis(levels_[i].size, levels_[i].stride, 0);
  for (size_t run = 0; run < runs; ++run, block.next()) offsets[run] = static_cast<size_t>(block.first);
  pattern = {runElements * elementSize, {offsets, runs}};
}

Status ScatterPlan::findOrderedSlab(int64_t& slabRuns) {
  slabRuns = totalRuns;
  for (size_t i = 0; i < levelCount_ && slabRuns > windowRuns; ++i) {
    Level& level = levels_[i];
    if (level.size == 1) continue;
    if (level.size * level.stride != slabRuns) break;
    if (slabRuns > kCachedSlabWindows * windowRuns) TB_TRY(level.check());
    if (level.order != IndexOrder::kAscending) break;
    slabRuns = level.stride;
  }
  return {};
}

}  // namespace tensorbits
