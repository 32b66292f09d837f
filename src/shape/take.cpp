#include "core/read_status.h"
#include "elements/window.h"
#include "forms/result_parameters.h"
#include "shape/take_entries.h"
#include "sparse/moves.h"
#include "tensorbits/shape.h"

namespace tensorbits {
namespace {

Dims withAxisReplaced(IntList list, size_t axis, IntList replacement) {
  Dims result(list.first(axis));
  for (const IntList rest : {replacement, list.subspan(axis + 1)}) {
    for (const int64_t entry : rest) result.push(entry);
  }
  return result;
}

/// The block that each index lies in.
Status blocksOf(const Operand& indices, Along along, int64_t blockSize, OwnIndices& blocks) {
  TB_TRY(blocks.allocate(indices.count));
  uint32_t* next = blocks.values();
  IndexWindow window(indices, along.length(), IndexWindow::Negatives::kCountFromEnd);
  for (const auto [first, count] : Pieces(0, indices.count, window.capacity())) {
    const uint32_t* positions = window.at(first, count);
    if (const auto bad = window.firstBad()) return refuseIndex(indices, *bad, along);
    for (size_t i = 0; i < count; ++i) *next++ = positions[i] / static_cast<uint32_t>(blockSize);
  }
  return {};
}

/// The GGML blocks of the last axis that `indices` names, each in full and in order.
Status wholeBlocksOf(const AnyOperand& source, const Operand& indices, Along along, OwnIndices& blocks) {
  const auto blockValues = static_cast<uint32_t>(source.ggml->blockValues);
  if (indices.rank() == 0) return source.refuseCutBlocks();
  TB_TRY(blocks.allocate(indices.count / blockValues));
  IndexWindow window(indices, along.length(), IndexWindow::Negatives::kCountFromEnd);
  for (int64_t block = 0; block < indices.count / blockValues; ++block) {
    const uint32_t* positions = window.at(block * blockValues, blockValues);
    if (const auto bad = window.firstBad()) return refuseIndex(indices, *bad, along);
    const uint32_t start = positions[0] / blockValues * blockValues;
    for (uint32_t i = 0; i < blockValues; ++i) {
      if (positions[i] != start + i) return source.refuseCutBlocks();
    }
    blocks.values()[block] = start / blockValues;
  }
  return {};
}

Status takeWholeBlocks(const AnyOperand& source, const Operand& indices, Along along, const Layout& layout,
                       Output& result) {
  OwnIndices blocks;
  TB_TRY(wholeBlocksOf(source, indices, along, blocks));
  Dims byBlock(along.shape);
  byBlock.back() /= static_cast<int64_t>(source.ggml->blockValues);
  byBlock.push(static_cast<int64_t>(source.ggml->blockBytes));
  return takeEntries(source.codes, {byBlock, along.axis}, blocks.operand(), layout, result);
}

/// On the axis of a group index, that index is taken from, and all the groups stay.
Status takeFromGroupIndex(const AnyOperand& source, const Operand& indices, IntList shape, AnyOutput& result) {
  if (indices.rank() != 1) {
    return fail(ErrorCode::kArgument,
                "indices has the shape {}; on the axis of a groupIndex, expected a vector, or dequantize() first",
                indices.shape());
  }
  ResultParameters parameters(source, Sharing::kNone, result);
  TB_TRY(parameters.open(shape, source.blocks));
  TB_TRY(parameters.keepPending());
  const Operand& index = source.groupIndex;
  return takeEntries(index, {index.shape(), 0}, indices, index.layoutAs(indices.shape()),
                     result.part(Part::kGroupIndex));
}

Status takeParameters(const AnyOperand& source, Along along, const Operand& indices, IntList shape, AnyOutput& result) {
  const size_t axis = along.axis;
  if (source.blocks.isIndexed() && axis == source.blocks.axis)
    return takeFromGroupIndex(source, indices, shape, result);
  const int64_t blockSize = source.blocks.sizes[axis];
  const Dims grid = source.groupCounts();
  const bool isOneGroup = blockSize > 1 && grid[axis] == 1;
  Blocks blocks = source.blocks;
  blocks.sizes = withAxisReplaced(source.blocks.sizes, axis, Dims(indices.rank(), isOneGroup ? Blocks::kWhole : 1));
  if (blocks.axis > axis) blocks.axis = blocks.axis + indices.rank() - 1;

  ResultParameters parameters(source, Sharing::kNone, result);
  TB_TRY(parameters.open(shape, blocks));
  TB_TRY(parameters.keepGroupIndex());
  if (isOneGroup || parameters.pending().empty()) return parameters.keepPending();
  TB_TRY(checkIndexable(source.codes, along));
  OwnIndices groups;
  TB_TRY(blocksOf(indices, along, blockSize, groups));
  for (const Part part : parameters.pending())
    TB_TRY(takeEntries(source[part], {grid, axis}, groups.operand(), parameters.layoutOf(part), result.part(part)));
  return {};
}

Status takeFromSparse(SparseOperand& sparse, const Operand& indices, Along along, IntList shape, AnyOutput& result) {
  const int64_t length = along.length();
  Buffer picks;
  TB_TRY(checkEntryCount(indices.count));
  TB_TRY(picks.allocate(indices.count * static_cast<int64_t>(sizeof(int64_t))));
  const int64_t wrap = indices.dtype.kind == Kind::kUnsigned ? 0 : length;
  auto* next = picks.as<int64_t>();
  WideIndexWindow window(indices);
  for (const auto [first, count] : Pieces(0, indices.count, window.capacity())) {
    const int64_t* given = window.at(first, count);
    for (size_t i = 0; i < count; ++i) {
      *next = given[i] < 0 ? given[i] + wrap : given[i];
      if (!isBelow(*next++, length)) return refuseIndex(indices, first + static_cast<int64_t>(i), along);
    }
  }
  return takeSparse(sparse, along.axis, {picks.as<int64_t>(), next}, shape, result);
}

Status takeFromTensor(const AnyTensor& tensor, const TensorView& indices, int64_t axis, AnyOutput& result) {
  AnyOperand source;
  Operand picks;
  TB_TRY(source.openMovable(tensor, "tensor"));
  TB_TRY(picks.openIndices(indices, "indices"));
  const Operand& codes = source.codes;
  Along along{source.shape(), 0};
  TB_TRY(resolveAxis(axis, along.shape.size(), "axis", along.axis));
  if (!source.isSparse()) TB_TRY(checkIndexable(codes, along));
  const Dims shape = withAxisReplaced(along.shape, along.axis, picks.shape());
  int64_t count = 0;
  Dims codesShape;
  TB_TRY(source.countResult(shape, count));
  TB_TRY(source.startResult(shape, result, codesShape));
  if (source.isQuantized()) TB_TRY(takeParameters(source, along, picks, shape, result));
  if (source.isSparse()) return takeFromSparse(source.sparse, picks, along, shape, result);
  const Layout layout = codes.layoutAs(codesShape);
  if (source.isGgml() && along.axis + 1 == along.shape.size())
    return takeWholeBlocks(source, picks, along, layout, result.part(Part::kCodes));
  return takeEntries(codes, {codes.shape(), along.axis}, picks, layout, result.part(Part::kCodes));
}

}  // namespace

Status take(const AnyTensor& tensor, const TensorView& indices, int64_t axis, AnyOutput& result) {
  return afterReading(takeFromTensor(tensor, indices, axis, result), tensor, indices);
}

}  // namespace tensorbits
