#include "forms/entry_walk.h"

#include "elements/decode_kernels.h"
#include "forms/number_reader.h"

namespace tensorbits {

Status EntryWalk::start() {
  numbers_ = std::make_unique<EntryNumbers>(tensor_);
  return numbers_->open(numberTypeOf(tensor_));
}

Status EntryWalk::walk() {
  SparseOperand& sparse = tensor_.sparse;
  return tensor_.codes.count == 0 ? sparse.checkLevels()
                                  : walkLevels(sparse.levels(), entryBatchSize(sparse.values), *this);
}

void EntryWalk::take(std::span<const int64_t> positions) {
  uint8_t* doubles = doubles_.reserve(positions.size() * sizeof(double));
  kernels::decodeToFloat64(numbers_->next(positions), doubles, positions.size(), numberTypeOf(tensor_),
                           kernels::WideRounding::kNearest);
  takeEntries(positions, doubles);
}

}  // namespace tensorbits
