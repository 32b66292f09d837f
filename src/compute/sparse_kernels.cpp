#include "compute/sparse_kernels.h"

#include <algorithm>
#include <cmath>

#include "compute/double_lanes.h"

namespace tensorbits::kernels {
namespace {

HWY_NOINLINE void addProductsOfElements(const CompressedRows& rows, const double* query, double* sums) {
  const uint32_t* column = rows.columns;
  const uint8_t* value = rows.values;
  uint32_t begin = rows.begin;
  for (const uint32_t end : rows.ends) {
    size_t left = end - std::exchange(begin, end);
    double sum = 0;
    if (left >= 8) {
      std::array<Doubles, 4> parts;
      unrolled<4>([&](size_t i) { parts[i] = splat(0.0); });
      for (; left >= 8; left -= 8, column += 8, value += 8 * sizeof(float)) {
        unrolled<4>([&](size_t i) {
          const auto two = loadAt<uint64_t>(column, i);
          const Doubles x = hn::InsertLane(splat(query[static_cast<uint32_t>(two)]), 1, query[two >> 32]);
          parts[i] += x * loadTwoFloats(value + 2 * i * sizeof(float));
        });
      }
      sum = sumOfLanes((parts[0] + parts[1]) + (parts[2] + parts[3]));
    }
    for (; left > 0; --left, value += sizeof(float)) sum += query[*column++] * loadAt<float>(value);
    *sums++ += sum;
  }
}

HWY_NOINLINE void addProductsOfBlocks(const CompressedRows& given, const double* query, double* sums) {
  const CompressedRows rows = given;
  const size_t blockBytes = rows.height * rows.width * sizeof(float);
  const size_t whole = rows.width / 4 * 4;
  size_t first = 0;
  for (const uint32_t end : rows.ends) {
    const size_t last = end - rows.begin;
    for (size_t line = 0; line < rows.height; ++line) {
      // A strip of the blocks' columns at a time, so that the inner loop is the long one.
      const auto overBlocks = [&](size_t strip, auto add) __attribute__((always_inline)) {
        const uint8_t* value = rows.values + first * blockBytes + (line * rows.width + strip) * sizeof(float);
        for (size_t block = first; block < last; ++block, value += blockBytes)
          add(query + strip + rows.columns[block] * rows.width, value);
      };
      std::array parts{splat(0.0), splat(0.0)};
      for (size_t strip = 0; strip < whole; strip += 4) {
        overBlocks(strip, [&](const double* x, const uint8_t* value) {
          unrolled<2>([&](size_t i) { parts[i] += load<double>(x + 2 * i) * loadTwoFloats(value + 8 * i); });
        });
      }
      double sum = sumOfLanes(parts[0] + parts[1]);
      for (size_t strip = whole; strip < rows.width; ++strip)
        overBlocks(strip, [&](const double* x, const uint8_t* value) { sum += *x * loadAt<float>(value); });
      *sums++ += sum;
    }
    first = last;
  }
}

/// How many columns, taken as signed, are above the one before them.
HWY_NOINLINE size_t countRises(const uint32_t* columns, size_t count) {
  const uint32_t* const end = columns + count;
  Vec<int32_t> negated = splat(0);
  for (; end - columns > 16; columns += 16) {
    const auto rises = [&](size_t i) {
      return lanesOf<int32_t>(load<int32_t>(columns + 4 * i + 1) > load<int32_t>(columns + 4 * i));
    };
    negated += opaque((rises(0) + rises(1)) + (rises(2) + rises(3)));
  }
  auto rises = static_cast<size_t>(-hn::ReduceSum(kTag<int32_t>, negated));
  for (; end - columns > 1; ++columns) rises += loadAt<int32_t>(columns, 1) > loadAt<int32_t>(columns) ? 1 : 0;
  return rises;
}

double termOf(const BandSums& band, size_t column, double number) {
  const double x = band.query == nullptr ? 0 : band.query[column];
  return band.term == Term::kProduct ? x * number : (x - number) * (x - number);
}

}  // namespace

size_t countRowsWithin(std::span<const uint32_t> ends, uint32_t begin, uint32_t limit) {
  size_t rows = 0;
  while (rows < ends.size() && ends[rows] >= begin && ends[rows] <= limit) begin = ends[rows++];
  return rows;
}

bool ascendWithin(const CompressedRows& rows, uint32_t bound) {
  const size_t count = rows.ends.back() - rows.begin;
  size_t expected = count - 1;
  size_t first = 0;
  for (const uint32_t end : rows.ends) {
    const size_t last = end - rows.begin;
    if (last == first) continue;
    if (rows.columns[first] >= bound || rows.columns[last - 1] >= bound) return false;
    if (first > 0 && rows.columns[first] <= rows.columns[first - 1]) --expected;
    first = last;
  }
  return countRises(rows.columns, count) == expected;
}

void addSquares(const CompressedRows& rows, double* sums) {
  const uint8_t* value = rows.values;
  uint32_t begin = rows.begin;
  for (const uint32_t end : rows.ends) {
    // Blocks of one line are one run of values.
    const size_t blocks = end - std::exchange(begin, end);
    const size_t run = rows.height == 1 ? blocks * rows.width : rows.width;
    for (size_t block = 0; block < (rows.height == 1 ? 1 : blocks); ++block) {
      for (size_t line = 0; line < rows.height; ++line) {
        double sum = 0;
        for (size_t i = 0; i < run; ++i, value += sizeof(float))
          sum += double{loadAt<float>(value)} * loadAt<float>(value);
        sums[line] += sum;
      }
    }
    sums += rows.height;
  }
}

void addProducts(const CompressedRows& rows, const double* query, double* sums) {
  (rows.height * rows.width == 1 ? addProductsOfElements : addProductsOfBlocks)(rows, query, sums);
}

void Tally::add(double term, int times) {
  if (!std::isfinite(term)) {
    counts_[std::isnan(term) ? kNaN : term > 0 ? kAbove : kBelow] += times;
    return;
  }
  counts_[kOther] += term != 0 ? times : 0;
  // Knuth's two-sum: `low_` gets what the addition rounds away.
  const double added = term * times;
  const double sum = high_ + added;
  const double taken = sum - high_;
  low_ += (high_ - (sum - taken)) + (added - taken);
  high_ = sum;
}

double Tally::sum() const {
  const auto ifAny = [this](Class kind, double sum) { return counts_[kind] > 0 ? sum : 0; };
  return ifAny(kOther, high_ + low_) + ifAny(kNaN, NAN) + ifAny(kAbove, HUGE_VAL) + ifAny(kBelow, -HUGE_VAL);
}

size_t splitPositions(std::span<const int64_t> positions, int64_t begin, int64_t end, int64_t columns,
                      MatrixEntry* entries) {
  size_t count = 0;
  int64_t row = 0;
  int64_t rowStart = begin;
  for (; count < positions.size() && positions[count] < end && positions[count] >= begin; ++count) {
    const int64_t position = positions[count];
    if (position < rowStart || position - rowStart >= columns) {
      row = (position - begin) / columns;
      rowStart = begin + row * columns;
    }
    entries[count] = {static_cast<size_t>(row), static_cast<size_t>(position - rowStart)};
  }
  return count;
}

Tally tallyAbsent(const BandSums& band, size_t columns) {
  Tally tally;
  for (size_t column = 0; column < columns; ++column) tally.add(termOf(band, column, band.absent), 1);
  return tally;
}

void startBand(const BandSums& band, size_t rows, const Tally& emptyRow) {
  std::fill_n(band.sums, paddedToTile(rows), 0.0);
  if (band.absentTerms != nullptr) std::fill_n(band.absentTerms, rows, emptyRow);
}

void addEntries(const BandSums& given, std::span<const MatrixEntry> entries, const uint8_t* doubles) {
  const BandSums band = given;
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto [row, column] = entries[i];
    band.sums[row] += termOf(band, column, loadAt<double>(doubles, i));
    if (band.absentTerms != nullptr) band.absentTerms[row].add(termOf(band, column, band.absent), -1);
  }
}

void finishBand(const BandSums& band, size_t rows) {
  if (band.absentTerms == nullptr) return;
  for (size_t row = 0; row < rows; ++row) {
    const double rest = band.absentTerms[row].sum();
    band.sums[row] += band.term == Term::kSquaredDifference && rest < 0 ? 0 : rest;
  }
}

}  // namespace tensorbits::kernels
