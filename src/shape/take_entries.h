#pragma once

#include "core/buffer.h"
#include "elements/operand.h"

namespace tensorbits {

/// An axis of a tensor that is read in `shape`, which need not be the tensor's own.
struct Along {
  IntList shape;
  size_t axis;

  int64_t length() const { return shape[axis]; }
};

/// Writes the entries of an axis that `indices` names, having checked each index.
Status takeEntries(const Operand& tensor, Along along, const Operand& indices, const Layout& layout, Output& result);

/// Refuses the index at `position`, which is outside the axis.
Status refuseIndex(const Operand& indices, int64_t position, Along along);

/// Refuses an axis that is too long to index.
Status checkIndexable(const Operand& tensor, Along along);

/// Indices that an operation works out for itself.
class OwnIndices {
 public:
  Status allocate(int64_t count);
  uint32_t* values() { return reinterpret_cast<uint32_t*>(heap_.window(0, nullptr)); }
  const Operand& operand() const { return operand_; }

 private:
  HeapTensor heap_{Input::kDefaultWindowBytes};
  Operand operand_;
};

}  // namespace tensorbits
