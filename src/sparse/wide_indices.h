#pragma once

#include "elements/window.h"

namespace tensorbits {

/// Holds a range of indices as int64, for axes that may be too long for an `IndexWindow`.
class WideIndexWindow {
 public:
  explicit WideIndexWindow(const Operand& indices)
      : indices_(indices), window_(indices, indices.dtype.isFloat() ? kFloat64 : kInt64, capacity()) {}

  size_t capacity() const { return indices_.window(sizeof(int64_t)); }
  /// They last until the next call. A fraction comes out as the lowest int64, and a uint64 past 2^63 as negative.
  const int64_t* at(int64_t first, size_t count);

 private:
  const Operand& indices_;
  ElementWindow window_;
  Buffer whole_;
};

/// Whether an index is from 0 to below `size`.
constexpr bool isBelow(int64_t index, int64_t size) {
  return static_cast<uint64_t>(index) < static_cast<uint64_t>(size);
}

}  // namespace tensorbits
