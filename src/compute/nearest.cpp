#include "compute/bit_kernels.h"
#include "compute/scoring.h"
#include "compute/selections.h"
#include "core/bytes.h"
#include "core/read_status.h"
#include "elements/window.h"

namespace tensorbits {
namespace {

bool holdsBits(const Operand& tensor) { return tensor.dtype == kBool || tensor.dtype == uintType(1); }

Status checkHamming(const Scoring& scoring) {
  const AnyOperand& table = scoring.table;
  if (table.isGgml() || table.isQuantized()) {
    return fail(ErrorCode::kDType,
                "table is quantized; for the Hamming distance, expected uint1 or bool without a scale");
  }
  for (const Operand* tensor : {&table.codes, &scoring.queries}) {
    if (holdsBits(*tensor)) continue;
    return fail(ErrorCode::kDType, "{} is {}; for the Hamming distance, expected uint1 or bool", tensor->name,
                tensor->dtype);
  }
  return table.isSparse() ? table.refuseForm() : Status();
}

Status checkMask(Operand& mask, int64_t rows) {
  // An empty plain array has no element to show that it is of booleans.
  if (mask.count > 0 && !holdsBits(mask))
    return fail(ErrorCode::kDType, "among is {}; expected a mask of uint1 or bool", mask.dtype);
  mask.dropSpareValues(rows);
  if (mask.rank() == 1 && mask.count == rows) return {};
  return fail(ErrorCode::kShape, "among has the shape {}; expected [{}], an element for each row of table",
              mask.shape(), rows);
}

class BestRows final : public ScoreSink {
 public:
  BestRows(const Operand& among, Selections& selections)
      : among_(among), mask_(among, among.dtype, isGiven(among) ? among.window(1) : 0), selections_(selections) {}

  int64_t countSearched(int64_t rows) {
    if (!isGiven(among_)) return rows;
    int64_t searched = 0;
    for (const auto [first, count] : Pieces(0, rows, among_.window(1)))
      searched += static_cast<int64_t>(kernels::countSet(mask_.at(first, count), count));
    return searched;
  }

  Pieces::Piece wanted(Pieces::Piece band) override {
    if (!isGiven(among_)) return band;
    const auto [begin, end] = kernels::findCluster(mask_.at(band.first, band.count), band.count);
    return {band.first + static_cast<int64_t>(begin), end - begin};
  }

  void take(const ScoreBlock& block) override {
    const auto [queries, rows, scores] = block;
    const uint8_t* mask = isGiven(among_) ? mask_.at(rows.first, rows.count) : nullptr;
    for (size_t query = 0; query < queries.count; ++query) {
      const uint8_t* floats = kernels::bytesOf(scores + query * rows.count);
      selections_[static_cast<size_t>(queries.first) + query].offerAlong({floats, floats, kFloat32, rows.count},
                                                                         static_cast<int32_t>(rows.first), mask);
    }
  }

 private:
  const Operand& among_;
  ElementWindow mask_;
  Selections& selections_;
};

Status search(const TensorView& queries, const AnyTensor& table, const NearestOptions& options, Output& indices,
              Output& scores) {
  if (options.metric > Metric::kHamming)
    return fail(ErrorCode::kArgument, "metric is {}; expected one of Metric", static_cast<int>(options.metric));
  Scoring scoring;
  scoring.metric = options.metric;
  TB_TRY(scoring.open(queries, "queries", table, "table"));
  if (scoring.queries.rank() > 2) {
    return fail(ErrorCode::kShape, "queries has the shape {}; expected one vector or a matrix of them",
                scoring.queries.shape());
  }
  TB_TRY(checkSelection(options.k, scoring.rows));
  if (options.metric == Metric::kHamming) TB_TRY(checkHamming(scoring));
  Operand among;
  TB_TRY(openParameter(options.among, "among", among));
  if (isGiven(among)) TB_TRY(checkMask(among, scoring.rows));

  Selections selections;
  BestRows best(among, selections);
  Dims shape(scoring.queries.shape());
  shape.back() = std::min(options.k, best.countSearched(scoring.rows));
  TB_TRY(selections.openResults({kFloat32, shape}, scores, indices));
  if (shape.back() == 0) scoring.queryCount = 0;
  TB_TRY(selections.allocate(scoring.queryCount, shape.back(), options.metric <= Metric::kCosine));
  TB_TRY(scoreRows(scoring, best));
  selections.write(static_cast<size_t>(scoring.queryCount), 1);
  return {};
}

}  // namespace

Status nearest(const TensorView& queries, const AnyTensor& table, const NearestOptions& options, Output& indices,
               Output& scores) {
  return afterReading(search(queries, table, options, indices, scores), queries, table, options.among);
}

}  // namespace tensorbits
