#include <numeric>

#include "core/read_status.h"
#include "forms/result_parameters.h"
#include "shape/reframe.h"
#include "shape/take_entries.h"
#include "sparse/moves.h"
#include "tensorbits/shape.h"

namespace tensorbits {
namespace {

Status resolveRanges(IntList from, std::span<const Range> ranges, Dims& corner, Dims& shape) {
  TB_TRY(frameWhole(from, "ranges", ranges.size(), corner, shape));
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    const int64_t size = from[axis];
    const std::array given{ranges[axis].begin, ranges[axis].end.value_or(size)};
    const int64_t begin = given[0] < 0 ? given[0] + size : given[0];
    const int64_t end = given[1] < 0 ? given[1] + size : given[1];
    if (begin < 0 || begin > end || end > size) {
      return fail(ErrorCode::kIndex, "ranges[{}] is {}; expected a begin and then an end from {} to {}", axis,
                  IntList(given), -size, size);
    }
    corner[axis] = begin;
    shape[axis] = end - begin;
  }
  return {};
}

/// The groups that a slice touches, and the blocks that they become. Only a last block may be short, so a cut inside a
/// block splits every block on that axis into equal parts, which repeat its parameters.
class GroupCut {
 public:
  GroupCut(const Blocks& source, const Reframing& cut)
      : blocks(source), source_(source), cut_(cut), grid_(source.gridOf(cut.from)) {
    for (size_t axis = 0; axis < grid_.size(); ++axis) {
      const int64_t size = source.sizes[axis];
      const int64_t into = cut.corner[axis] % size;
      first_.push(cut.corner[axis] / size);
      touched_.push(size == Blocks::kWhole ? 1 : divideRoundingUp(into + cut.to[axis], size));
      if (size == Blocks::kWhole || into == 0 || cut.to[axis] == 0) continue;
      blocks.sizes[axis] = touched_[axis] == 1 ? cut.to[axis] : std::gcd(size, into);
      if (touched_[axis] > 1) splitAxes_.push(static_cast<int64_t>(axis));
    }
  }

  Status write(const Operand& parameter, const Layout& layout, Output& result) const {
    const Reframing touched{grid_, touched_, first_};
    if (splitAxes_.empty()) return reframe(parameter, touched, {}, layout, result);

    std::array steps{HeapTensor(parameter.windowBytes()), HeapTensor(parameter.windowBytes())};
    Dims shape = touched_;
    TB_TRY(reframe(parameter, touched, {}, parameter.layoutAs(shape), steps[0]));
    for (size_t step = 0; step < splitAxes_.size(); ++step) {
      const auto axis = static_cast<size_t>(splitAxes_[step]);
      const Dims before = shape;
      shape[axis] = divideRoundingUp(cut_.to[axis], blocks.sizes[axis]);
      Operand sofar;
      OwnIndices origins;
      TB_TRY(sofar.open({&steps[step % 2], parameter.dtype, before.list(), parameter.bitOrder}, parameter.name));
      TB_TRY(listOrigins(axis, shape[axis], origins));
      const bool isLast = step + 1 == splitAxes_.size();
      TB_TRY(takeEntries(sofar, {before, axis}, origins.operand(), isLast ? layout : parameter.layoutAs(shape),
                         isLast ? result : steps[1 - step % 2]));
    }
    return {};
  }

  Blocks blocks;

 private:
  /// Which of the touched groups each of the `count` new ones on `axis` lies in.
  Status listOrigins(size_t axis, int64_t count, OwnIndices& origins) const {
    TB_TRY(origins.allocate(count));
    const int64_t size = source_.sizes[axis];
    const int64_t into = cut_.corner[axis] % size;
    uint32_t* values = origins.values();
    for (int64_t i = 0; i < count; ++i) values[i] = static_cast<uint32_t>((into + i * blocks.sizes[axis]) / size);
    return {};
  }

  const Blocks& source_;
  const Reframing& cut_;
  Dims grid_;
  Dims first_;
  Dims touched_;
  Dims splitAxes_;
};

Status sliceParameters(const AnyOperand& source, const Reframing& cut, AnyOutput& result) {
  ResultParameters parameters(source, Sharing::kNone, result);
  if (!source.blocks.isIndexed()) {
    const GroupCut groups(source.blocks, cut);
    TB_TRY(parameters.open(cut.to, groups.blocks));
    for (const Part part : parameters.pending())
      TB_TRY(groups.write(source[part], parameters.layoutOf(part), result.part(part)));
    return {};
  }
  // On its axis the index is cut, and all the groups stay.
  const size_t axis = source.blocks.axis;
  TB_TRY(parameters.open(cut.to, source.blocks));
  Dims corner(cut.corner);
  corner[axis] = 0;
  const Reframing groups{source.groups.parameterShape, parameters.shape(), corner};
  for (const Part part : parameters.pending())
    TB_TRY(reframe(source[part], groups, {}, parameters.layoutOf(part), result.part(part)));
  const Reframing index{cut.from.subspan(axis, 1), cut.to.subspan(axis, 1), cut.corner.subspan(axis, 1)};
  return reframe(source.groupIndex, index, {}, source.groupIndex.layoutAs(index.to), result.part(Part::kGroupIndex));
}

Status sliceTensor(const AnyTensor& tensor, std::span<const Range> ranges, AnyOutput& result) {
  AnyOperand source;
  TB_TRY(source.openMovable(tensor, "tensor"));
  Dims corner;
  Dims shape;
  Dims codesShape;
  TB_TRY(resolveRanges(source.shape(), ranges, corner, shape));
  TB_TRY(source.startResult(shape, result, codesShape));
  if (source.isQuantized()) TB_TRY(sliceParameters(source, {source.shape(), shape, corner}, result));
  if (source.isSparse()) return sliceSparse(source.sparse, corner, shape, result);
  if (source.isGgml() && shape.back() > 0) TB_TRY(source.toBlockBytes(corner.back()));
  const Operand& codes = source.codes;
  return reframe(codes, {codes.shape(), codesShape, corner}, {}, codes.layoutAs(codesShape), result.part(Part::kCodes));
}

}  // namespace

Status slice(const AnyTensor& tensor, std::span<const Range> ranges, AnyOutput& result) {
  return afterReading(sliceTensor(tensor, ranges, result), tensor);
}

}  // namespace tensorbits
