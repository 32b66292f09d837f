#include "sparse/sparse_operand.h"

#include "convert/converter.h"
#include "sparse/level_rules.h"

namespace tensorbits {
namespace {

constexpr ErrorCode kFormat = ErrorCode::kFormat;
constexpr int64_t kUnknown = -1;

/// Finds, for each axis, the block dimension that subdivides it.
Status invertBlockMap(IntList blockMap, size_t rank, Dims& blockOf) {
  blockOf = Dims(rank, kUnknown);
  for (size_t block = 0; block < blockMap.size(); ++block) {
    const auto axis = static_cast<uint64_t>(blockMap[block]);
    if (axis >= rank || blockOf[static_cast<size_t>(axis)] != kUnknown) {
      return fail(kFormat, "blockMap is {}; expected different axes of a tensor of rank {}", blockMap, rank);
    }
    blockOf[static_cast<size_t>(axis)] = static_cast<int64_t>(rank + block);
  }
  return {};
}

/// Works out whichever of an axis's size, its count of blocks and its block size is unknown.
Status completeAxis(size_t axis, int64_t& size, int64_t& blocks, int64_t& blockSize) {
  if (blockSize == 0) return fail(kFormat, "axis {} has blocks of size 0; expected 1 or more", axis);
  if (size != kUnknown && blocks == kUnknown && blockSize != kUnknown) blocks = size / blockSize;
  if (size != kUnknown && blockSize == kUnknown && blocks > 0) blockSize = std::max<int64_t>(size / blocks, 1);
  if (blocks == kUnknown || blockSize == kUnknown) {
    return fail(kFormat, "the size of axis {} or of its blocks is unknown; expected shape, or a size on its levels",
                axis);
  }
  if (blocks > INT64_MAX / blockSize) {
    return fail(ErrorCode::kLimit, "axis {} has {} blocks of {}; the limit is {} positions", axis, blocks, blockSize,
                INT64_MAX);
  }
  if (size == kUnknown) size = blocks * blockSize;
  if (size == blocks * blockSize) return {};
  return fail(kFormat, "shape has {} on axis {}, where the levels have {} times {}", size, axis, blocks, blockSize);
}

}  // namespace

SparseTensor sparseTensorOf(const AnyTensor& tensor) {
  const auto [levels, order, blockMap, shape, fill, followsEntries] = tensor.sparsity.value_or(Sparsity());
  return {tensor.codes, levels, order, blockMap, shape, fill.value_or(Scalar())};
}

Status SparseOperand::open(const SparseTensor& sparse, const CsrNames* names) {
  levelCount_ = sparse.levels.size();
  const size_t blockRank = sparse.blockMap.size();
  if (2 * blockRank > levelCount_) {
    return fail(kFormat, "there are {} levels; expected at least {} with {} blocked axes", levelCount_, 2 * blockRank,
                blockRank);
  }
  const size_t rank = levelCount_ - blockRank;
  if (rank > kMaxRank) return fail(ErrorCode::kLimit, "the tensor has rank {}; the limit is {}", rank, kMaxRank);
  TB_TRY(values.open(sparse.values, "values"));
  Dims order;
  TB_TRY(resolveTraversalOrder(sparse.traversalOrder, rank, blockRank, kFormat, order));
  TB_TRY(resolveShape(sparse, order));

  const auto isCsr = [](const SparseLevel& level) { return level.format == LevelFormat::kCsr; };
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  csrLevels_ = std::make_unique<CsrLevel[]>(
      static_cast<size_t>(std::count_if(sparse.levels.begin(), sparse.levels.end(), isCsr)));
  CsrLevel* next = csrLevels_.get();
  int64_t positions = 1;
  for (size_t i = 0; i < levelCount_; ++i) {
    Level& level = levels_[i];
    level.csr = isCsr(sparse.levels[i]) ? next : nullptr;
    level.order = level.csr != nullptr ? IndexOrder::kUnchecked : IndexOrder::kAscending;
    if (level.size > 0 && positions > INT64_MAX / level.size)
      return fail(kFormat, "a level above levels[{}] has more entries than positions; expected each position once", i);
    if (level.csr != nullptr) TB_TRY(next++->open(sparse.levels[i], i, names, level.size, positions));
    positions = level.csr != nullptr ? level.csr->entries() : positions * level.size;
  }
  TB_TRY(checkValueCount(values, positions, "position of the last level"));
  statedFill = sparse.fill;
  return encodeScalar(sparse.fill, values.dtype, "fill", fill);
}

Status SparseOperand::resolveShape(const SparseTensor& sparse, const Dims& order) {
  const size_t rank = levelCount_ - sparse.blockMap.size();
  Dims blockOf;
  TB_TRY(invertBlockMap(sparse.blockMap, rank, blockOf));
  Dims sizes(levelCount_, kUnknown);
  for (size_t i = 0; i < levelCount_; ++i) {
    const std::optional<int64_t> size = sparse.levels[i].size;
    if (size && *size < 0) return fail(kFormat, "levels[{}] has size {}; expected 0 or more", i, *size);
    sizes[static_cast<size_t>(order[i])] = size.value_or(kUnknown);
  }
  int64_t count = 0;
  if (sparse.shape) {
    if (sparse.shape->size() != rank)
      return fail(kFormat, "shape is {}; expected rank {}, as the levels have", *sparse.shape, rank);
    TB_TRY(countPositions(*sparse.shape, "the tensor", count, kFormat));
  }
  shape = sparse.shape ? Dims(*sparse.shape) : Dims(rank, kUnknown);
  for (size_t axis = 0; axis < rank; ++axis) {
    int64_t unblocked = 1;
    TB_TRY(completeAxis(axis, shape[axis], sizes[axis],
                        blockOf[axis] == kUnknown ? unblocked : sizes[static_cast<size_t>(blockOf[axis])]));
  }
  TB_TRY(countPositions(shape, "the tensor", count));
  TB_TRY(checkLevelSizes(sizes));

  for (size_t i = 0; i < levelCount_; ++i) {
    const auto dimension = static_cast<size_t>(order[i]);
    const bool isInBlock = dimension >= rank;
    const bool countsBlocks = !isInBlock && blockOf[dimension] != kUnknown;
    levels_[i].size = sizes[dimension];
    moves_[i] = {isInBlock ? static_cast<size_t>(sparse.blockMap[dimension - rank]) : dimension,
                 countsBlocks ? sizes[static_cast<size_t>(blockOf[dimension])] : 1};
  }
  setStrides(stridesOf(shape));
  return {};
}

void SparseOperand::setStrides(IntList strides) {
  for (size_t i = 0; i < levelCount_; ++i) levels_[i].stride = strides[moves_[i].axis] * moves_[i].step;
}

LevelPlan SparseOperand::plan() const {
  LevelPlan plan;
  for (size_t i = 0; i < levelCount_; ++i) plan.add(axisOf(i), levels_[i].size, levels_[i].csr != nullptr);
  return plan;
}

Dims SparseOperand::axisOrder() const {
  Dims order;
  while (order.size() < shape.size()) order.push(static_cast<int64_t>(axisOf(order.size())));
  return order;
}

const Level* SparseOperand::compressedLevel() const {
  const bool isMatrix = levelCount_ == 2 && shape.size() == 2;
  return isMatrix && levels_[0].csr == nullptr && levels_[1].csr != nullptr && !levels_[1].csr->isWide() ? &levels_[1]
                                                                                                         : nullptr;
}

Status SparseOperand::checkLevels() {
  for (Level& level : std::span(levels_.data(), levelCount_)) TB_TRY(level.check());
  return {};
}

}  // namespace tensorbits
