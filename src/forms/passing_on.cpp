// How an argument's form, and the parts of it that do not change, get to a result.
#include "core/read_status.h"
#include "elements/element_writer.h"
#include "forms/any_operand.h"

namespace tensorbits {
namespace {

bool mayShare(const TensorView& view, Sharing sharing) {
  if (sharing == Sharing::kNone || view.byteOrder == ByteOrder::kBig) return false;
  return sharing == Sharing::kAsStored || (!view.rowBytes && !view.bitOffset);
}

}  // namespace

Status AnyOperand::countResult(IntList resultShape, int64_t& count) const {
  return (isSparse() ? countPositions : countElements)(resultShape, "the result", count, ErrorCode::kShape);
}

Status AnyOperand::startResult(IntList resultShape, AnyOutput& result, Dims& codesShape) const {
  codesShape = Dims(resultShape);
  result.start();
  if (absentIsZero() && resultShape.empty() && (isGiven(zeroPoint) || isGiven(offset) || isGiven(codebook))) {
    return fail(
        ErrorCode::kArgument,
        "{} is quantized, and a sparse result of rank 0 cannot leave out its element; expected dequantize() first",
        codes.name);
  }
  if (isSparse()) result.setFill(fill);
  if (!isGgml()) return {};
  result.setGgmlType(ggml->type, resultShape);
  return resultShape.empty() ? refuseCutBlocks() : toBlockBytes(codesShape.back());
}

const TensorView& AnyOperand::viewOf(Part part) const {
  if (part == Part::kCodes) return view_->codes;
  // NOLINTBEGIN(bugprone-unchecked-optional-access): only parts that were given are passed on.
  const Quantization& given = *view_->quantization;
  if (part == Part::kScale) return given.scale;
  if (part == Part::kGroupIndex) return *given.groupIndex;
  return *(part == Part::kZeroPoint ? given.zeroPoint : part == Part::kOffset ? given.offset : given.codebook);
  // NOLINTEND(bugprone-unchecked-optional-access)
}

Status AnyOperand::passOn(Part part, IntList partShape, Sharing sharing, AnyOutput& result) const {
  if (mayShare(viewOf(part), sharing) && result.share(part, partShape)) return {};
  const Operand& source = (*this)[part];
  return copyElements(source, source.layoutAs(partShape), result.part(part));
}

Status AnyOperand::passOnParameters(Sharing sharing, AnyOutput& result) const {
  if (!view_->quantization) return {};
  TB_TRY(result.setGrouping(view_->quantization->grouping, groupsFollowEntries_));
  for (const Part part : {Part::kScale, Part::kZeroPoint, Part::kOffset, Part::kCodebook, Part::kGroupIndex}) {
    if (isGiven((*this)[part])) TB_TRY(passOn(part, (*this)[part].shape(), sharing, result));
  }
  return {};
}

Status AnyOperand::passOnLevels(Sharing sharing, AnyOutput& result) const {
  const SparseTensor given = sparseTensorOf(*view_);
  const size_t count = given.levels.size();
  Dims sizes;
  Dims order;
  std::array<LevelFormat, kMaxLevels> formats{};
  for (size_t level = 0; level < count; ++level) {
    sizes.push(sparse.levels()[level].size);
    order.push(given.traversalOrder ? (*given.traversalOrder)[level] : static_cast<int64_t>(level));
    formats[level] = given.levels[level].format;
  }
  TB_TRY(result.setLevels({shape(), sizes, {formats.data(), count}, order, given.blockMap}));
  for (size_t level = 0; level < count; ++level) {
    if (formats[level] == LevelFormat::kDense) continue;
    for (const Part part : {Part::kSegments, Part::kIndices}) {
      const TensorView& view = part == Part::kSegments ? given.levels[level].segments : given.levels[level].indices;
      Operand array;
      TB_TRY(array.open(view, "a level"));
      if (!mayShare(view, sharing) || !result.share(part, array.shape(), level))
        TB_TRY(copyElements(array, array.layoutAs(array.shape()), result.part(part, level)));
    }
  }
  return {};
}

Status AnyOperand::passOnAll(Sharing sharing, AnyOutput& result) const {
  result.start();
  if (isGgml()) result.setGgmlType(ggml->type, shape());
  if (isSparse()) {
    result.setFill(fill);
    TB_TRY(passOnLevels(sharing, result));
  }
  TB_TRY(passOnParameters(sharing, result));
  return passOn(Part::kCodes, codes.shape(), sharing, result);
}

Status copy(const AnyTensor& tensor, AnyOutput& result) {
  AnyOperand source;
  TB_TRY(source.open(tensor, "tensor"));
  return afterReading(source.passOnAll(Sharing::kNone, result), tensor);
}

}  // namespace tensorbits
