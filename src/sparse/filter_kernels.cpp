#include "sparse/filter_kernels.h"

#include <algorithm>

#include "core/simd.h"

namespace tensorbits::kernels {

size_t listInRange(std::span<const uint32_t> indices, uint32_t begin, uint32_t length, uint32_t* places) {
  constexpr uint32_t kAtOnce = 16;
  const auto count = static_cast<uint32_t>(indices.size());
  uint32_t* next = places;
  uint32_t i = 0;
  const auto begins = splat(begin);
  const auto last = splat(length - 1);
  for (; count - i >= kAtOnce; i += kAtOnce) {
    const auto within = [&](size_t quarter) {
      const auto offsets = load<uint32_t>(indices.data() + i + 4 * quarter) - begins;
      return lanesOf<int32_t>(hn::Min(offsets, last) == offsets);
    };
    uint32_t bits =
        signBits(narrow<int8_t>(narrow<int16_t>(within(0), within(1)), narrow<int16_t>(within(2), within(3))));
    if (bits == 0xffff) {
      unrolled<4>([&](size_t quarter) { store(next + 4 * quarter, hn::Iota(kTag<uint32_t>, 4 * quarter) + splat(i)); });
      next += kAtOnce;
      continue;
    }
    for (; bits != 0; bits &= bits - 1) *next++ = i + static_cast<uint32_t>(std::countr_zero(bits));
  }
  for (; i < count; ++i) {
    *next = i;
    next += indices[i] - begin < length ? 1 : 0;
  }
  return static_cast<size_t>(next - places);
}

size_t listMaybePicked(std::span<const uint32_t> indices, const PickTable& table, uint32_t* places) {
  const PickTable own = table;
  uint32_t* next = places;
  uint32_t i = 0;
  const auto listOne = [&](size_t /*round*/) {
    *next = i;
    next += own.firstInSlot[own.slotOf(indices[i++])] != 0 ? 1 : 0;
  };
  while (indices.size() - i >= 4) unrolled<4>(listOne);
  while (i < indices.size()) listOne(0);
  return static_cast<size_t>(next - places);
}

size_t EntryKeeper::take(const Entries& given, std::span<const uint32_t> candidates, size_t limit) {
  const Entries entries = given;
  EntryKeeper own = *this;
  size_t taken = 0;
  for (; taken < candidates.size() && own.count < limit; ++taken) {
    const uint32_t entry = candidates[taken];
    const int64_t index = entries.wideIndices != nullptr ? entries.wideIndices[entry] : entries.indices[entry];
    const auto keepAs = [&](int64_t newIndex) {
      storeAt(own.indices + own.count * own.indexBytes, 0, newIndex);
      own.nodes[own.count++] = entries.first + entry;
    };
    if (own.table.picks == nullptr) {
      if (static_cast<uint64_t>(index - own.begin) < static_cast<uint64_t>(own.length)) keepAs(index - own.begin);
    } else {
      for (uint32_t link = own.table.firstInSlot[own.table.slotOf(index)]; link != 0;
           link = own.table.nextInSlot[link - 1]) {
        if (own.table.picks[link - 1] == index) keepAs(link - 1);
      }
    }
    entries.ends[entries.parents[entry]] = static_cast<uint32_t>(own.count);
  }
  count = own.count;
  return taken;
}

void EntryKeeper::takeRange(const Entries& given, std::span<const uint32_t> places) {
  const Entries entries = given;
  const auto lowest = static_cast<uint32_t>(begin);
  uint32_t* const node = nodes + count;
  auto* const index = reinterpret_cast<uint32_t*>(indices) + count;
  const auto before = static_cast<uint32_t>(count);
  const auto size = static_cast<uint32_t>(places.size());
  count += size;
  for (uint32_t i = 0; i < size;) {
    const uint32_t entry = places[i];
    const uint32_t parent = entries.parents[entry];
    // In a long segment, the entries of a range are neighbours.
    if (size - i >= 8 && places[i + 7] == entry + 7 && entries.parents[entry + 7] == parent) {
      unrolled<2>([&](size_t half) {
        store(node + i + 4 * half, load<uint32_t>(&places[i + 4 * half]) + splat(entries.first));
        store(index + i + 4 * half, load<uint32_t>(entries.indices + entry + 4 * half) - splat(lowest));
      });
      i += 8;
    } else {
      node[i] = entries.first + entry;
      index[i++] = entries.indices[entry] - lowest;
    }
    entries.ends[parent] = before + i;
  }
}

void carryMaximum(std::span<uint32_t> numbers) {
  uint32_t largest = 0;
  for (uint32_t& number : numbers) number = largest = std::max(largest, number);
}

}  // namespace tensorbits::kernels
