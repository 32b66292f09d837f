#pragma once

#include "compute/scoring.h"
#include "elements/element_reader.h"

namespace tensorbits {

/// Consecutive queries as float64, each padded to a tile.
class QueryBatch {
 public:
  explicit QueryBatch(const Scoring& scoring) : scoring_(scoring), reader_(scoring.queries) {}

  Status open(size_t capacity);
  void load(Pieces::Piece queries);

  const double* operator[](size_t query) const { return elements_.as<double>() + query * stride; }
  kernels::QuerySize sizeOf(size_t query) const { return sizes_.as<kernels::QuerySize>()[query]; }

  /// Gives `sink` the scores of about a band of rows, from float64 sums. Those of each query lie `sumStride` apart, and
  /// for a cosine the rows' squares follow them.
  void giveScores(Pieces::Piece rows, const double* sums, size_t sumStride, ScoreSink& sink);

  Pieces::Piece loaded{};
  size_t stride = 0;

 private:
  const Scoring& scoring_;
  ElementReader reader_;
  Buffer elements_;
  Buffer sizes_;
  Buffer scores_;
};

}  // namespace tensorbits
