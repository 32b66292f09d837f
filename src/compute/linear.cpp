#include "compute/scoring.h"
#include "core/bytes.h"
#include "core/read_status.h"
#include "elements/window.h"

namespace tensorbits {
namespace {

class ProductWriter final : public ScoreSink {
 public:
  ProductWriter(const Operand& bias, int64_t rows, Output& result)
      : bias_(bias, kFloat32, isGiven(bias) ? bias.window(sizeof(float)) : 0),
        hasBias_(isGiven(bias)),
        rows_(rows),
        result_(result) {}

  void take(const ScoreBlock& block) override {
    const auto [queries, rows, scores] = block;
    if (hasBias_)
      kernels::addBias(scores, reinterpret_cast<const float*>(bias_.at(rows.first, rows.count)), rows.count,
                       queries.count);
    const size_t run = static_cast<int64_t>(rows.count) == rows_ ? queries.count : 1;
    for (size_t query = 0; query < queries.count; query += run) {
      const int64_t first = (queries.first + static_cast<int64_t>(query)) * rows_ + rows.first;
      result_.write(first * int64_t{sizeof(float)}, kernels::bytesOf(scores + query * rows.count),
                    run * rows.count * sizeof(float));
    }
  }

 private:
  ElementWindow bias_;
  bool hasBias_;
  int64_t rows_;
  Output& result_;
};

Status multiply(const TensorView& x, const AnyTensor& weights, const std::optional<TensorView>& givenBias,
                Output& result) {
  Scoring scoring;
  TB_TRY(scoring.open(x, "x", weights, "weights"));
  Operand bias;
  TB_TRY(openParameter(givenBias, "bias", bias));
  if (isGiven(bias)) {
    bias.dropSpareValues(scoring.rows);
    if (bias.rank() != 1 || bias.count != scoring.rows) {
      return fail(ErrorCode::kShape, "bias has the shape {}; expected [{}], an element for each row of weights",
                  bias.shape(), scoring.rows);
    }
  }
  Dims shape(scoring.queries.shape());
  shape.back() = scoring.rows;
  int64_t count = 0;
  TB_TRY(countElements(shape, "the result", count));
  TB_TRY(result.allocate({kFloat32, shape}, count * int64_t{sizeof(float)}));
  ProductWriter writer(bias, scoring.rows, result);
  return scoreRows(scoring, writer);
}

}  // namespace

Status linear(const TensorView& x, const AnyTensor& weights, const std::optional<TensorView>& bias, Output& result) {
  return afterReading(multiply(x, weights, bias, result), x, weights, bias);
}

}  // namespace tensorbits
