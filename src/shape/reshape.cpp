#include "core/read_status.h"
#include "forms/result_parameters.h"
#include "sparse/moves.h"
#include "tensorbits/shape.h"

namespace tensorbits {
namespace {

Status resolveShape(const AnyOperand& tensor, IntList requested, ZeroSize zero, Dims& shape) {
  if (requested.size() > kMaxRank) {
    return fail(ErrorCode::kLimit, "shape has rank {}; the limit is {}", requested.size(), kMaxRank);
  }
  const int64_t count = productOf(tensor.shape());
  const auto refuse = [&](const char* expected) {
    return fail(ErrorCode::kShape, "shape is {} for a tensor of shape {} ({} elements); expected {}", requested,
                tensor.shape(), count, expected);
  };
  std::optional<size_t> inferred;
  for (size_t axis = 0; axis < requested.size(); ++axis) {
    int64_t size = requested[axis];
    if (size < -1) return refuse("no size below -1");
    if (size == -1) {
      if (inferred) return refuse("at most one -1");
      inferred = axis;
      size = 1;
    } else if (size == 0 && zero == ZeroSize::kReject) {
      return refuse("no 0, unless the option zero says what it means: 'copy' or 'literal'");
    } else if (size == 0 && zero == ZeroSize::kCopy) {
      if (axis >= tensor.shape().size()) return refuse("a 0 only on an axis that the tensor has");
      size = tensor.shape()[axis];
    }
    shape.push(size);
  }

  int64_t known = 0;
  TB_TRY(tensor.countResult(shape, known));
  if (!inferred) return known == count ? Status() : refuse("as many elements");
  if (known == 0) return refuse("no -1 beside an empty axis");
  if (count % known != 0) return refuse("sizes that divide the elements");
  shape[*inferred] = count / known;
  return {};
}

/// Finds the axis of `to` that is the one of `from` that has the group index, if there is one.
bool reshapeIndexed(const Blocks& blocks, IntList from, IntList to, Blocks& reshaped) {
  reshaped = {Dims(to.size(), 1), blocks.wording};
  for (size_t& axis = reshaped.axis; axis < to.size(); ++axis) {
    if (to[axis] == from[blocks.axis] && productOf(to.first(axis)) == productOf(from.first(blocks.axis)) &&
        productOf(to.subspan(axis + 1)) == productOf(from.subspan(blocks.axis + 1)))
      return true;
  }
  return false;
}

Status reshapeParameters(AnyOperand& source, IntList shape, AnyOutput& result) {
  const IntList from = source.shape();
  Blocks blocks = Blocks::perTensor(shape.size());
  if (source.hasOneOfEach()) {
    source.ungroup();
  } else if (sameShape(from, shape)) {
    return source.passOnParameters(Sharing::kUnpadded, result);
  } else if (!(source.blocks.isIndexed() ? reshapeIndexed : reshapeBlocks)(source.blocks, from, shape, blocks)) {
    return fail(ErrorCode::kArgument,
                "tensor of shape {} is quantized in groups that are not blocks of the shape {}; expected a shape that "
                "keeps them, or dequantize() first",
                from, shape);
  }
  ResultParameters parameters(source, Sharing::kUnpadded, result);
  TB_TRY(parameters.open(shape, blocks));
  TB_TRY(parameters.keepGroupIndex());
  return parameters.keepPending();
}

Status reshapeTensor(const AnyTensor& tensor, IntList requested, ZeroSize zero, AnyOutput& result) {
  AnyOperand source;
  // Blocks that span rows may be given rows that they do not.
  TB_TRY(tensor.ggmlType ? source.open(tensor, "tensor") : source.openMovable(tensor, "tensor"));
  Dims shape;
  Dims codesShape;
  TB_TRY(resolveShape(source, requested, zero, shape));
  TB_TRY(source.startResult(shape, result, codesShape));
  if (source.isQuantized()) TB_TRY(reshapeParameters(source, shape, result));
  if (source.isSparse()) return reshapeSparse(source.sparse, shape, result);
  return source.passOn(Part::kCodes, codesShape, Sharing::kUnpadded, result);
}

}  // namespace

Status reshape(const AnyTensor& tensor, IntList requested, ZeroSize zero, AnyOutput& result) {
  return afterReading(reshapeTensor(tensor, requested, zero, result), tensor);
}

}  // namespace tensorbits
