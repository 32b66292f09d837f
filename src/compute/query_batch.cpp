#include "compute/query_batch.h"

#include "core/bytes.h"
#include "elements/decode_kernels.h"

namespace tensorbits {

Status QueryBatch::open(size_t capacity) {
  const int64_t padded = divideRoundingUp(scoring_.columns, kernels::kTileSide) * int64_t{kernels::kTileSide};
  TB_TRY(elements_.allocateZeroed(static_cast<int64_t>(capacity * sizeof(double)) * padded));
  stride = static_cast<size_t>(padded);
  sizes_.reserve<kernels::QuerySize>(capacity);
  return {};
}

void QueryBatch::load(Pieces::Piece queries) {
  const Operand& source = scoring_.queries;
  const int64_t columns = scoring_.columns;
  loaded = queries;
  if (columns < static_cast<int64_t>(source.window(sizeof(double))))
    reader_.hold(queries.first * columns, static_cast<int64_t>(queries.count) * columns);
  for (size_t query = 0; query < queries.count; ++query) {
    double* elements = elements_.as<double>() + query * stride;
    const int64_t start = (queries.first + static_cast<int64_t>(query)) * columns;
    for (const auto [first, count] : Pieces(0, columns, source.window(sizeof(double)))) {
      kernels::decodeToFloat64(reader_.read(start + first, count), kernels::bytesOf(elements + first), count,
                               source.dtype, kernels::WideRounding::kNearest);
    }
    sizes_.as<kernels::QuerySize>()[query] = kernels::measureQuery(elements, stride);
  }
}

void QueryBatch::giveScores(Pieces::Piece rows, const double* sums, size_t sumStride, ScoreSink& sink) {
  auto* scores = scores_.reserve<float>(loaded.count * rows.count + kernels::kTileSide);
  const double* squares = scoring_.metric == Metric::kCosine ? sums + loaded.count * sumStride : nullptr;
  for (size_t query = 0; query < loaded.count; ++query) {
    const kernels::Sums ofQuery{sums + query * sumStride, 1, squares, sizeOf(query).length, false};
    kernels::finishScores(scoring_.metric, ofQuery, rows.count, scores + query * rows.count);
  }
  sink.take({loaded, rows, scores});
}

}  // namespace tensorbits
