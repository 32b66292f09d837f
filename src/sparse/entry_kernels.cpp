#include "sparse/entry_kernels.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/bytes.h"

namespace tensorbits::kernels {

void makeEntries(const int64_t* positions, uint32_t first, std::span<Entry> entries) {
  for (Entry& entry : entries) entry = {positions == nullptr ? 0 : *positions++, first++};
}

size_t countAscending(std::span<const Entry> entries, bool strictly) {
  size_t count = 0;
  for (int64_t least = 0; count < entries.size() && entries[count].position >= least; ++count)
    least = entries[count].position + (strictly ? 1 : 0);
  return count;
}

void sortByDigit(std::span<const Entry> entries, int shift, int bits, Entry* sorted) {
  const size_t digits = size_t{1} << bits;
  const auto digitOf = [=](const Entry& entry) { return static_cast<size_t>(entry.position >> shift) & (digits - 1); };
  std::array<uint32_t, 1 << kWidestDigit> starts;
  std::fill_n(starts.begin(), digits, 0);
  for (const Entry& entry : entries) ++starts[digitOf(entry)];
  uint32_t total = 0;
  for (size_t digit = 0; digit < digits; ++digit) total += std::exchange(starts[digit], total);
  for (const Entry& entry : entries) sorted[starts[digitOf(entry)]++] = entry;
}

size_t listDistinct(std::span<const Entry> entries, int64_t previous, int64_t* positions) {
  size_t count = 0;
  for (const Entry& entry : entries) {
    positions[count] = entry.position;
    count += entry.position != previous ? 1 : 0;
    previous = entry.position;
  }
  return count;
}

size_t splitLevel(std::span<int64_t> positions, int64_t size, uint8_t* indices, size_t indexBytes, uint32_t* segments) {
  size_t parents = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    const int64_t parent = positions[i] / size;
    storeAt(indices + i * indexBytes, 0, positions[i] - parent * size);
    if (parents > 0 && parent == positions[parents - 1]) continue;
    segments[parents] = static_cast<uint32_t>(i);
    positions[parents++] = parent;
  }
  segments[parents] = static_cast<uint32_t>(positions.size());
  return parents;
}

}  // namespace tensorbits::kernels
