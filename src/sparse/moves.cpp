#include "sparse/moves.h"

#include "elements/element_writer.h"
#include "sparse/cut_levels.h"
#include "sparse/entry_writer.h"

namespace tensorbits {
namespace {

/// A sparse tensor that one step writes and the next reads.
struct Intermediate {
  Status open(const SparseOperand& origin) {
    buffer.setFill(origin.statedFill);
    return sparse.open(sparseTensorOf(buffer.view()));
  }

  AnyBuffer buffer;
  SparseOperand sparse;
};

/// The strides with which positions count through the axes in `order`.
Dims stridesInOrder(IntList shape, IntList order) {
  Dims strides(shape);
  int64_t stride = 1;
  for (size_t level = order.size(); level-- > 0;)
    stride *= std::exchange(strides[static_cast<size_t>(order[level])], stride);
  return strides;
}

/// Lists the entries anew, without blocks. `order` is for a tensor that keeps its shape.
Status relist(SparseOperand& sparse, IntList shape, std::optional<IntList> order, AnyOutput& result) {
  TB_TRY(sparse.checkLevels());
  if (order) sparse.setStrides(stridesInOrder(shape, *order));
  return LevelWriter(shape, order, result)
      .writeLevels(sparse.levels(), productOf(shape), sparse.values, 1, result.part(Part::kCodes));
}

Status unblock(SparseOperand& sparse, Intermediate& unblocked) {
  TB_TRY(relist(sparse, sparse.shape, sparse.axisOrder(), unblocked.buffer));
  return unblocked.open(sparse);
}

/// Has a cut for each axis, in blocks where the axis has them.
Status cutAxes(const SparseOperand& sparse, const std::array<Cut, kMaxRank>& cutOfAxis, AnyOutput& result) {
  std::array<Cut, kMaxLevels> cuts;
  Dims shape = sparse.shape;
  LevelPlan plan;
  for (size_t i = 0; i < sparse.levels().size(); ++i) {
    const Level& level = sparse.levels()[i];
    const size_t axis = sparse.axisOf(i);
    cuts[i] = i < shape.size() ? cutOfAxis[axis] : Cut{level.size, 0, nullptr};
    if (i < shape.size()) shape[axis] = cuts[i].size * sparse.stepOf(i);
    plan.add(axis, cuts[i].size, level.csr != nullptr);
  }
  TB_TRY(plan.describe(shape, result));
  return cutLevels(sparse, cuts, result);
}

Status writeEmpty(const SparseOperand& sparse, IntList shape, AnyOutput& result) {
  Operand none = sparse.values;
  none.count = 0;
  return LevelWriter(shape, std::nullopt, result).writeLevels({}, 0, none, 1, result.part(Part::kCodes));
}

/// Picks blocks, where the axis has them.
Status pickBlocks(const SparseOperand& sparse, size_t axis, std::span<const int64_t> picks, AnyOutput& result) {
  std::array<Cut, kMaxRank> cuts;
  for (size_t i = 0; i < sparse.shape.size(); ++i) cuts[sparse.axisOf(i)] = {sparse.levels()[i].size, 0, nullptr};
  cuts[axis] = {std::ssize(picks), 0, picks.data()};
  return cutAxes(sparse, cuts, result);
}

Status pick(SparseOperand& sparse, size_t axis, std::span<int64_t> picks, AnyOutput& result) {
  size_t level = 0;
  while (sparse.axisOf(level) != axis) ++level;
  const int64_t step = sparse.stepOf(level);
  if (step == 1) return pickBlocks(sparse, axis, picks, result);

  // A few picks need only their own blocks taken apart.
  Intermediate blocks;
  const bool areFew = std::ssize(picks) < sparse.levels()[level].size;
  if (areFew) {
    Buffer blockPicks;
    TB_TRY(blockPicks.allocate(static_cast<int64_t>(picks.size_bytes())));
    for (size_t i = 0; i < picks.size(); ++i) {
      blockPicks.as<int64_t>()[i] = picks[i] / step;
      picks[i] = static_cast<int64_t>(i) * step + picks[i] % step;
    }
    TB_TRY(pickBlocks(sparse, axis, {blockPicks.as<int64_t>(), picks.size()}, blocks.buffer));
    TB_TRY(blocks.open(sparse));
  }
  Intermediate unblocked;
  TB_TRY(unblock(areFew ? blocks.sparse : sparse, unblocked));
  return pickBlocks(unblocked.sparse, axis, picks, result);
}

/// A tensor of rank 0 has no level to leave its one element out.
Status writeScalar(SparseOperand& sparse, AnyOutput& result) {
  TB_TRY(sparse.checkLevels());
  TB_TRY(LevelPlan().describe({}, result));
  const int64_t one = 1;
  const Layout layout = sparse.values.layoutAs({&one, 1});
  if (sparse.values.count == 1) return copyElements(sparse.values, layout, result.part(Part::kCodes));
  ElementWriter writer;
  TB_TRY(writer.open(result.part(Part::kCodes), layout));
  writer.fill(sparse.fill, 1);
  return {};
}

/// Adds entries to a list, moved by a distance.
class MovedEntries final : public PositionSink {
 public:
  explicit MovedEntries(EntryList& list) : list_(list) {}

  void take(std::span<const int64_t> positions) override {
    list_.take(positions);
    for (Entry& entry : list_.entries().last(positions.size())) entry.position += distance;
  }

  int64_t distance = 0;

 private:
  EntryList& list_;
};

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): once more, without blocks.
Status sliceSparse(SparseOperand& sparse, IntList corner, IntList shape, AnyOutput& result) {
  if (productOf(shape) == 0) return writeEmpty(sparse, shape, result);
  std::array<Cut, kMaxRank> cuts;
  Dims withinBlocks(corner);
  bool cutsBlocks = false;
  for (size_t level = 0; level < shape.size(); ++level) {
    const size_t axis = sparse.axisOf(level);
    const int64_t step = sparse.stepOf(level);
    withinBlocks[axis] %= step;
    cuts[axis] = {(withinBlocks[axis] + shape[axis] - 1) / step + 1, corner[axis] / step, nullptr};
    cutsBlocks = cutsBlocks || cuts[axis].size * step != shape[axis];
  }
  if (!cutsBlocks) return cutAxes(sparse, cuts, result);
  Intermediate blocks;
  Intermediate unblocked;
  TB_TRY(cutAxes(sparse, cuts, blocks.buffer));
  TB_TRY(blocks.open(sparse));
  TB_TRY(unblock(blocks.sparse, unblocked));
  return sliceSparse(unblocked.sparse, withinBlocks, shape, result);
}

Status takeSparse(SparseOperand& sparse, size_t axis, std::span<int64_t> picks, IntList shape, AnyOutput& result) {
  if (productOf(shape) == 0) return writeEmpty(sparse, shape, result);
  if (shape.size() == sparse.shape.size()) return pick(sparse, axis, picks, result);
  Intermediate flat;
  TB_TRY(pick(sparse, axis, picks, flat.buffer));
  TB_TRY(flat.open(sparse));
  return reshapeSparse(flat.sparse, shape, result);
}

Status transposeSparse(SparseOperand& sparse, IntList order, AnyOutput& result) {
  Dims shape(order);
  Dims newAxisOf(order);
  for (size_t axis = 0; axis < order.size(); ++axis) {
    shape[axis] = sparse.shape[static_cast<size_t>(order[axis])];
    newAxisOf[static_cast<size_t>(order[axis])] = static_cast<int64_t>(axis);
  }
  LevelPlan plan = sparse.plan();
  for (size_t i = 0; i < plan.axes.size(); ++i) plan.axes[i] = newAxisOf[sparse.axisOf(i)];
  TB_TRY(plan.describe(shape, result));
  return copyLevels(sparse, result);
}

Status reshapeSparse(SparseOperand& sparse, IntList shape, AnyOutput& result) {
  if (shape.empty()) return writeScalar(sparse, result);
  if (!sameShape(shape, sparse.shape)) return relist(sparse, shape, std::nullopt, result);
  TB_TRY(sparse.plan().describe(shape, result));
  return copyLevels(sparse, result);
}

Status concatSparse(std::span<const AnyTensor> tensors, size_t axis, IntList shape, AnyOutput& result) {
  SparseOperand first;
  TB_TRY(first.open(sparseTensorOf(tensors[0])));
  const Dims order = first.axisOrder();
  const Dims strides = stridesInOrder(shape, order);
  const auto size = static_cast<int64_t>(first.values.elementSize());

  // There may be very many tensors, so each pass opens them anew and none is kept.
  int64_t count = 0;
  for (const AnyTensor& tensor : tensors) {
    SparseOperand sparse;
    TB_TRY(sparse.open(sparseTensorOf(tensor)));
    TB_TRY(checkEntryCount(count += sparse.values.count));
  }
  EntryList list;
  HeapTensor joined(first.values.windowBytes());
  TB_TRY(list.allocate(count));
  TB_TRY(joined.allocate({}, count * size));
  MovedEntries sink(list);
  int64_t start = 0;
  for (size_t index = 0; index < tensors.size(); ++index) {
    SparseOperand sparse;
    TB_TRY(sparse.open(sparseTensorOf(tensors[index])));
    ElementReader(sparse.values)
        .copy(0, static_cast<size_t>(sparse.values.count), joined.window(std::ssize(list.entries()) * size, nullptr));
    sparse.setStrides(strides);
    sink.distance = start * strides[axis];
    start += sparse.shape[axis];
    const Status status = sparse.values.count == 0 ? sparse.checkLevels()
                                                   : walkLevels(sparse.levels(), entryBatchSize(sparse.values), sink);
    if (!status.ok()) return fail(status.code(), "tensors[{}]: {}", index, status.message());
  }
  TB_TRY(list.sort(productOf(shape)));
  Operand values;
  TB_TRY(openUnpacked(joined, first.values, values));
  return LevelWriter(shape, order, result).writeList(list, values, 1, result.part(Part::kCodes));
}

}  // namespace tensorbits
