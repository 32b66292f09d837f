#include "elements/lane_tables.h"

#include "elements/bit_places.h"

namespace tensorbits::kernels {
namespace {

template <class Table>
struct Kept {
  size_t key;
  std::array<Table, 2> tables;
};

/// Calls `visit(half, at, place, firstByte)` for eight values: the table that serves each, the offset of its lane,
/// where it lies, and the stream byte that the table counts from.
template <class Visit>
void forEachLane(size_t laneSize, size_t bits, bool msb, Visit visit) {
  for (size_t index = 0; index < 8; ++index) {
    const size_t half = index * laneSize / kVectorBytes;
    visit(half, index * laneSize % kVectorBytes, BitPlace(static_cast<int>(index), static_cast<int>(bits), msb),
          static_cast<int>(half * bits / 2));
  }
}

}  // namespace

const std::array<UnpackTable, 2>& unpackTables(size_t bits, bool msb) {
  thread_local Kept<UnpackTable> kept{};
  if (const size_t key = 2 * bits + (msb ? 1 : 0); std::exchange(kept.key, key) == key) return kept.tables;
  kept.tables.fill({emptyByteTable(), emptyByteTable(), {}});
  forEachLane(bits <= 16 ? 2 : 4, bits, msb, [bits](size_t half, size_t at, BitPlace place, int firstByte) {
    UnpackTable& table = kept.tables[half];
    storeAt(&table.factors[at], 0, static_cast<uint16_t>(256 >> place.shift));
    for (int k = 0; k < place.byteCount; ++k)
      (k == 0 || bits <= 8 ? table.low[at + k] : table.high[at + k - 1]) = place.byte(k) - firstByte;
  });
  return kept.tables;
}

const std::array<PackTable, 2>& packTables(size_t laneSize, size_t bits, bool msb) {
  thread_local Kept<PackTable> kept{};
  if (const size_t key = 8 * bits + laneSize + (msb ? 1 : 0); std::exchange(kept.key, key) == key) return kept.tables;
  kept.tables.fill({emptyByteTable(), emptyByteTable(), emptyByteTable(), {}});
  forEachLane(laneSize, bits, msb, [laneSize](size_t half, size_t at, BitPlace place, int firstByte) {
    PackTable& table = kept.tables[half];
    table.factors[at] = 1 << place.shift;
    for (int k = 0; k < place.byteCount; ++k) {
      const bool spills = k == static_cast<int>(laneSize);
      ByteTable& source = spills ? table.spilled : at / laneSize % 2 == 0 ? table.even : table.odd;
      source[place.byte(k) - firstByte] = at + (spills ? 1 : k);
    }
  });
  return kept.tables;
}

}  // namespace tensorbits::kernels
