#include "sparse/conversions.h"
#include "sparse/cut_levels.h"
#include "sparse/entry_writer.h"

namespace tensorbits {
namespace {

constexpr std::array<CsrNames, 2> kNames{{{"rowPointers", "columnIndices"}, {"columnPointers", "rowIndices"}}};
constexpr std::array kFormats{LevelFormat::kDense, LevelFormat::kCsr, LevelFormat::kDense, LevelFormat::kDense};

/// Whether a tensor's bytes are laid out as a result's would be.
bool isAsResult(const TensorView& view) {
  return !view.rowBytes && !view.bitOffset && view.byteOrder != ByteOrder::kBig;
}

bool isIndexArray(const TensorView& view) { return isAsResult(view) && !view.bitOrder && !view.dtype.isAlwaysPacked(); }

Status shareOrCopy(const Operand& array, Part part, AnyOutput& result) {
  const IntList shape(&array.count, 1);
  return result.share(part, shape, 1) ? Status() : copyElements(array, array.layoutAs(shape), result.part(part, 1));
}

Status checkShapes(IntList shape, IntList block) {
  if (shape.size() != 2) return fail(ErrorCode::kShape, "shape is {}; expected rows and columns", shape);
  if (block.size() == 2 && std::min(block[0], block[1]) > 0 && shape[0] % block[0] == 0 && shape[1] % block[1] == 0)
    return {};
  return fail(ErrorCode::kShape, "blockShape is {}; expected a divisor of each size in {}", block, shape);
}

}  // namespace

Status codesFromCompressed(const CompressedMatrix& matrix, size_t major, Scalar fill, bool maySort, AnyOutput& result) {
  constexpr std::array<int64_t, 2> kUnblocked{1, 1};
  const IntList block = matrix.blockShape.value_or(kUnblocked);
  TB_TRY(checkShapes(matrix.shape, block));
  const size_t minor = 1 - major;
  const size_t count = matrix.blockShape ? 4 : 2;
  const std::array sizes{matrix.shape[major] / block[major], matrix.shape[minor] / block[minor], block[0], block[1]};
  const std::array<int64_t, 4> dimensions{static_cast<int64_t>(major), static_cast<int64_t>(minor), 2, 3};
  constexpr std::array<int64_t, 2> kAxes{0, 1};
  const IntList order(dimensions.data(), count);
  const IntList blockMap(kAxes.data(), count - 2);
  std::array<SparseLevel, 4> levels;
  for (size_t i = 0; i < count; ++i) levels[i] = {kFormats[i], sizes[i], matrix.pointers, matrix.indices};

  SparseOperand sparse;
  TB_TRY(
      sparse.open({matrix.values.codes, {levels.data(), count}, order, blockMap, matrix.shape, fill}, &kNames[major]));
  std::array blocks{denseLevel(sizes[0], sizes[1]), sparse.levels()[1]};
  blocks[1].stride = 1;
  TB_TRY(blocks[1].check(matrix.duplicates));
  TB_TRY(result.setLevels({matrix.shape, {sizes.data(), count}, {kFormats.data(), count}, order, blockMap}));

  const bool ascends = blocks[1].order == IndexOrder::kAscending;
  if ((ascends || matrix.duplicates == Duplicates::kRefuse) && isAsResult(matrix.values.codes) &&
      isIndexArray(matrix.pointers) && isIndexArray(matrix.indices) &&
      result.share(Part::kCodes, sparse.values.shape())) {
    TB_TRY(shareOrCopy(blocks[1].csr->segments(), Part::kSegments, result));
    return shareOrCopy(blocks[1].csr->indices(), Part::kIndices, result);
  }
  if (ascends) return copyLevels(sparse, result);
  if (!maySort) {
    return fail(
        ErrorCode::kArgument,
        "values is quantized in blocks, which sorting would mix up; expected ascending indices, or dequantize() first");
  }
  return RowWriter(sizes[0], sizes[1], 1, result)
      .writeLevels(blocks, sizes[0] * sizes[1], sparse.values, block[0] * block[1], result.part(Part::kCodes));
}

}  // namespace tensorbits
