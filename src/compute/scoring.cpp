#include "compute/scoring.h"

namespace tensorbits {
namespace {

/// A batch of queries has about this many elements, so that it stays in the second-level cache.
constexpr int64_t kBatchElements = int64_t{1} << 18;
constexpr int64_t kLargestBatch = 256;
constexpr size_t kLargestBand = 2048;
constexpr size_t kMostScores = size_t{1} << 15;

}  // namespace

Status Scoring::open(const TensorView& givenQueries, const char* queriesName, const AnyTensor& givenTable,
                     const char* tableName) {
  TB_TRY(queries.open(givenQueries, queriesName));
  TB_TRY(table.open(givenTable, tableName));
  const IntList shape = table.shape();
  if (shape.size() != 2)
    return fail(ErrorCode::kShape, "{} has the shape {}; expected a matrix of [rows, columns]", tableName, shape);
  rows = shape[0];
  columns = shape[1];
  queries.dropSpareValues(columns);
  if (queries.rank() == 0 || queries.shape().back() != columns) {
    return fail(ErrorCode::kShape, "{} has the shape {}; expected a last axis of {}, as {} has the shape {}",
                queriesName, queries.shape(), columns, tableName, shape);
  }
  queryCount = productOf(queries.shape().first(queries.rank() - 1));
  return {};
}

size_t Scoring::batchSize() const {
  return pieceOf(queryCount,
                 static_cast<size_t>(std::clamp<int64_t>(kBatchElements / (columns + 1), 1, kLargestBatch)));
}

size_t Scoring::bandSize() const {
  return kernels::paddedToTile(
      pieceOf(rows, std::min({table.codes.windowBytes() / 32 + 1, kLargestBand, kMostScores / batchSize()})));
}

Status scoreRows(Scoring& scoring, ScoreSink& sink) {
  AnyOperand& table = scoring.table;
  if (scoring.queryCount == 0 || scoring.rows == 0) return table.isSparse() ? table.sparse.checkLevels() : Status();
  if (scoring.metric == Metric::kHamming) return scoreBitRows(scoring, sink);
  return table.isSparse() ? scoreSparseRows(scoring, sink) : scoreDenseRows(scoring, sink);
}

}  // namespace tensorbits
