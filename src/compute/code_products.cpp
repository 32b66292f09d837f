#include "compute/code_products.h"

#include <cmath>

#include "convert/converter.h"

namespace tensorbits {
namespace {

using kernels::kStepColumns;

constexpr int64_t kMostQueries = 4;
/// A shorter row is mostly padding.
constexpr int64_t kShortestRow = 16;

bool isSmallInteger(DType dtype) { return dtype.isInteger() && dtype.bits <= 8; }

bool hasSmallZeroPoints(const Operand& zeroPoint) {
  if (!isGiven(zeroPoint) || isSmallInteger(zeroPoint.dtype)) return true;
  if (zeroPoint.count != 1) return false;
  const Scalar only = zeroPoint.valueAt(0);
  const double number = decodeScalar(only.pattern, only.dtype);
  return number == std::floor(number) && number >= INT8_MIN && number <= UINT8_MAX;
}

bool hasScaleAlone(const AnyOperand& table) { return !isGiven(table.zeroPoint) && !isGiven(table.offset); }

bool hasGroups(const AnyOperand& table) { return table.isQuantized() && !table.hasOneOfEach(); }

}  // namespace

bool CodeProducts::suits(const Scoring& scoring) {
  const AnyOperand& table = scoring.table;
  const int64_t columns = scoring.columns;
  const bool hasSquares = table.codes.dtype.isSigned() && hasScaleAlone(table) && columns % kStepColumns == 0;
  const bool fitsMetric = scoring.metric == Metric::kDot || (scoring.metric == Metric::kCosine && hasSquares);
  if (!fitsMetric || scoring.queryCount > kMostQueries || columns < kShortestRow || columns > kernels::kMostCodeColumns)
    return false;
  if (table.isGgml()) return table.codes.rank() == 2 && kernels::findCodeKernel(table.ggml->type) != nullptr;
  if (!isSmallInteger(table.codes.dtype) || isGiven(table.codebook) || !hasSmallZeroPoints(table.zeroPoint))
    return false;
  if (!hasGroups(table)) return true;
  const Dims& block = table.groups.blockShape;
  return !isGiven(table.groupIndex) && block[0] == 1 && (block[1] >= columns || block[1] % kStepColumns == 0);
}

CodeProducts::CodeProducts(const Scoring& scoring)
    : scoring_(scoring),
      rowReader_(scoring.table.codes),
      scales_(scoring.table.scale, 1.0F),
      zeroPoints_(scoring.table.zeroPoint, 0.0F),
      offsets_(scoring.table.offset, 0.0F) {}

Status CodeProducts::open() {
  const AnyOperand& table = scoring_.table;
  const Operand& codes = table.codes;
  TB_TRY(rowReader_.open(codes.dtype.bits == 4 && codes.bitOrder == BitOrder::kLsb));
  if (rowReader_.isPacked) width_ = kernels::CodeWidth::kNibble;
  // Unpacked, an unsigned code of under 8 bits is a signed byte too.
  const bool areSigned = codes.dtype.isSigned() || (!rowReader_.isPacked && codes.dtype.bits < 8);
  isSymmetric_ = areSigned && hasScaleAlone(table);
  kernel_ = table.isGgml() ? kernels::findCodeKernel(table.ggml->type) : kernels::findCodeKernel(width_, isSymmetric_);
  steps_ = static_cast<size_t>(divideRoundingUp(scoring_.columns, kStepColumns));
  const bool hasBlocks = hasGroups(table) && table.groups.blockShape[1] < scoring_.columns;
  stepsInGroup_ = hasBlocks ? static_cast<size_t>(table.groups.blockShape[1]) / kStepColumns : steps_;
  return queries_.allocate(scoring_.queryCount * static_cast<int64_t>(steps_ * sizeof(kernels::SplitStep)));
}

void CodeProducts::setQuery(size_t query, const double* elements, double factor) {
  kernels::splitQuery(elements, static_cast<size_t>(scoring_.columns), factor, width_, stepsOf(query));
}

void CodeProducts::multiply(Pieces::Piece band, size_t queries, double* sums, size_t stride) {
  const AnyOperand& table = scoring_.table;
  const size_t groupsInRow = (steps_ + stepsInGroup_ - 1) / stepsInGroup_;
  for (const Pieces::Piece rows :
       Pieces(band.first, band.first + static_cast<int64_t>(band.count), rowReader_.rowsAtOnce)) {
    const size_t groups = rows.count * groupsInRow;
    const auto parameters = [&](ParameterWindow& window, bool isRead) {
      return isRead ? window.floatsForGroups(rows.first * static_cast<int64_t>(groupsInRow), groups) : nullptr;
    };
    kernels::CodeRows codes{rowReader_.read(rows),
                            rowReader_.stride,
                            rows.count,
                            steps_,
                            stepsInGroup_,
                            table.codes.dtype.isSigned(),
                            parameters(scales_, !table.isGgml()),
                            parameters(zeroPoints_, !table.isGgml() && !isSymmetric_),
                            parameters(offsets_, isGiven(table.offset))};
    if (codes.zeroPoints != nullptr)
      kernels::prepareZeroPoints(codes, width_, groups, prepared_.reserve<float>(groups));
    for (size_t query = 0; query < queries; ++query) kernel_(codes, stepsOf(query), sums + query * stride);
    if (scoring_.metric == Metric::kCosine) kernels::squareCodes(width_, codes, sums + queries * stride);
    sums += rows.count;
  }
}

}  // namespace tensorbits
