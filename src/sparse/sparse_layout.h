#pragma once

#include "elements/operand.h"
#include "tensorbits/sparse.h"

// What making and reading sparse tensors share.
namespace tensorbits {

/// Checks a traversal order, or makes the default one. A bad order is a `code` error.
Status resolveTraversalOrder(std::optional<IntList> given, size_t rank, size_t blockRank, ErrorCode code, Dims& order);

/// Checks that levels of these sizes are within `kMaxElements`, which blocks on an empty axis need not be.
Status checkLevelSizes(IntList sizes);

/// Checks that a csr level of this size, with this many entries, is within `kMaxIndexed`.
Status checkIndexable(int64_t size, int64_t entries);

/// The dtype for segments or indices up to `largest`: int32 where it is enough.
constexpr DType indexTypeFor(int64_t largest) { return largest <= INT32_MAX ? kInt32 : kUint32; }

/// Checks a shape that is to have a csr level on its last axis, and describes that tensor to `result`.
Status describeRows(IntList shape, const Operand& values, Scalar fill, SparseOutput& result);

/// Checks that there are `count` values, as `reason` asks. The spare bits of a packed vector are not values.
Status checkValueCount(Operand& values, int64_t count, const char* reason);

/// How many entries, of `blockElements` values each, to work on at once. It is a power of two, and so divides windows.
size_t batchFor(const Operand& values, size_t blockElements = 1);

/// Receives the positions of entries, a batch at a time.
class PositionSink {
 public:
  virtual void take(std::span<const int64_t> positions) = 0;

 protected:
  ~PositionSink() = default;
};

}  // namespace tensorbits
