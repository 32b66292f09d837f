#include "sparse/mask.h"

#include "elements/element_reader.h"
#include "elements/element_writer.h"
#include "sparse/level_rules.h"
#include "sparse/mask_kernels.h"

namespace tensorbits {
namespace {

/// Rows shorter than this are listed together, in stretches that `placeInRows` can take.
constexpr int64_t kShortRow = 256;
constexpr size_t kLongestStretch = 1 << 16;

uint32_t* reserveWords(Appender& appender, size_t count) {
  return reinterpret_cast<uint32_t*>(appender.reserve(count));
}

}  // namespace

Status Mask::allocate(int64_t size) {
  size_ = size;
  return buffer_.allocateZeroed((size / 64 + 2) * 8);
}

Status Mask::markPresent(const Operand& elements, uint64_t fill) {
  TB_TRY(allocate(elements.count));
  ElementReader reader(elements);
  const size_t window = (elements.window(elements.elementSize()) + 63) / 64 * 64;
  for (const auto [first, count] : Pieces(0, elements.count, window)) {
    kernels::markDifferent(reader.read(first, count), count, elements.elementSize(), fill, words() + first / 64);
  }
  return {};
}

Status Mask::markRoot() {
  TB_TRY(allocate(1));
  kernels::flipBit(words(), 0);
  return {};
}

int64_t Mask::count() const { return kernels::countBits(words(), static_cast<size_t>(divideRoundingUp(size_, 64))); }

Status Mask::writeLevel(size_t level, int64_t size, const Mask& ancestors, int64_t parentsEach, size_t window,
                        AnyOutput& result) const {
  const int64_t entries = count();
  const int64_t segmentCount = ancestors.count() * parentsEach + 1;
  TB_TRY(checkIndexable(size, entries));
  Appender segments;
  TB_TRY(segments.open(result.part(Part::kSegments, level), {indexTypeFor(entries), {&segmentCount, 1}}, 2 * window));
  segments.append(0, entries == 0 ? segmentCount : 1);
  kernels::BitCounter counter{words()};
  Buffer buffer;
  for (const auto [firstAncestor, stretch] : Pieces(0, entries == 0 ? 0 : ancestors.size(), window)) {
    const size_t room = stretch + kernels::kListSlack;
    uint32_t* present = parentsEach == 1 ? reserveWords(segments, room) : buffer.reserve<uint32_t>(room);
    const size_t count = kernels::listBits(ancestors.words(), firstAncestor, stretch, 0, present);
    if (parentsEach == 1) {
      counter.countBeforePicked((firstAncestor + 1) * size, size, count, present);
      segments.commit(count);
      continue;
    }
    for (size_t i = 0; i < count; ++i) {
      const int64_t firstParent = (firstAncestor + present[i]) * parentsEach;
      for (const auto [parent, parents] : Pieces(firstParent, firstParent + parentsEach, window)) {
        counter.countBefore((parent + 1) * size, size, parents, reserveWords(segments, parents));
        segments.commit(parents);
      }
    }
  }
  segments.flush();
  return writeIndices(size, entries, window, result.part(Part::kIndices, level));
}

Status Mask::writeIndices(int64_t size, int64_t entries, size_t window, Output& result) const {
  Appender indices;
  TB_TRY(indices.open(result, {indexTypeFor(size), {&entries, 1}}, 2 * window));
  if (entries == 0) return {};
  const auto rows = size < kShortRow ? static_cast<int64_t>(std::min(window, kLongestStretch)) / size : 0;
  const int64_t stretch = std::max<int64_t>(rows, 1) * size;
  for (int64_t begin = 0; begin < size_; begin += stretch) {
    for (const auto [first, count] : Pieces(0, std::min(stretch, size_ - begin), window)) {
      uint32_t* positions = reserveWords(indices, count + kernels::kListSlack);
      const size_t present = kernels::listBits(words(), begin + first, count, static_cast<uint32_t>(first), positions);
      if (rows > 1) kernels::placeInRows(positions, present, static_cast<uint32_t>(size));
      indices.commit(present);
    }
  }
  indices.flush();
  return {};
}

}  // namespace tensorbits
