#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Loops that keep some indices of a csr level. The first two list candidates without a branch for each entry.
namespace tensorbits::kernels {

/// Finds the picks that name an index. Links count picks from 1, and 0 ends a chain.
struct PickTable {
  /// A level that is no longer than the table has a slot for each index.
  uint32_t slotOf(int64_t index) const { return static_cast<uint32_t>(index ^ index >> 32) * multiplier >> shift; }

  const int64_t* picks = nullptr;
  const uint32_t* firstInSlot = nullptr;
  const uint32_t* nextInSlot = nullptr;
  uint32_t multiplier = 1;
  int shift = 0;
};

/// Lists the places of the indices that are among the `length` from `begin`. Returns how many.
size_t listInRange(std::span<const uint32_t> indices, uint32_t begin, uint32_t length, uint32_t* places);

/// Lists the places of the indices whose slots have picks. Returns how many.
size_t listMaybePicked(std::span<const uint32_t> indices, const PickTable& table, uint32_t* places);

/// Collects the entries that a range keeps, or once for each pick those that a table does.
struct EntryKeeper {
  struct Entries {
    uint32_t first;
    const uint32_t* indices;
    const int64_t* wideIndices;
    const uint32_t* parents;
    /// For each parent with a candidate, this receives the count of entries kept so far.
    uint32_t* ends;
  };

  /// Takes candidates until `count` has reached `limit`. Returns how many it took.
  size_t take(const Entries& entries, std::span<const uint32_t> candidates, size_t limit);
  /// Takes all that `listInRange` has found in the range, for which there is room.
  void takeRange(const Entries& entries, std::span<const uint32_t> places);

  int64_t begin;
  int64_t length;
  PickTable table;
  size_t indexBytes;
  uint32_t* nodes = nullptr;
  /// It has 8 bytes of room at each index.
  uint8_t* indices = nullptr;
  size_t count = 0;
};

/// Raises each number to the largest before it.
void carryMaximum(std::span<uint32_t> numbers);

}  // namespace tensorbits::kernels
