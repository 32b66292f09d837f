#include "compute/compressed_products.h"
#include "compute/sparse_kernels.h"
#include "forms/entry_walk.h"

namespace tensorbits {
namespace {

using kernels::BandSums;
using kernels::Tally;

/// Where a band must have all the rows, queries share a pass only as far as it has this many sums.
constexpr int64_t kMostSums = int64_t{1} << 17;

/// Scores a matrix of any layout, by adding each entry to its row's sums. They are kept for a band of rows, which has
/// them all unless the entries come row by row.
class EntryScorer final : public EntryWalk {
 public:
  EntryScorer(Scoring& scoring, ScoreSink& sink)
      : EntryWalk(scoring.table), scoring_(scoring), sink_(sink), batch_(scoring) {}

  Status run();

 private:
  Status allocate();
  /// The sums of a query. For a cosine, those of the rows' squares follow the last.
  BandSums sumsOf(size_t query) const;
  size_t sumCount() const { return batch_.loaded.count + (scoring_.metric == Metric::kCosine ? 1 : 0); }
  void startBand(int64_t firstRow);
  void finishBand();
  void takeEntries(std::span<const int64_t> positions, const uint8_t* doubles) override;

  const Scoring& scoring_;
  ScoreSink& sink_;
  QueryBatch batch_;
  size_t batchSize_ = 0;
  size_t bandSize_ = 0;
  bool countsAbsent_ = false;
  Pieces::Piece band_{};
  Buffer sums_;
  Buffer absentTerms_;
  Buffer emptyRows_;
  Buffer entries_;
};

Status EntryScorer::run() {
  TB_TRY(start());
  TB_TRY(allocate());
  for (const Pieces::Piece queries : Pieces(0, scoring_.queryCount, batchSize_)) {
    if (queries.first > 0) TB_TRY(start());
    batch_.load(queries);
    for (size_t query = 0; countsAbsent_ && query < sumCount(); ++query)
      emptyRows_.as<Tally>()[query] = kernels::tallyAbsent(sumsOf(query), static_cast<size_t>(scoring_.columns));
    startBand(0);
    TB_TRY(walk());
    while (band_.count > 0) finishBand();
  }
  return {};
}

Status EntryScorer::allocate() {
  SparseOperand& sparse = tensor_.sparse;
  const Level& top = sparse.levels()[0];
  if (top.csr != nullptr) TB_TRY(sparse.checkLevels());
  const bool comesByRows = sparse.axisOf(0) == 0 && top.order == IndexOrder::kAscending;
  const int64_t together = comesByRows ? sparse.stepOf(0) : scoring_.rows;
  const int64_t rows = divideRoundingUp(static_cast<int64_t>(scoring_.bandSize()), together) * together;
  batchSize_ = pieceOf(std::max<int64_t>(kMostSums / rows, 1), scoring_.batchSize());
  TB_TRY(batch_.open(batchSize_));

  const auto sets = static_cast<int64_t>(batchSize_) + (scoring_.metric == Metric::kCosine ? 1 : 0);
  TB_TRY(sums_.allocateZeroed(sets * (rows + int64_t{kernels::kTileSide}) * int64_t{sizeof(double)}));
  bandSize_ = static_cast<size_t>(rows);
  countsAbsent_ = absent() != 0 || scoring_.metric == Metric::kEuclidean;
  emptyRows_.reserve<Tally>(static_cast<size_t>(sets));
  return countsAbsent_ ? absentTerms_.allocate(sets * rows * int64_t{sizeof(Tally)}) : Status();
}

BandSums EntryScorer::sumsOf(size_t query) const {
  const bool isSquares = query == batch_.loaded.count;
  return {isSquares ? kernels::Term::kSquaredDifference : scoring_.term(), isSquares ? nullptr : batch_[query],
          sums_.as<double>() + query * (bandSize_ + kernels::kTileSide),
          countsAbsent_ ? absentTerms_.as<Tally>() + query * bandSize_ : nullptr, absent()};
}

void EntryScorer::startBand(int64_t firstRow) {
  band_ = {firstRow, pieceOf(scoring_.rows - firstRow, bandSize_)};
  for (size_t query = 0; query < sumCount(); ++query)
    kernels::startBand(sumsOf(query), band_.count, emptyRows_.as<Tally>()[query]);
}

void EntryScorer::finishBand() {
  for (size_t query = 0; query < sumCount(); ++query) kernels::finishBand(sumsOf(query), band_.count);
  for (const auto [first, count] : Pieces(0, static_cast<int64_t>(band_.count), scoring_.bandSize()))
    batch_.giveScores({band_.first + first, count}, sums_.as<double>() + first, bandSize_ + kernels::kTileSide, sink_);
  startBand(band_.first + static_cast<int64_t>(band_.count));
}

void EntryScorer::takeEntries(std::span<const int64_t> positions, const uint8_t* doubles) {
  auto* entries = entries_.reserve<kernels::MatrixEntry>(positions.size());
  const int64_t columns = scoring_.columns;
  while (band_.count > 0) {
    const int64_t end = (band_.first + static_cast<int64_t>(band_.count)) * columns;
    const size_t count = kernels::splitPositions(positions, band_.first * columns, end, columns, entries);
    for (size_t query = 0; query < sumCount(); ++query) kernels::addEntries(sumsOf(query), {entries, count}, doubles);
    if (count == positions.size()) return;
    positions = positions.subspan(count);
    doubles += count * sizeof(double);
    finishBand();
  }
}

}  // namespace

Status scoreSparseRows(Scoring& scoring, ScoreSink& sink) {
  return hasCompressedProducts(scoring) ? multiplyCompressedRows(scoring, sink) : EntryScorer(scoring, sink).run();
}

}  // namespace tensorbits
