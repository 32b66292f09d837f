#include "shape/quantized_operand.h"

#include "elements/element_writer.h"

namespace tensorbits {

QuantizedOperand::QuantizedOperand() = default;

Status QuantizedOperand::open(const QuantizedView& view, const char* name) {
  view_ = &view;
  if (!view.quantization) {
    TB_TRY(codes.open(view.codes, name));
    ungroup();
    return {};
  }
  TB_TRY(CheckedQuantized::open(view.codes, *view.quantization, name));
  const Grouping& grouping = view.quantization->grouping;
  blocks.sizes = groups.blockShape;
  blocks.axis = static_cast<size_t>(groups.axis.value_or(0));
  if (grouping.blockShape || grouping.blockSize) {
    blocks.form = grouping.blockShape ? Blocks::Form::kBlockShape : Blocks::Form::kBlockSize;
    // Stated blocks do not grow with their axis, and an empty axis has none.
    for (size_t axis = 0; axis < codes.rank(); ++axis)
      blocks.sizes[axis] = std::min(blocks.sizes[axis], Blocks::kWhole - 1);
  } else if (groups.axis) {
    blocks.form = Blocks::Form::kAxis;
  } else {
    return {};
  }
  for (const Part part : kGroupParts) {
    if (isGiven((*this)[part]) && sameShape((*this)[part].shape(), groups.parameterShape)) setPerGroup(part);
  }
  return {};
}

Status QuantizedOperand::openPerTensor(const QuantizedView& view, const char* name) {
  TB_TRY(open(view, name));
  if (isQuantized() && !hasOneOfEach()) {
    return fail(ErrorCode::kArgument,
                "{} is quantized per axis or in blocks, which this would mix up; expected one scale, or dequantize() "
                "first",
                name);
  }
  ungroup();
  return {};
}

void QuantizedOperand::ungroup() {
  blocks = Blocks::perTensor(codes.rank());
  isPerGroup_ = {};
}

const Operand& QuantizedOperand::operator[](Part part) const {
  return *std::array{&codes, &scale, &zeroPoint, &offset, &codebook}[static_cast<size_t>(part)];
}

const TensorView& QuantizedOperand::viewOf(Part part) const {
  if (part == Part::kCodes) return view_->codes;
  // NOLINTBEGIN(bugprone-unchecked-optional-access): only parts that were given are passed on.
  const Quantization& given = *view_->quantization;
  if (part == Part::kScale) return given.scale;
  return *(part == Part::kZeroPoint ? given.zeroPoint : part == Part::kOffset ? given.offset : given.codebook);
  // NOLINTEND(bugprone-unchecked-optional-access)
}

Status QuantizedOperand::passOn(Part part, IntList shape, bool mayShare, QuantizedOutput& result) const {
  const TensorView& view = viewOf(part);
  const bool fitsAnyShape = !view.rowBytes && !view.bitOffset && view.byteOrder != ByteOrder::kBig;
  if (mayShare && fitsAnyShape && result.share(part, shape)) return {};
  const Operand& source = (*this)[part];
  return copyElements(source, source.layoutAs(shape), result.part(part));
}

Status QuantizedOperand::passOnAll(bool mayShare, QuantizedOutput& result) const {
  if (view_->quantization) result.describe(view_->quantization->grouping);
  for (const Part part : kParameterParts) {
    if (isGiven((*this)[part])) TB_TRY(passOn(part, (*this)[part].shape(), mayShare, result));
  }
  return passOn(Part::kCodes, codes.shape(), mayShare, result);
}

}  // namespace tensorbits
