#include "forms/any_operand.h"

#include <cmath>

#include "convert/converter.h"

namespace tensorbits {
namespace {

double numberOf(Scalar value) { return decodeScalar(value.pattern, value.dtype); }

/// A whole number that a double holds reads best as one.
Scalar plainest(Scalar value) {
  const double number = numberOf(value);
  return std::fabs(number) < 0x1p53 ? Scalar::ofDouble(number) : value;
}

}  // namespace

AnyOperand::AnyOperand() = default;
AnyOperand::~AnyOperand() = default;

Status AnyOperand::open(const AnyTensor& view, const char* name) {
  view_ = &view;
  if (view.ggmlType) return openGgml(*view.ggmlType, name);
  if (!view.sparsity) TB_TRY(codes.open(view.codes, name));
  if (view.quantization) TB_TRY(openParameters(*view.quantization));
  if (view.sparsity) TB_TRY(openSparse(*view.sparsity, name));
  return view.quantization ? openGroups(view.quantization->grouping) : Status();
}

Status AnyOperand::openGgml(GgmlType type, const char* name) {
  const TensorView& view = view_->codes;
  if (view_->quantization || view_->sparsity || view.bitOrder || view.rowBytes || view.bitOffset || view.byteOrder)
    return fail(ErrorCode::kArgument, "{} is in GGML blocks; expected only their bytes and a shape", name);
  TB_TRY(findFormat(type, ggml));
  if (view.bytes == nullptr) return fail(ErrorCode::kArgument, "{} is missing", name);
  const int64_t size = view.bytes->size();
  const auto blockBytes = static_cast<int64_t>(ggml->blockBytes);
  if (size % blockBytes != 0) {
    return fail(ErrorCode::kShape, "{} has {} bytes; expected whole {} blocks of {} bytes", name, size, ggml->name,
                blockBytes);
  }
  ggmlCount_ = size / blockBytes * static_cast<int64_t>(ggml->blockValues);
  int64_t count = 0;
  TB_TRY(countElements(shape(), name, count));
  if (count != ggmlCount_) {
    return fail(ErrorCode::kShape, "shape is {}; expected the {} elements of {} {} blocks", shape(), ggmlCount_,
                size / blockBytes, ggml->name);
  }
  if (!hasWholeBlocks(shape())) return codes.open({view.bytes}, name);
  ggmlByteShape_ = Dims(shape());
  TB_TRY(toBlockBytes(ggmlByteShape_.back()));
  return codes.open({view.bytes, kUint8, ggmlByteShape_.list()}, name);
}

Status AnyOperand::openSparse(const Sparsity& sparsity, const char* name) {
  isSparse_ = true;
  fill = sparsity.fill.value_or(Scalar());
  if (const auto& quantization = view_->quantization) {
    if (isGiven(groupIndex))
      return fail(ErrorCode::kArgument, "{} is sparse and has a groupIndex; expected an axis or a blockSize", name);
    const auto& [axis, blockSize, blockShape] = quantization->grouping;
    groupsFollowEntries_ = sparsity.groupsFollowEntries;
    absentIsZero_ = !groupsFollowEntries_ || axis || blockSize || blockShape || isVector(scale) ||
                    isVector(zeroPoint) || isVector(offset);
    fill = sparsity.fill.value_or(zeroCode());
    if (absentIsZero_) TB_TRY(settleFillUnderGroups(name));
  }
  SparseTensor tensor = sparseTensorOf(*view_);
  tensor.fill = fill;
  TB_TRY(sparse.open(tensor));
  codes = sparse.values;
  codes.name = name;
  return {};
}

Scalar AnyOperand::zeroCode() const {
  return isGiven(zeroPoint) && !isVector(zeroPoint) ? plainest(zeroPoint.valueAt(0)) : Scalar();
}

Status AnyOperand::settleFillUnderGroups(const char* name) {
  const Scalar given = std::exchange(fill, Scalar());
  if (numberOf(given) == 0 || numberOf(given) == numberOf(zeroCode())) return {};
  return fail(ErrorCode::kArgument, "{} has the fill {}; expected none, as under groups an absent element is 0", name,
              given);
}

Status AnyOperand::openGroups(const Grouping& grouping) {
  const IntList grouped = groupsFollowEntries_ ? codes.shape() : shape();
  TB_TRY(checkParameters(grouped, grouping));
  if (!hasOneOfEach() &&
      std::any_of(grouped.begin(), grouped.end(), [](int64_t size) { return size > kMaxElements; })) {
    return fail(ErrorCode::kLimit, "{} has the shape {}; in groups, the limit for an axis is {}", codes.name, grouped,
                kMaxElements);
  }
  blocks.sizes = groups.blockShape;
  blocks.axis = static_cast<size_t>(groups.axis.value_or(0));
  if (isGiven(groupIndex)) {
    blocks.wording = Blocks::Wording::kGroupIndex;
  } else if (grouping.blockShape || grouping.blockSize) {
    blocks.wording = grouping.blockShape ? Blocks::Wording::kBlockShape : Blocks::Wording::kBlockSize;
    // Stated blocks do not grow with their axis, and an empty axis has none.
    for (size_t axis = 0; axis < grouped.size(); ++axis)
      blocks.sizes[axis] = std::min(blocks.sizes[axis], Blocks::kWhole - 1);
  } else if (groups.axis) {
    blocks.wording = Blocks::Wording::kAxis;
  } else {
    return {};
  }
  for (const Part part : kGroupParts) {
    if (isGiven((*this)[part]) && sameShape((*this)[part].shape(), groups.parameterShape)) setPerGroup(part);
  }
  return {};
}

Status AnyOperand::openDense(const AnyTensor& view, const char* name) {
  TB_TRY(open(view, name));
  return isGgml() || isSparse() ? refuseForm() : Status();
}

Status AnyOperand::openPerTensor(const AnyTensor& view, const char* name) {
  TB_TRY(openDense(view, name));
  if (isQuantized() && !hasOneOfEach()) {
    return fail(ErrorCode::kArgument,
                "{} is quantized per axis or in blocks, which this would mix up; expected one scale, or dequantize() "
                "first",
                name);
  }
  ungroup();
  return {};
}

Status AnyOperand::openMovable(const AnyTensor& view, const char* name) {
  TB_TRY(open(view, name));
  if (isGgml() && !hasWholeBlocks(shape())) return refuseCutBlocks();
  if (!groupsFollowEntries_) return {};
  if (absentIsZero_) return refuseValuesInBlocks();
  ungroup();
  return {};
}

void AnyOperand::ungroup() {
  blocks = Blocks::perTensor(shape().size());
  isPerGroup_ = {};
  groupIndex.bytes = nullptr;
}

IntList AnyOperand::shape() const {
  if (isGgml()) return view_->codes.shape.value_or(IntList(&ggmlCount_, 1));
  return isSparse() ? sparse.shape.list() : codes.shape();
}

Status AnyOperand::refuseForm() const {
  if (isGgml()) return fail(ErrorCode::kArgument, "{} is in GGML blocks; expected dequantize() first", codes.name);
  return fail(ErrorCode::kArgument, "{} is sparse; expected densify() first", codes.name);
}

Status AnyOperand::refuseValuesInBlocks() const {
  return fail(ErrorCode::kArgument,
              "{} has values that are quantized in blocks, which this would mix up; expected dequantize() first",
              codes.name);
}

const Operand& AnyOperand::operator[](Part part) const {
  return *std::array{&codes, &scale, &zeroPoint, &offset, &codebook, &groupIndex}[static_cast<size_t>(part)];
}

bool AnyOperand::hasWholeBlocks(IntList numbers) const {
  return !numbers.empty() && numbers.back() % static_cast<int64_t>(ggml->blockValues) == 0;
}

Status AnyOperand::toBlockBytes(int64_t& position) const {
  if (!hasWholeBlocks({&position, 1})) return refuseCutBlocks();
  position = position / static_cast<int64_t>(ggml->blockValues) * static_cast<int64_t>(ggml->blockBytes);
  return {};
}

Status AnyOperand::refuseCutBlocks() const {
  return fail(ErrorCode::kArgument,
              "{} is in {} blocks of {} values, which this would cut; expected whole blocks along the last axis, or "
              "dequantize() first",
              codes.name, ggml->name, ggml->blockValues);
}

}  // namespace tensorbits
