#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/compute.h"

// Sums over queries and rows of floats, and the scores that come from such sums.
namespace tensorbits::kernels {

/// What a column adds to the sum of a query and a row.
enum class Term : uint8_t { kProduct, kSquaredDifference };

/// Kernels take this many rows or columns at once. Arrays of sums and of scores have room for a multiple of it, and
/// queries are padded to one with zeros. Rows may be read, but are not used, up to that far past their end.
inline constexpr size_t kTileSide = 4;

constexpr size_t paddedToTile(size_t count) { return (count + kTileSide - 1) / kTileSide * kTileSide; }

/// Rows without gaps, and queries, all of one type. Strides count elements.
struct Tile {
  const uint8_t* rows;
  size_t rowCount;
  size_t columns;
  const uint8_t* queries;
  size_t queryCount;
  size_t queryStride;
  /// That of a query and a row is at `query * sumStride + row`.
  double* sums;
  size_t sumStride;
};

/// Adds to the sums, for a `dtype` of float32 or float64. What a pair gets does not depend on its place in the tile.
void addTerms(Term term, DType dtype, const Tile& tile);

struct QuerySize {
  /// Not finite if an element is not.
  double largest;
  double length;
};

/// `length` is padded to a tile here and below.
QuerySize measureQuery(const double* query, size_t length);

/// Rounds `query * factor` to float32, and says whether that lost nothing.
bool narrowQuery(const double* query, size_t length, double factor, float* narrowed);

/// The sums of one query with some rows.
struct Sums {
  /// Of `Term::kSquaredDifference` for a distance, and otherwise of products, in multiples of `unit`.
  const double* terms;
  double unit;
  /// For a cosine: each row's sum of squares, and the query's length.
  const double* squares;
  double queryLength;
  /// Whether they were added in float32. Where its range may have spoilt a score, that is then not finite.
  bool areRough;
};

/// Returns false if a score is not finite, and may if one of the padding is not.
bool finishScores(Metric metric, const Sums& sums, size_t count, float* scores);

bool allFinite(const float* scores, size_t count);

/// Replaces the scores that are not finite.
void mendScores(float* scores, const float* exact, size_t count);

/// Adds the same `count` biases to each of `queries` runs of scores.
void addBias(float* scores, const float* bias, size_t count, size_t queries);

}  // namespace tensorbits::kernels
