#include "compute/compressed_products.h"

#include "compute/sparse_kernels.h"
#include "convert/converter.h"
#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "forms/number_reader.h"

namespace tensorbits {
namespace {

/// The values that a kernel takes at once. A longer row is cut by it, so it must not follow the window.
constexpr int64_t kMostValues = 16384;
constexpr int64_t kTallestBlock = 64;

class CompressedRowReader {
 public:
  CompressedRowReader(AnyOperand& table, size_t height, size_t width)
      : sparse_(table.sparse),
        level_(*sparse_.levels()[1].csr),
        segments_(level_.segments(), level_.entries() + 1),
        columns_(level_.indices()),
        numbers_(table),
        height_(height),
        width_(width) {}

  Status open() {
    if (segments_[0] != 0 || segments_[level_.parents()] != level_.entries()) return level_.refuse();
    return numbers_.open();
  }

  void rewind() { row = begin_ = 0; }

  /// Gives checked rows from `row` up to `end` at most, and moves past them. Or it gives a part of one, and stays.
  Status next(int64_t end, kernels::CompressedRows& rows) {
    const size_t blockSize = height_ * width_;
    const auto entries = static_cast<uint32_t>(level_.entries());
    limit_ = begin_ + static_cast<uint32_t>(pieceOf(entries - begin_, kMostValues / blockSize));
    std::span<const uint32_t> ends = segments_.from(row + 1);
    const size_t whole = kernels::countRowsWithin(ends.first(pieceOf(end - row, ends.size())), begin_, limit_);
    if (whole == 0 && (ends[0] < begin_ || ends[0] > entries)) return level_.refuse();
    ends = whole == 0 ? std::span<const uint32_t>(&limit_, 1) : ends.first(whole);

    const size_t count = ends.back() - begin_;
    rows = {ends, begin_, nullptr, nullptr, height_, width_};
    if (count > 0) {
      rows.columns = columns_.at(begin_, count);
      rows.values = numbers_.read(int64_t{begin_} * static_cast<int64_t>(blockSize), count * blockSize, kFloat32,
                                  values_.reserve(count * blockSize * sizeof(float)));
      const auto bound = static_cast<uint32_t>(level_.size());
      if (whole == 0 || !kernels::ascendWithin(rows, bound)) {
        // Only the full check can tell that no column comes twice. It is made once.
        TB_TRY(sparse_.checkLevels());
        if (!kernels::allWithin(kernels::bytesOf(rows.columns), count, kUint32, 0, bound - 1)) return level_.refuse();
      }
    }
    row += static_cast<int64_t>(whole);
    begin_ = ends.back();
    return {};
  }

  int64_t row = 0;

 private:
  SparseOperand& sparse_;
  const CsrLevel& level_;
  IndexWindow segments_;
  IndexWindow columns_;
  NumberReader numbers_;
  Buffer values_;
  size_t height_;
  size_t width_;
  uint32_t begin_ = 0;
  uint32_t limit_ = 0;
};

}  // namespace

bool hasCompressedProducts(const Scoring& scoring) {
  const AnyOperand& table = scoring.table;
  const SparseOperand& sparse = table.sparse;
  const std::span<const Level> levels = sparse.levels();
  const bool hasFloats = table.isQuantized()
                             ? table.groupsFollowEntries() && table.absentIsZero()
                             : numberTypeOf(table) == kFloat32 && decodeScalar(sparse.fill, table.codes.dtype) == 0;
  if (scoring.metric == Metric::kEuclidean || !hasFloats || sparse.axisOf(0) != 0) return false;
  for (size_t i = 0; i < levels.size(); ++i) {
    if ((levels[i].csr != nullptr) != (i == 1)) return false;
  }
  const bool areBlocksByRows = levels.size() < 4 || sparse.axisOf(2) == 0;
  return areBlocksByRows && levels[1].size <= INT32_MAX && sparse.stepOf(0) <= kTallestBlock &&
         sparse.stepOf(1) <= kMostValues / sparse.stepOf(0);
}

Status multiplyCompressedRows(Scoring& scoring, ScoreSink& sink) {
  const auto height = static_cast<size_t>(scoring.table.sparse.stepOf(0));
  CompressedRowReader reader(scoring.table, height, static_cast<size_t>(scoring.table.sparse.stepOf(1)));
  TB_TRY(reader.open());
  QueryBatch batch(scoring);
  TB_TRY(batch.open(scoring.batchSize()));
  Buffer sumBuffer;
  const auto blockRows = static_cast<int64_t>(height);
  for (const Pieces::Piece queries : Pieces(0, scoring.queryCount, scoring.batchSize())) {
    batch.load(queries);
    reader.rewind();
    for (const Pieces::Piece band : Pieces(0, scoring.rows, (scoring.bandSize() + height - 1) / height * height)) {
      const size_t stride = kernels::paddedToTile(band.count);
      auto* sums = sumBuffer.reserve<double>((queries.count + 1) * stride);
      std::memset(sums, 0, (queries.count + 1) * stride * sizeof(double));
      for (const int64_t end = (band.first + static_cast<int64_t>(band.count)) / blockRows; reader.row < end;) {
        double* const corner = sums + (reader.row * blockRows - band.first);
        kernels::CompressedRows rows{};
        TB_TRY(reader.next(end, rows));
        if (rows.columns == nullptr) continue;
        for (size_t query = 0; query < queries.count; ++query)
          kernels::addProducts(rows, batch[query], corner + query * stride);
        if (scoring.metric == Metric::kCosine) kernels::addSquares(rows, corner + queries.count * stride);
      }
      batch.giveScores(band, sums, stride, sink);
    }
  }
  return {};
}

}  // namespace tensorbits
