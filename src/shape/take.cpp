#include "core/read_status.h"
#include "elements/window.h"
#include "shape/codes_output.h"
#include "shape/result_parameters.h"
#include "shape/take_entries.h"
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

Status takeParameters(const QuantizedOperand& source, Along along, const Operand& indices, IntList shape,
                      QuantizedOutput& result) {
  const size_t axis = along.axis;
  const int64_t blockSize = source.blocks.sizes[axis];
  const Dims grid = source.blocks.gridOf(along.shape);
  const bool isOneGroup = blockSize > 1 && grid[axis] == 1;
  Blocks blocks = source.blocks;
  blocks.sizes = withAxisReplaced(source.blocks.sizes, axis, Dims(indices.rank(), isOneGroup ? Blocks::kWhole : 1));
  if (blocks.axis > axis) blocks.axis = blocks.axis + indices.rank() - 1;

  ResultParameters parameters(source, false, result);
  TB_TRY(parameters.open(shape, blocks));
  if (isOneGroup || parameters.pending().empty()) return parameters.keepPending();
  OwnIndices groups;
  TB_TRY(blocksOf(indices, along, blockSize, groups));
  for (const Part part : parameters.pending())
    TB_TRY(takeEntries(source[part], {grid, axis}, groups.operand(), parameters.layoutOf(part), result.part(part)));
  return {};
}

Status takeFromTensor(const QuantizedView& tensor, const TensorView& indices, int64_t axis, QuantizedOutput& result) {
  QuantizedOperand source;
  Operand picks;
  TB_TRY(source.open(tensor, "tensor"));
  TB_TRY(picks.openIndices(indices, "indices"));
  const Operand& codes = source.codes;
  Along along{codes.shape(), 0};
  TB_TRY(resolveAxis(axis, codes.rank(), "axis", along.axis));
  TB_TRY(checkIndexable(codes, along));
  const Dims shape = withAxisReplaced(codes.shape(), along.axis, picks.shape());
  int64_t count = 0;
  TB_TRY(countElements(shape, "the result", count));
  if (source.isQuantized()) TB_TRY(takeParameters(source, along, picks, shape, result));
  return takeEntries(codes, along, picks, codes.layoutAs(shape), result.part(Part::kCodes));
}

}  // namespace

Status take(const QuantizedView& tensor, const TensorView& indices, int64_t axis, QuantizedOutput& result) {
  return afterReading(takeFromTensor(tensor, indices, axis, result), tensor, indices);
}

Status take(const TensorView& tensor, const TensorView& indices, int64_t axis, Output& result) {
  CodesOutput codes(result);
  return take({tensor}, indices, axis, codes);
}

}  // namespace tensorbits
