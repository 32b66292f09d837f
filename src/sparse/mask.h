#pragma once

#include "core/buffer.h"
#include "elements/operand.h"
#include "tensorbits/sparse.h"

namespace tensorbits {

/// A bit for each position of a level, set where it is present.
class Mask {
 public:
  /// Makes `size` clear bits.
  Status allocate(int64_t size);
  /// Makes a bit for each element, set where its pattern is not `fill`.
  Status markPresent(const Operand& elements, uint64_t fill);
  /// Makes the one set bit of the root of a tree.
  Status markRoot();

  int64_t size() const { return size_; }
  uint64_t* words() const { return buffer_.as<uint64_t>(); }
  int64_t count() const;
  void swap(Mask& other) noexcept {
    buffer_.swap(other.buffer_);
    std::swap(size_, other.size_);
  }

  /// Writes the segments and indices of a csr level of `size`. Each present position of `ancestors`, which is the csr
  /// level above or the root, has `parentsEach` segments.
  Status writeLevel(size_t level, int64_t size, const Mask& ancestors, int64_t parentsEach, size_t window,
                    AnyOutput& result) const;

 private:
  Status writeIndices(int64_t size, int64_t entries, size_t window, Output& result) const;

  Buffer buffer_;
  int64_t size_ = 0;
};

}  // namespace tensorbits
