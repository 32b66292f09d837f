#include "compute/bit_kernels.h"
#include "compute/row_reader.h"
#include "compute/scoring.h"

namespace tensorbits {

using kernels::BitPlaces;

Status scoreBitRows(const Scoring& scoring, ScoreSink& sink) {
  const Operand& table = scoring.table.codes;
  const int64_t columns = scoring.columns;
  RowReader rowReader(table);
  TB_TRY(rowReader.open(table.dtype != kBool));
  const BitPlaces places = !rowReader.isPacked                ? BitPlaces::kOneInByte
                           : table.bitOrder == BitOrder::kMsb ? BitPlaces::kHighFirst
                                                              : BitPlaces::kLowFirst;
  const int64_t inWord = rowReader.isPacked ? 64 : 8;
  const auto words = static_cast<size_t>(std::max<int64_t>(divideRoundingUp(columns, inWord), 1));
  uint64_t lastMask = 0;
  for (int64_t column = 0; column < columns - static_cast<int64_t>(words - 1) * inWord; ++column)
    lastMask |= uint64_t{1} << placeOf(static_cast<uint64_t>(column), places);

  ElementReader queryReader(scoring.queries);
  Buffer queryBuffer;
  Buffer scoreBuffer;
  for (const Pieces::Piece queries : Pieces(0, scoring.queryCount, scoring.batchSize())) {
    TB_TRY(queryBuffer.allocateZeroed(static_cast<int64_t>(queries.count * sizeof(uint64_t)) *
                                      static_cast<int64_t>(words)));
    auto* const queryWords = queryBuffer.as<uint64_t>();
    for (size_t query = 0; query < queries.count; ++query) {
      const int64_t start = (queries.first + static_cast<int64_t>(query)) * columns;
      for (const auto [first, count] : Pieces(0, columns, scoring.queries.window(1))) {
        kernels::placeBits(queryReader.read(start + first, count), count, static_cast<uint64_t>(first), places,
                           queryWords + query * words);
      }
    }
    forWantedRows(scoring, sink, [&](Pieces::Piece band) {
      for (const Pieces::Piece rows :
           Pieces(band.first, band.first + static_cast<int64_t>(band.count), rowReader.rowsAtOnce)) {
        const kernels::BitRows bits{rowReader.read(rows), rowReader.stride, rows.count, words, lastMask};
        auto* scores = scoreBuffer.reserve<float>(queries.count * rows.count + kernels::kTileSide);
        for (size_t query = 0; query < queries.count; ++query)
          kernels::countDifferingBits(bits, queryWords + query * words, scores + query * rows.count);
        sink.take({queries, rows, scores});
      }
    });
  }
  return {};
}

}  // namespace tensorbits
