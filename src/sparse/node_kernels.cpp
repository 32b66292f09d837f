#include "sparse/node_kernels.h"

#include <algorithm>

#include "core/bytes.h"

namespace tensorbits::kernels {

NodeBounds boundsOf(const uint32_t* firsts, size_t count, size_t stride) {
  NodeBounds bounds{firsts[0], firsts[0]};
  const uint32_t* const end = firsts + count * stride;
  for (; firsts != end && *firsts >= bounds.highest; firsts += stride) bounds.highest = *firsts;
  for (; firsts != end; firsts += stride)
    bounds = {std::min(bounds.lowest, *firsts), std::max(bounds.highest, *firsts), false};
  return bounds;
}

size_t copyHeldNodes(HeldNodes held, std::span<const uint32_t> nodes, uint8_t* out) {
  size_t copied = 0;
  withItemSize(held.nodeBytes, [=, &copied]<size_t kSize>() {
    const size_t size = kSize == 0 ? held.nodeBytes : kSize;
    size_t i = 0;
    for (; i < nodes.size() && nodes[i] - held.first < held.count; ++i)
      copyItem<kSize>(out + i * size, held.bytes + (nodes[i] - held.first) * size, size);
    copied = i;
  });
  return copied;
}

size_t copyHeldRuns(HeldNodes held, std::span<const NodeRun> runs, uint32_t place, uint32_t limit, uint8_t* out) {
  size_t i = 0;
  for (; i < runs.size() && runs[i].end <= limit; place = runs[i++].end) {
    const uint32_t offset = runs[i].first - held.first;
    const uint32_t count = runs[i].end - place;
    if (offset >= held.count || count > held.count - offset) break;
    copyShort(out, held.bytes + offset * held.nodeBytes, count * held.nodeBytes);
    out += count * held.nodeBytes;
  }
  return i;
}

void findNodes(const NodeRun* runs, std::span<uint32_t> places) {
  uint32_t start = 0;
  for (uint32_t& place : places) {
    while (place >= runs->end) start = runs++->end;
    place += runs->first - start;
  }
}

bool SegmentJoiner::add(const uint32_t* starts, const uint32_t* ends, size_t count, uint32_t bound) {
  SegmentJoiner state = *this;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t start = starts[i];
    const uint32_t end = ends[i];
    if (start > end || end >= bound) return false;
    state.total += end - start;
    *state.nextEnd++ = static_cast<uint32_t>(state.total);
    if (start == end) continue;
    if (start != state.lastEnd) state.runs[state.runCount++].first = start;
    state.runs[state.runCount - 1].end = static_cast<uint32_t>(state.total);
    state.lastEnd = end;
  }
  *this = state;
  return true;
}

}  // namespace tensorbits::kernels
