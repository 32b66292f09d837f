#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Loops over lists of the nodes of a level.
namespace tensorbits::kernels {

/// Consecutive nodes from `first`. They take the places of their list from the `end` of the run before up to `end`.
struct NodeRun {
  uint32_t first;
  uint32_t end;
};

struct NodeBounds {
  uint32_t lowest;
  uint32_t highest;
  bool ascend = true;
};

/// Sums up the first nodes of `count` items, which lie `stride` words apart.
NodeBounds boundsOf(const uint32_t* firsts, size_t count, size_t stride);

/// What is in memory of an array that has `nodeBytes` for each node: `count` nodes from `first`.
struct HeldNodes {
  const uint8_t* bytes = nullptr;
  uint32_t first = 0;
  uint32_t count = 0;
  size_t nodeBytes = 0;
};

/// Copies the leading nodes that are held. Returns how many.
size_t copyHeldNodes(HeldNodes held, std::span<const uint32_t> nodes, uint8_t* out);

/// Copies the leading runs that are held and end by `limit`. The first starts at `place`. Returns how many.
size_t copyHeldRuns(HeldNodes held, std::span<const NodeRun> runs, uint32_t place, uint32_t limit, uint8_t* out);

/// Turns ascending places in a list of runs into the nodes that are there.
void findNodes(const NodeRun* runs, std::span<uint32_t> places);

/// Strings segments together, and lists their entries as runs.
struct SegmentJoiner {
  /// Returns false if a segment falls or reaches `bound`. `total` may pass 32 bits, and the rest then means nothing.
  bool add(const uint32_t* starts, const uint32_t* ends, size_t count, uint32_t bound);

  uint32_t* nextEnd;
  NodeRun* runs;
  size_t runCount = 0;
  int64_t total = 0;
  uint32_t lastEnd = UINT32_MAX;
};

}  // namespace tensorbits::kernels
