#pragma once

#include <array>
#include <span>

#include "compute/float_kernels.h"

// Sums over the entries of a sparse matrix. They are in float64, as fetching the query's elements costs more than that.
namespace tensorbits::kernels {

/// Consecutive rows of blocks. A block is row-major, and in CSR it has one element.
struct CompressedRows {
  /// Where each row's blocks end, counted so that the first starts at `begin`.
  std::span<const uint32_t> ends;
  uint32_t begin;
  /// Both start with the first row's first block. The values are float32.
  const uint32_t* columns;
  const uint8_t* values;
  size_t height;
  size_t width;
};

/// How many of the first `ends` are from `begin` to `limit`, and do not fall.
size_t countRowsWithin(std::span<const uint32_t> ends, uint32_t begin, uint32_t limit);

/// Whether the columns ascend in each row, and stay below `bound`, which int32 holds. There is at least one.
bool ascendWithin(const CompressedRows& rows, uint32_t bound);

/// These two add to `height` sums for each row of blocks.
void addProducts(const CompressedRows& rows, const double* query, double* sums);
void addSquares(const CompressedRows& rows, double* sums);

/// A sum that terms can be taken out of again, with NaN and infinities among them, and almost without rounding.
class Tally {
 public:
  /// `times` is 1, or -1 to take the term out.
  void add(double term, int times);
  double sum() const;

 private:
  enum Class : uint8_t { kOther, kNaN, kAbove, kBelow };

  double high_ = 0;
  double low_ = 0;
  /// Of the terms that are not 0.
  std::array<int64_t, 4> counts_{};
};

struct MatrixEntry {
  size_t row;
  size_t column;
};

/// Splits row-major positions, counted from `begin`, until one is `end` or more. Returns how many it took.
size_t splitPositions(std::span<const int64_t> positions, int64_t begin, int64_t end, int64_t columns,
                      MatrixEntry* entries);

/// The sums of one query with a band of rows, whose entries come in any order.
struct BandSums {
  Term term;
  /// Null stands for zeros.
  const double* query;
  double* sums;
  /// For each row, the terms of the columns that have had no entry. Null where those add nothing.
  Tally* absentTerms;
  double absent;
};

/// The terms of a row without entries.
Tally tallyAbsent(const BandSums& band, size_t columns);

void startBand(const BandSums& band, size_t rows, const Tally& emptyRow);
void addEntries(const BandSums& band, std::span<const MatrixEntry> entries, const uint8_t* doubles);
/// Adds what is left of the absent terms to the sums.
void finishBand(const BandSums& band, size_t rows);

}  // namespace tensorbits::kernels
