#include "sparse/conversions.h"
#include "sparse/counting_sort.h"
#include "sparse/cut_levels.h"
#include "sparse/entry_writer.h"

namespace tensorbits {
namespace {

/// Turns CSR into CSC, or the reverse. It leaves `result` alone unless it sets `isDone`.
Status tryCounting(const CsrLevel& level, const Operand& values, AnyOutput& result, bool& isDone) {
  CountingSort sort(level.size(), level.parents(), values);
  if (!sort.isWorthTrying()) return {};
  for (int pass = 0; pass < 2; ++pass) {
    TB_TRY(sort.startPass());
    // The order within a segment does not matter, and the sort gives up on a repeat.
    CsrReader reader(level, IndexOrder::kShuffled, entryBatchSize(values));
    for (CsrReader::Batch batch{}; reader.next(level.parents(), 1, 0, batch);) {
      if (!sort.take({batch.indices, batch.offsets, batch.count, 1, static_cast<uint32_t>(batch.firstParent)}))
        return {};
    }
    TB_TRY(reader.finish());
  }
  isDone = true;
  return sort.write(result);
}

}  // namespace

Status codesToCompressed(SparseOperand& sparse, size_t major, AnyOutput& result) {
  const IntList shape = sparse.shape;
  if (shape.size() != 2)
    return fail(ErrorCode::kShape, "the tensor has the shape {}; expected a matrix. toCoo() takes any rank", shape);
  const size_t minor = 1 - major;
  if (std::max(shape[0], shape[1]) > kMaxIndexed) {
    return fail(ErrorCode::kLimit, "the tensor has the shape {}; the limit for an axis is {}. toCoo() takes any", shape,
                kMaxIndexed);
  }
  TB_TRY(LevelPlan::unblocked(shape, std::array{static_cast<int64_t>(major), static_cast<int64_t>(minor)}, 1)
             .describe(shape, result));

  const Level* const compressed = sparse.compressedLevel();
  if (compressed != nullptr && sparse.majorAxis() != major) {
    bool isDone = false;
    TB_TRY(tryCounting(*compressed->csr, sparse.values, result, isDone));
    if (isDone) return {};
  }
  TB_TRY(sparse.checkLevels());
  std::array<int64_t, 2> strides{1, 1};
  strides[major] = shape[minor];
  sparse.setStrides(strides);
  if (compressed != nullptr && sparse.majorAxis() == major && compressed->order == IndexOrder::kAscending)
    return copyLevels(sparse, result);
  return RowWriter(shape[major], shape[minor], 1, result)
      .writeLevels(sparse.levels(), productOf(shape), sparse.values, 1, result.part(Part::kCodes));
}

Status codesToCoo(SparseOperand& sparse, Output& indices, Output& values) {
  TB_TRY(sparse.checkLevels());
  CoordinateWriter writer(sparse.shape, indices);
  const Level* const columns = sparse.compressedLevel();
  if (columns != nullptr && sparse.majorAxis() == 0 && columns->order == IndexOrder::kAscending &&
      sparse.shape[0] <= kMaxIndexed) {
    return writer.writeRows(*columns->csr, sparse.values, values);
  }
  return writer.writeLevels(sparse.levels(), productOf(sparse.shape), sparse.values, 1, values);
}

}  // namespace tensorbits
