#include "core/read_status.h"
#include "forms/result_parameters.h"
#include "shape/join.h"
#include "shape/joined_groups.h"
#include "sparse/moves.h"
#include "tensorbits/shape.h"

namespace tensorbits {
namespace {

// There may be very many tensors, so each pass opens them anew and none is kept.
using Tensors = std::span<const AnyTensor>;

Status openEntry(Tensors tensors, size_t index, AnyOperand& entry) {
  const Status status = entry.openMovable(tensors[index], "it");
  return status.ok() ? Status() : fail(status.code(), "tensors[{}]: {}", index, status.message());
}

Status checkAlike(const AnyOperand& entry, size_t index, const AnyOperand& first) {
  if (entry.isGgml() != first.isGgml() || entry.isSparse() != first.isSparse()) {
    const bool isGgml = entry.isGgml() || first.isGgml();
    return fail(ErrorCode::kArgument, "only one of tensors[0] and tensors[{}] is {}; expected one form, or {}() first",
                index, isGgml ? "in GGML blocks" : "sparse", isGgml ? "dequantize" : "densify");
  }
  if (entry.ggml != first.ggml) {
    return fail(ErrorCode::kDType, "tensors[{}] is {}; expected {}, as tensors[0] is, or dequantize() first", index,
                entry.ggml->name, first.ggml->name);
  }
  if (entry.codes.dtype != first.codes.dtype) {
    return fail(ErrorCode::kDType, "tensors[{}] is {}; expected {}, as tensors[0] is. To convert it, use cast()", index,
                entry.codes.dtype, first.codes.dtype);
  }
  if (entry.isSparse() && entry.sparse.fill != first.sparse.fill) {
    return fail(ErrorCode::kArgument, "tensors[{}] has the fill {}; expected {}, as tensors[0] has, or {}() first",
                index, entry.fill, first.fill, entry.isQuantized() ? "dequantize" : "densify");
  }
  return {};
}

/// `shape` starts as that of `first`. `firstWithEntries` receives the first tensor that is not empty on the axis.
Status resolveShape(Tensors tensors, const AnyOperand& first, size_t axis, Dims& shape, size_t& firstWithEntries) {
  shape[axis] = 0;
  for (size_t index = 0; index < tensors.size(); ++index) {
    AnyOperand entry;
    TB_TRY(openEntry(tensors, index, entry));
    TB_TRY(checkAlike(entry, index, first));
    const IntList own = entry.shape();
    bool fits = own.size() == shape.size();
    for (size_t i = 0; fits && i < own.size(); ++i) fits = i == axis || own[i] == shape[i];
    if (!fits) {
      return fail(ErrorCode::kShape, "tensors[{}] has the shape {}; expected {} except on axis {}, as tensors[0] has",
                  index, own, first.shape(), axis);
    }
    if (shape[axis] == 0 && own[axis] > 0) firstWithEntries = index;
    if (__builtin_add_overflow(shape[axis], own[axis], &shape[axis]))
      return fail(ErrorCode::kLimit, "the result is too long on axis {}; the limit is 2^63 - 1 positions", axis);
    int64_t count = 0;
    TB_TRY(first.countResult(shape, count));
  }
  return {};
}

Status joinPart(Tensors tensors, Part part, size_t axis, int64_t total, ElementWriter& writer) {
  Joiner joiner;
  TB_TRY(joiner.open(tensors.size()));
  for (size_t index = 0; index < tensors.size(); ++index) {
    AnyOperand entry;
    TB_TRY(openEntry(tensors, index, entry));
    if (part == Part::kCodes || part == Part::kGroupIndex) {
      joiner.add(entry[part], productOf(entry[part].shape().subspan(axis)));
    } else if (entry.shape()[axis] > 0) {
      const int64_t length = productOf(entry.groupCounts().list().subspan(axis));
      entry.isPerGroup(part) ? joiner.add(entry[part], length) : joiner.addRepeated(entry[part], length);
    }
  }
  joiner.write(total, writer);
  return {};
}

Status joinParameter(Tensors tensors, Part part, size_t axis, const Layout& layout, AnyOutput& result) {
  ElementWriter writer;
  TB_TRY(writer.open(result.part(part), layout));
  return joinPart(tensors, part, axis, productOf(layout.shape), writer);
}

Status joinParameters(Tensors tensors, size_t firstWithEntries, size_t axis, IntList shape, AnyOutput& result) {
  AnyOperand first;
  TB_TRY(openEntry(tensors, firstWithEntries, first));
  JoinedGroups groups(first, axis);
  for (size_t index = 0; index < tensors.size(); ++index) {
    AnyOperand entry;
    TB_TRY(openEntry(tensors, index, entry));
    TB_TRY(groups.add(entry, index));
  }
  Blocks blocks;
  TB_TRY(groups.finish(blocks));
  ResultParameters parameters(first, Sharing::kNone, result);
  TB_TRY(parameters.open(shape, blocks));
  const bool joinsIndex = blocks.isIndexed() && blocks.axis == axis;
  TB_TRY(joinsIndex
             ? joinParameter(tensors, Part::kGroupIndex, 0, first.groupIndex.layoutAs(shape.subspan(axis, 1)), result)
             : parameters.keepGroupIndex());
  if (groups.areMerged()) return parameters.keepPending();
  for (const Part part : parameters.pending())
    TB_TRY(joinParameter(tensors, part, axis, parameters.layoutOf(part), result));
  return {};
}

Status joinTensors(Tensors tensors, int64_t givenAxis, AnyOutput& result) {
  if (tensors.empty()) return fail(ErrorCode::kArgument, "tensors is empty; expected at least one tensor");
  AnyOperand first;
  TB_TRY(openEntry(tensors, 0, first));
  size_t axis = 0;
  TB_TRY(resolveAxis(givenAxis, first.shape().size(), "axis", axis));
  Dims shape(first.shape());
  Dims codesShape;
  size_t firstWithEntries = 0;
  TB_TRY(resolveShape(tensors, first, axis, shape, firstWithEntries));
  TB_TRY(first.startResult(shape, result, codesShape));
  // Dense codes are allocated first, so that a result that cannot be had is refused before any work on its scales.
  ElementWriter writer;
  if (!first.isSparse()) TB_TRY(writer.open(result.part(Part::kCodes), first.codes.layoutAs(codesShape)));
  if (std::any_of(tensors.begin(), tensors.end(),
                  [](const AnyTensor& tensor) { return tensor.quantization.has_value(); }))
    TB_TRY(joinParameters(tensors, firstWithEntries, axis, shape, result));
  if (first.isSparse()) return concatSparse(tensors, axis, shape, result);
  return joinPart(tensors, Part::kCodes, axis, productOf(codesShape), writer);
}

}  // namespace

Status concat(std::span<const AnyTensor> tensors, int64_t axis, AnyOutput& result) {
  Status status = joinTensors(tensors, axis, result);
  for (const AnyTensor& tensor : tensors) noteReadFailure(status, tensor);
  return status;
}

}  // namespace tensorbits
