#include <cmath>

#include "compute/code_products.h"
#include "core/bytes.h"
#include "elements/window.h"
#include "forms/number_reader.h"

// Sums are taken in float32, or on the codes. A score that comes out not finite is then worked out again in float64,
// so the quick kernels need not care for overflow, NaN or infinity.
namespace tensorbits {
namespace {

using kernels::kTileSide;
using kernels::paddedToTile;
using kernels::Term;

/// Longer rows are taken in pieces of this many columns. Rounding depends on it, so it does not follow the window.
constexpr size_t kTileColumns = 16384;

/// The power of two that brings a query's largest magnitude just below `2^kQueryBits`.
double factorFor(double largest) {
  constexpr uint64_t kThousandth = uint64_t{1} << 43;
  const auto exponent = static_cast<int>((std::bit_cast<uint64_t>(largest) + kThousandth) >> 52) - 1022;
  return std::bit_cast<double>(static_cast<uint64_t>(1023 + kernels::kQueryBits - std::max(exponent, -990)) << 52);
}

/// A product may round a quantized tensor's numbers as `dequantize` does. A distance from a close row may not.
bool needsFloat64(const Scoring& scoring) {
  const AnyOperand& table = scoring.table;
  return numberTypeOf(table) == kFloat64 && (!table.isQuantized() || scoring.metric == Metric::kEuclidean);
}

/// About half a window of float32, in whole tiles.
size_t rowsInTile(const Scoring& scoring, size_t columns) {
  const size_t rows = columns == kTileColumns ? 1 : scoring.table.codes.window(2 * sizeof(float)) / (columns + 1) + 1;
  return std::min(scoring.bandSize(), paddedToTile(rows));
}

class DenseScorer {
 public:
  explicit DenseScorer(const Scoring& scoring)
      : scoring_(scoring),
        batch_(scoring),
        numbers_(scoring.table),
        tileColumns_(pieceOf(scoring.columns, kTileColumns)),
        tileRows_(rowsInTile(scoring, tileColumns_)),
        isWide_(needsFloat64(scoring)) {}

  Status open();
  void load(Pieces::Piece queries);
  float* score(Pieces::Piece band);

 private:
  /// Returns true only if all the scores are finite.
  bool scoreAs(DType dtype, Pieces::Piece band, float* scores);
  void addTiles(DType dtype, Pieces::Piece band, double* sums, size_t stride);
  const uint8_t* readTile(DType dtype, Pieces::Piece rows, Pieces::Piece columns);
  void mend(Pieces::Piece band, float* scores);

  const Scoring& scoring_;
  QueryBatch batch_;
  NumberReader numbers_;
  std::optional<CodeProducts> codeProducts_;
  size_t tileColumns_;
  size_t tileRows_;
  bool isWide_;
  Buffer floatQueries_;
  /// What each query's rough sums count in. NaN makes all its scores be mended.
  Buffer units_;
  Buffer zeros_;
  PaddedBuffer tile_;
  Buffer sums_;
  Buffer scores_;
  Buffer exactScores_;
};

Status DenseScorer::open() {
  const size_t capacity = scoring_.batchSize();
  TB_TRY(batch_.open(capacity));
  TB_TRY(numbers_.open());
  TB_TRY(tile_.allocate(static_cast<int64_t>(tileRows_ * tileColumns_ * sizeof(double))));
  if (scoring_.metric == Metric::kCosine)
    TB_TRY(zeros_.allocateZeroed(static_cast<int64_t>(paddedToTile(tileColumns_) * sizeof(double))));
  units_.reserve<double>(capacity);
  if (CodeProducts::suits(scoring_)) return codeProducts_.emplace(scoring_).open();
  return floatQueries_.allocate(static_cast<int64_t>(capacity * batch_.stride * sizeof(float)));
}

void DenseScorer::load(Pieces::Piece queries) {
  batch_.load(queries);
  const bool multiplies = scoring_.term() == Term::kProduct;
  for (size_t query = 0; query < queries.count; ++query) {
    const double largest = batch_.sizeOf(query).largest;
    const double factor = multiplies ? factorFor(largest) : 1;
    bool isSound = std::isfinite(largest);
    if (codeProducts_) {
      codeProducts_->setQuery(query, batch_[query], factor);
    } else {
      float* narrowed = floatQueries_.as<float>() + query * batch_.stride;
      // Rounding a query would spoil its distance from a row that is close to it.
      isSound &= kernels::narrowQuery(batch_[query], batch_.stride, factor, narrowed) || multiplies;
    }
    units_.as<double>()[query] = isSound ? 1 / factor : NAN;
  }
}

float* DenseScorer::score(Pieces::Piece band) {
  auto* scores = scores_.reserve<float>(batch_.loaded.count * band.count + kTileSide);
  if (!scoreAs(isWide_ ? kFloat64 : kFloat32, band, scores) && !isWide_) mend(band, scores);
  return scores;
}

bool DenseScorer::scoreAs(DType dtype, Pieces::Piece band, float* scores) {
  const size_t queries = batch_.loaded.count;
  const size_t stride = paddedToTile(band.count);
  const bool isRough = dtype == kFloat32;
  // The rows' squares follow the sums of the last query.
  const size_t sumCount = (queries + (scoring_.metric == Metric::kCosine ? 1 : 0)) * stride;
  auto* sums = sums_.reserve<double>(sumCount);
  std::memset(sums, 0, sumCount * sizeof(double));
  isRough&& codeProducts_ ? codeProducts_->multiply(band, queries, sums, stride) : addTiles(dtype, band, sums, stride);
  bool areFinite = true;
  for (size_t query = 0; query < queries; ++query) {
    const kernels::Sums ofQuery{sums + query * stride, isRough ? units_.as<double>()[query] : 1,
                                sums + queries * stride, batch_.sizeOf(query).length, isRough};
    areFinite &= kernels::finishScores(scoring_.metric, ofQuery, band.count, scores + query * band.count);
  }
  return areFinite;
}

void DenseScorer::addTiles(DType dtype, Pieces::Piece band, double* sums, size_t stride) {
  const uint8_t* queries = dtype == kFloat32 ? floatQueries_.as() : kernels::bytesOf(batch_[0]);
  for (const Pieces::Piece rows : Pieces(band.first, band.first + static_cast<int64_t>(band.count), tileRows_)) {
    for (const Pieces::Piece columns : Pieces(0, scoring_.columns, kTileColumns)) {
      kernels::Tile tile{readTile(dtype, rows, columns),
                         rows.count,
                         columns.count,
                         queries + static_cast<size_t>(columns.first) * dtype.unpackedSize(),
                         batch_.loaded.count,
                         batch_.stride,
                         sums + (rows.first - band.first),
                         stride};
      kernels::addTerms(scoring_.term(), dtype, tile);
      if (scoring_.metric != Metric::kCosine) continue;
      tile.sums += std::exchange(tile.queryCount, 1) * stride;
      tile.queries = zeros_.as();
      kernels::addTerms(Term::kSquaredDifference, dtype, tile);
    }
  }
}

const uint8_t* DenseScorer::readTile(DType dtype, Pieces::Piece rows, Pieces::Piece columns) {
  const size_t rowSize = columns.count * dtype.unpackedSize();
  const int64_t first = rows.first * scoring_.columns + columns.first;
  uint8_t* scratch = tile_.bytes();
  if (static_cast<int64_t>(columns.count) == scoring_.columns) {
    const uint8_t* numbers = numbers_.read(first, rows.count * columns.count, dtype, scratch);
    // The kernel reads four rows side by side, which the processor would fetch slowly.
    if (numbers != scratch) warm(numbers, rows.count * rowSize);
    return tile_.pad(numbers, rows.count * rowSize, *scoring_.table.codes.bytes);
  }
  for (size_t row = 0; row < rows.count; ++row) {
    uint8_t* to = scratch + row * rowSize;
    kernels::copyBytes(
        to, numbers_.read(first + static_cast<int64_t>(row) * scoring_.columns, columns.count, dtype, to), rowSize);
  }
  return scratch;
}

void DenseScorer::mend(Pieces::Piece band, float* scores) {
  const size_t queries = batch_.loaded.count;
  for (const auto [first, count] : Pieces(0, static_cast<int64_t>(band.count), tileRows_)) {
    float* const corner = scores + first;
    size_t sound = 0;
    while (sound < queries && kernels::allFinite(corner + sound * band.count, count)) ++sound;
    if (sound == queries) continue;
    auto* exact = exactScores_.reserve<float>(queries * count + kTileSide);
    scoreAs(kFloat64, {band.first + first, count}, exact);
    for (size_t query = sound; query < queries; ++query)
      kernels::mendScores(corner + query * band.count, exact + query * count, count);
  }
}

}  // namespace

Status scoreDenseRows(const Scoring& scoring, ScoreSink& sink) {
  DenseScorer scorer(scoring);
  TB_TRY(scorer.open());
  for (const Pieces::Piece queries : Pieces(0, scoring.queryCount, scoring.batchSize())) {
    scorer.load(queries);
    forWantedRows(scoring, sink, [&](Pieces::Piece rows) { sink.take({queries, rows, scorer.score(rows)}); });
  }
  return {};
}

}  // namespace tensorbits
