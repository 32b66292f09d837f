#include "sparse/level_kernels.h"

#include <algorithm>

#include "core/simd.h"

namespace tensorbits::kernels {
namespace {

using Words = Vec<uint32_t>;

/// Each lane becomes the largest of itself and the lanes before it.
HWY_INLINE Words runningMaximum(Words lanes) {
  lanes = hn::Max(lanes, hn::Per4LaneBlockShuffle<2, 1, 0, 0>(lanes));
  return hn::Max(lanes, hn::Per4LaneBlockShuffle<1, 0, 0, 0>(lanes));
}

}  // namespace

size_t markSegments(std::span<const uint32_t> ends, uint32_t first, uint32_t limit, uint32_t stride, uint32_t* marks) {
  const uint32_t* const last = ends.data() + ends.size();
  const uint32_t* next = ends.data();
  uint32_t mark = 0;
  uint32_t previous = first;
  const auto markNext = [&] {
    if (*next < previous || *next > limit) return false;
    previous = *next++;
    marks[previous - first] = mark += stride;
    return true;
  };
  // Where rows are thin, there are far more segments than entries. Eight that do not fall need one look at the limit.
  const auto risesTo = [&](size_t at) {
    const Words four = load<uint32_t>(next + at);
    return four ^ hn::Max(four, load<uint32_t>(next + at - 1));
  };
  if (next == last || !markNext()) return 0;
  for (; last - next >= 8 && next[7] <= limit && !anyBitSet(risesTo(0) | risesTo(4)); next += 8)
    unrolled<8>([&](size_t i) { marks[next[i] - first] = mark += stride; });
  previous = next[-1];
  while (next != last && markNext()) continue;
  return static_cast<size_t>(next - ends.data());
}

IndexSummary locateEntries(std::span<const uint32_t> indices, uint32_t least, uint32_t stride, bool hasFewMarks,
                           uint32_t* marks, uint32_t* offsets) {
  const uint32_t* index = indices.data();
  const uint32_t* const end = index + indices.size();
  IndexSummary summary{0, true};
  uint32_t mark = 0;
  const auto locateOne = [&](bool rises) {
    summary = {std::max(summary.largest, *index), summary.ascends && (rises || *marks != 0)};
    mark = std::max(mark, std::exchange(*marks++, 0));
    *offsets++ = mark + *index++ * stride;
  };
  locateOne(*index >= least);

  const Words strides = splat(stride);
  const Words zeros = opaque(splat(0U));
  Words carried = splat(mark);
  Words largest = splat(summary.largest);
  Words leastRise = splat(1U);
  const auto locateFour = [&]<bool kMayBeMarked>(size_t at) __attribute__((always_inline)) {
    const Words four = load<uint32_t>(index + at);
    Words rises = four - hn::Min(four, load<uint32_t>(index - 1 + at));
    if constexpr (kMayBeMarked) {
      const Words marked = load<uint32_t>(marks + at);
      store(marks + at, zeros);
      rises |= marked;
      carried = hn::Max(carried, runningMaximum(marked));
    }
    store(offsets + at, carried + four * strides);
    if constexpr (kMayBeMarked) carried = hn::Broadcast<3>(carried);
    largest = hn::Max(largest, four);
    leastRise = hn::Min(leastRise, rises);
  };
  for (; end - index >= 8; index += 8, marks += 8, offsets += 8) {
    if (hasFewMarks && !anyBitSet(load<uint32_t>(marks) | load<uint32_t>(marks + 4))) {
      unrolled<2>([&](size_t i) { locateFour.operator()<false>(4 * i); });
    } else {
      unrolled<2>([&](size_t i) { locateFour.operator()<true>(4 * i); });
    }
  }
  mark = hn::GetLane(carried);
  summary = {hn::ReduceMax(kTag<uint32_t>, largest), summary.ascends && !anyBitSet(leastRise ^ splat(1U))};
  while (index != end) locateOne(index[0] > index[-1]);
  return summary;
}

void addToParents(const int64_t* bases, const uint32_t* parents, const uint32_t* indices, size_t count, int64_t stride,
                  int64_t* positions) {
  for (size_t i = 0; i < count; ++i) positions[i] = bases[parents[i]] + indices[i] * stride;
}

void spreadFromParents(const int64_t* bases, int64_t first, size_t count, int64_t size, int64_t stride,
                       int64_t* positions) {
  bases += first / size;
  for (int64_t index = first % size; count > 0; index = 0) {
    const auto siblings = static_cast<size_t>(std::min(size - index, static_cast<int64_t>(count)));
    auto position = static_cast<uint64_t>(*bases++ + index * stride);  // One step past the last may not fit int64.
    for (const int64_t* const end = positions + siblings; positions != end; position += static_cast<uint64_t>(stride))
      *positions++ = static_cast<int64_t>(position);
    count -= siblings;
  }
}

}  // namespace tensorbits::kernels
