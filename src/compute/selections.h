#pragma once

#include "compute/selection_kernels.h"
#include "elements/element_writer.h"

namespace tensorbits {

/// Refuses a negative `k`, and an axis whose indices int32 cannot hold.
Status checkSelection(int64_t k, int64_t axisSize);

/// The best `k` of each of some slices, and the results that they go to.
class Selections {
 public:
  /// Allocates the results. `layout` is that of the values, with `k` on the axis that is selected along.
  Status openResults(const Layout& layout, Output& values, Output& indices);
  /// Makes room for `count` slices at once. The results are not empty.
  Status allocate(int64_t count, int64_t k, bool wantsLargest);

  kernels::Selection& operator[](size_t slice) { return selections_.as<kernels::Selection>()[slice]; }

  /// Appends `count` slices, which are full, and empties them. In the results, each `inner` of them are interleaved.
  void write(size_t count, size_t inner);
  /// Appends the largest of each whole slice of `length`, which for short slices is far quicker than a heap for each.
  void writeLargest(const kernels::Offered& slices, size_t length);

 private:
  ElementWriter values_;
  ElementWriter indices_;
  Buffer selections_;
  Buffer candidates_;
  Buffer largest_;
  size_t k_ = 0;
  bool givesFloats_ = false;
};

}  // namespace tensorbits
