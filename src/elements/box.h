#pragma once

#include "core/dims.h"

namespace tensorbits {

/// A grid of items that lies with strides of its own in two buffers.
class Box {
 public:
  explicit Box(size_t itemBytes) : itemBytes_(itemBytes) {}

  /// Adds an axis inside those added so far. Its extent is at least 1, and its strides are in bytes.
  void addAxis(int64_t extent, int64_t inStride, int64_t outStride);

  /// Copies every item, and touches nothing between them.
  void copy(const uint8_t* in, uint8_t* out) const;

 private:
  void copyAlong(size_t axis, const uint8_t* in, uint8_t* out) const;
  void copyByTable(const uint8_t* in, uint8_t* out) const;

  size_t itemBytes_;
  Dims extents_;
  Dims inStrides_;
  Dims outStrides_;
};

}  // namespace tensorbits
