#include "core/read_status.h"
#include "elements/element_writer.h"
#include "elements/permute.h"
#include "forms/result_parameters.h"
#include "sparse/moves.h"
#include "tensorbits/shape.h"

namespace tensorbits {
namespace {

Status resolvePermutation(std::optional<IntList> permutation, size_t rank, Dims& order) {
  if (!permutation) {
    while (order.size() < rank) order.push(static_cast<int64_t>(rank - 1 - order.size()));
    return {};
  }
  const auto axes = static_cast<int64_t>(rank);
  uint64_t seen = 0;
  for (size_t i = 0; i < rank && permutation->size() == rank; ++i) {
    const int64_t axis = (*permutation)[i];
    if (axis < -axes || axis >= axes) break;
    order.push(axis < 0 ? axis + axes : axis);
    seen |= uint64_t{1} << order.back();
  }
  if (permutation->size() == rank && std::popcount(seen) == axes) return {};
  return fail(ErrorCode::kShape, "permutation is {}; expected each of the tensor's {} axes once", *permutation, rank);
}

Dims permuted(IntList list, IntList order) {
  Dims result;
  for (const int64_t axis : order) result.push(list[static_cast<size_t>(axis)]);
  return result;
}

Status writePermuted(const Operand& source, IntList order, const Layout& layout, Output& result) {
  if (source.count == 0) return copyElements(source, layout, result);
  const Permutation moves(source.shape(), order);
  if (moves.movesNothing()) return copyElements(source, layout, result);

  ElementWriter writer;
  TB_TRY(writer.open(result, layout));
  if (!source.isBitStream) {
    permuteElements(source, moves, result);
    return {};
  }
  // Tiles would share bytes of a packed result, so it is packed afterwards.
  HeapTensor unpacked(source.windowBytes());
  TB_TRY(unpacked.allocate(layout, source.count * static_cast<int64_t>(source.elementSize())));
  permuteElements(source, moves, unpacked);
  writer.write(unpacked.bytes(), static_cast<size_t>(source.count));
  return {};
}

Status transposeParameters(const AnyOperand& source, IntList order, IntList shape, AnyOutput& result) {
  const auto axis = std::find(order.begin(), order.end(), static_cast<int64_t>(source.blocks.axis)) - order.begin();
  ResultParameters parameters(source, Sharing::kUnpadded, result);
  TB_TRY(
      parameters.open(shape, {permuted(source.blocks.sizes, order), source.blocks.wording, static_cast<size_t>(axis)}));
  TB_TRY(parameters.keepGroupIndex());
  if (source.groups.parameterShape.size() <= 1) return parameters.keepPending();
  for (const Part part : parameters.pending())
    TB_TRY(writePermuted(source[part], order, parameters.layoutOf(part), result.part(part)));
  return {};
}

Status transposeTensor(const AnyTensor& tensor, std::optional<IntList> permutation, AnyOutput& result) {
  AnyOperand source;
  // The values of a sparse tensor stay in their order, so groups that follow them do not move.
  const bool keepsGroups = tensor.sparsity && tensor.sparsity->groupsFollowEntries;
  TB_TRY(keepsGroups ? source.open(tensor, "tensor") : source.openMovable(tensor, "tensor"));
  const auto rank = source.shape().size();
  Dims order;
  TB_TRY(resolvePermutation(permutation, rank, order));
  if (source.isGgml() && static_cast<size_t>(order.back()) != rank - 1) return source.refuseCutBlocks();
  const Dims shape = permuted(source.shape(), order);
  Dims codesShape;
  TB_TRY(source.startResult(shape, result, codesShape));
  if (source.isQuantized())
    TB_TRY(keepsGroups ? source.passOnParameters(Sharing::kUnpadded, result)
                       : transposeParameters(source, order, shape, result));
  if (source.isSparse()) return transposeSparse(source.sparse, order, result);
  return writePermuted(source.codes, order, source.codes.layoutAs(codesShape), result.part(Part::kCodes));
}

}  // namespace

Status transpose(const AnyTensor& tensor, std::optional<IntList> permutation, AnyOutput& result) {
  return afterReading(transposeTensor(tensor, permutation, result), tensor);
}

}  // namespace tensorbits
