#pragma once

#include "compute/float_kernels.h"
#include "forms/any_operand.h"

// Scoring every query against every row of a table. `linear` stores the scores, and `nearest` keeps the best.
namespace tensorbits {

/// Queries of `[..., K]` and a table of `[N, K]`.
struct Scoring {
  /// Checks the shapes.
  Status open(const TensorView& givenQueries, const char* queriesName, const AnyTensor& givenTable,
              const char* tableName);

  /// How many queries share a pass over the table.
  size_t batchSize() const;
  /// How many rows are scored at once. It is a multiple of `kTileSide`.
  size_t bandSize() const;
  kernels::Term term() const {
    return metric == Metric::kEuclidean ? kernels::Term::kSquaredDifference : kernels::Term::kProduct;
  }

  Operand queries;
  AnyOperand table;
  Metric metric = Metric::kDot;
  int64_t queryCount = 0;
  int64_t rows = 0;
  int64_t columns = 0;
};

/// The scores of a batch of queries with a band of rows.
struct ScoreBlock {
  Pieces::Piece queries;
  Pieces::Piece rows;
  /// Row-major, with a row for each query. A sink may change them.
  float* scores;
};

/// Gets each query's scores in the order of the rows.
class ScoreSink {
 public:
  /// The rows among `band` that must be scored next: some of the first that matter, or none at its end.
  virtual Pieces::Piece wanted(Pieces::Piece band) { return band; }
  virtual void take(const ScoreBlock& block) = 0;

 protected:
  ~ScoreSink() = default;
};

/// Calls `score(rows)` for the rows that `sink` wants, up to `bandSize` at a time.
template <class Score>
void forWantedRows(const Scoring& scoring, ScoreSink& sink, Score score) {
  for (int64_t next = 0; next < scoring.rows;) {
    const Pieces::Piece rows = sink.wanted({next, pieceOf(scoring.rows - next, scoring.bandSize())});
    if (rows.count > 0) score(rows);
    next = rows.first + static_cast<int64_t>(rows.count);
  }
}

/// It checks a sparse table's levels even where there is nothing to score.
Status scoreRows(Scoring& scoring, ScoreSink& sink);

// What `scoreRows` chooses among. There is at least one query and one row.
Status scoreDenseRows(const Scoring& scoring, ScoreSink& sink);
Status scoreSparseRows(Scoring& scoring, ScoreSink& sink);
Status scoreBitRows(const Scoring& scoring, ScoreSink& sink);

}  // namespace tensorbits
