#include "sparse/matrix_kernels.h"

#include "core/simd.h"

namespace tensorbits::kernels {

bool tallyRows(MatrixEntries entries, uint32_t rowBound, uint32_t columnBound, RowTally* tallies) {
  for (size_t i = 0, end = entries.count * entries.stride; i < end; i += entries.stride) {
    const uint32_t row = entries.rows[i];
    const uint32_t column = entries.firstColumn + entries.columns[i];
    if (row >= rowBound || column >= columnBound || column < tallies[row].leastColumn) return false;
    tallies[row] = {tallies[row].next + 1, column + 1};
  }
  return true;
}

void startRows(std::span<RowTally> tallies) {
  uint32_t total = 0;
  for (RowTally& tally : tallies) total += std::exchange(tally.next, total);
}

bool placeRecords(MatrixEntries entries, const uint8_t* values, size_t valueBytes, std::span<RowTally> tallies,
                  uint8_t* records, uint32_t recordCount) {
  return withElementSize(valueBytes, [=]<size_t kSize>() {
    const uint8_t* value = values;
    for (size_t i = 0, end = entries.count * entries.stride; i < end; i += entries.stride, value += kSize) {
      const uint32_t row = entries.rows[i];
      if (row >= tallies.size()) return false;
      const uint32_t place = tallies[row].next++;
      if (place >= recordCount) return false;
      uint8_t* const record = records + place * (sizeof(uint32_t) + kSize);
      storeAt(record, 0, entries.firstColumn + entries.columns[i]);
      std::memcpy(record + sizeof(uint32_t), value, kSize);
    }
    return true;
  });
}

void pairCoordinates(const uint32_t* rows, uint32_t firstRow, const uint32_t* columns, size_t count, uint8_t* pairs) {
  const auto firstRows = splat(firstRow);
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const auto fourRows = load<uint32_t>(rows + i) + firstRows;
    const auto fourColumns = load<uint32_t>(columns + i);
    store(pairs + 8 * i, zipLower(fourRows, fourColumns));
    store(pairs + 8 * i + kVectorBytes, zipUpper(fourRows, fourColumns));
  }
  for (; i < count; ++i) storeAt(pairs, i, uint64_t{columns[i]} << 32 | (firstRow + rows[i]));
}

}  // namespace tensorbits::kernels
