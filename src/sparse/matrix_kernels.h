#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Loops over the entries of a matrix whose coordinates fit 32 bits.
namespace tensorbits::kernels {

/// Entry `i` is in row `rows[i * stride]` and column `firstColumn + columns[i * stride]`.
struct MatrixEntries {
  const uint32_t* rows;
  const uint32_t* columns;
  size_t count;
  size_t stride = 1;
  uint32_t firstColumn = 0;
};

struct RowTally {
  uint32_t next;  ///< First the count of the row's entries, then the place of its next record.
  uint32_t leastColumn;
};

/// Counts entries by row. Returns false at one that is out of bounds, or not to the right of those before in its row.
bool tallyRows(MatrixEntries entries, uint32_t rowBound, uint32_t columnBound, RowTally* tallies);

/// Turns counts into the places where rows start.
void startRows(std::span<RowTally> tallies);

/// Puts each entry's column and value in the next record of its row. Returns false at a row or a place out of bounds.
bool placeRecords(MatrixEntries entries, const uint8_t* values, size_t valueBytes, std::span<RowTally> tallies,
                  uint8_t* records, uint32_t recordCount);

/// Writes `firstRow + rows[i]` and `columns[i]` for each entry.
void pairCoordinates(const uint32_t* rows, uint32_t firstRow, const uint32_t* columns, size_t count, uint8_t* pairs);

}  // namespace tensorbits::kernels
