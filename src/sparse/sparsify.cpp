#include "core/copy_kernels.h"
#include "elements/element_writer.h"
#include "elements/permute.h"
#include "sparse/conversions.h"
#include "sparse/mask.h"
#include "sparse/mask_kernels.h"

// In traversal order a tensor is a plain array whose axes are the levels. A mask says which of its elements are
// present, and merging the bits under each position of a csr level gives that level's mask.
namespace tensorbits {
namespace {

struct Traversal {
  Dims sizes;
  std::array<LevelFormat, kMaxLevels> formats{};
  Dims order;
  Dims blockMap;
  // The tensor with each blocked axis split in two, and where each level is among those axes.
  Dims splitShape;
  Dims splitOrder;

  /// The positions of the levels from `begin` up to `end`, under one position of those above.
  int64_t span(size_t begin, size_t end) const { return productOf(sizes.list().subspan(begin, end - begin)); }
};

Status planTraversal(IntList shape, const SparsifyOptions& options, Traversal& levels) {
  const size_t rank = shape.size();
  if (options.blockShape && options.blockShape->size() != rank) {
    return fail(ErrorCode::kShape, "blockShape is {}; expected a size for each axis of {}", *options.blockShape, shape);
  }
  Dims splitAxisOf;
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t block = options.blockShape ? (*options.blockShape)[axis] : 1;
    if (block < 1 || shape[axis] % block != 0) {
      return fail(ErrorCode::kShape, "blockShape has {} on axis {}; expected a divisor of {}", block, axis,
                  shape[axis]);
    }
    splitAxisOf.push(static_cast<int64_t>(levels.splitShape.size()));
    levels.splitShape.push(shape[axis] / block);
    if (block > 1) levels.splitShape.push(block);
    if (block > 1) levels.blockMap.push(static_cast<int64_t>(axis));
  }
  for (const int64_t axis : levels.blockMap.list()) splitAxisOf.push(splitAxisOf[static_cast<size_t>(axis)] + 1);
  TB_TRY(resolveTraversalOrder(options.traversalOrder, rank, levels.blockMap.size(), ErrorCode::kShape, levels.order));
  for (const int64_t dimension : levels.order.list()) {
    levels.splitOrder.push(splitAxisOf[static_cast<size_t>(dimension)]);
    levels.sizes.push(levels.splitShape[static_cast<size_t>(levels.splitOrder.back())]);
  }
  TB_TRY(checkLevelSizes(levels.sizes));

  if (!options.formats) {
    if (rank > 0) levels.formats[rank - 1] = LevelFormat::kCsr;
  } else if (options.formats->size() == levels.sizes.size()) {
    std::copy(options.formats->begin(), options.formats->end(), levels.formats.begin());
  } else {
    return fail(ErrorCode::kShape, "formats has {} entries; expected {}, one for each axis and each blocked axis",
                options.formats->size(), levels.sizes.size());
  }
  return {};
}

/// Writes the blocks of `blockElements` whose bits are set.
Status writeValues(const Operand& elements, const Mask& blocks, int64_t blockElements, Output& result) {
  const int64_t total = blocks.count() * blockElements;
  const size_t size = elements.elementSize();
  const size_t window = elements.window(size);
  Appender values;
  TB_TRY(values.open(result, elements.layoutAs({&total, 1}), 2 * window));
  if (total == 0) return {};
  ElementReader reader(elements);
  Buffer buffer;
  const size_t length = pieceOf(blockElements, window);
  for (const auto [first, count] : Pieces(0, blocks.size(), window / length)) {
    auto* positions = buffer.reserve<uint32_t>(count + kernels::kListSlack);
    const size_t present = kernels::listBits(blocks.words(), first, count, 0, positions);
    // A block that is longer than a window comes alone, in pieces.
    for (const auto [offset, piece] : Pieces(0, present == 0 ? 0 : blockElements, length)) {
      const uint8_t* data = reader.read(first * blockElements + offset, count * piece);
      kernels::gatherItems(data, positions, values.reserve(present * piece), present, piece * size);
      values.commit(present * piece);
    }
  }
  values.flush();
  return {};
}

/// Goes up through the csr levels, of which there is at least one. The root counts as a level that is always present.
Status writeCompressed(const Operand& elements, const Traversal& levels, uint64_t fill, AnyOutput& result) {
  const size_t count = levels.sizes.size();
  Mask below;
  TB_TRY(below.markPresent(elements, fill));
  size_t belowDepth = count;
  bool belowIsLevel = false;
  for (size_t depth = count + 1; depth-- > 0;) {
    if (depth > 0 && levels.formats[depth - 1] != LevelFormat::kCsr) continue;
    const int64_t groupSize = levels.span(depth, belowDepth);
    if (belowIsLevel || groupSize != 1) {
      Mask merged;
      if (depth == 0) {
        TB_TRY(merged.markRoot());
      } else {
        TB_TRY(merged.allocate(elements.count == 0 ? 0 : levels.span(0, depth)));
        kernels::mergeBits(below.words(), merged.size(), groupSize, merged.words());
      }
      if (belowIsLevel) {
        const size_t level = belowDepth - 1;
        TB_TRY(below.writeLevel(level, levels.sizes[level], merged, levels.span(depth, level),
                                elements.window(sizeof(uint32_t)), result));
      }
      below.swap(merged);
    }
    if (!belowIsLevel) TB_TRY(writeValues(elements, below, groupSize, result.part(Part::kCodes)));
    belowIsLevel = true;
    belowDepth = depth;
  }
  return {};
}

}  // namespace

Status sparsifyCodes(const Operand& dense, const SparsifyOptions& options, uint64_t fill, AnyOutput& result) {
  Traversal levels;
  TB_TRY(planTraversal(dense.shape(), options, levels));
  const std::span<const LevelFormat> formats(levels.formats.data(), levels.sizes.size());
  TB_TRY(result.setLevels({dense.shape(), levels.sizes, formats, levels.order, levels.blockMap}));

  Operand elements = dense;
  HeapTensor permuted(dense.windowBytes());
  if (const Permutation moves(levels.splitShape, levels.splitOrder); dense.count > 0 && !moves.movesNothing()) {
    TB_TRY(permuted.allocate({}, dense.count * static_cast<int64_t>(dense.elementSize())));
    permuteElements(dense, moves, permuted);
    elements.readUnpackedFrom(permuted);
  }
  if (std::find(formats.begin(), formats.end(), LevelFormat::kCsr) == formats.end()) {
    return copyElements(elements, dense.layoutAs({&dense.count, 1}), result.part(Part::kCodes));
  }
  return writeCompressed(elements, levels, fill, result);
}

}  // namespace tensorbits
