#pragma once

#include "elements/window.h"
#include "tensorbits/sparse.h"

// What making and reading sparse tensors share.
namespace tensorbits {

/// Checks a traversal order, or makes the default one. A bad order is a `code` error.
Status resolveTraversalOrder(std::optional<IntList> given, size_t rank, size_t blockRank, ErrorCode code, Dims& order);

/// `countElements` for a tensor that stays sparse, whose positions need only fit 63 bits.
Status countPositions(IntList shape, const char* name, int64_t& count, ErrorCode code = ErrorCode::kShape);

/// Checks that the positions of levels of these sizes do too, which with blocks on an empty axis they need not.
Status checkLevelSizes(IntList sizes);

/// Checks that a csr level may have this many entries.
Status checkEntryCount(int64_t entries);

/// Checks that too, and that the indices of a level of this size fit 32 bits.
Status checkIndexable(int64_t size, int64_t entries);

/// The dtype for segments or indices up to `largest`: int32 where it is enough.
constexpr DType indexTypeFor(int64_t largest) {
  return largest <= INT32_MAX ? kInt32 : largest <= kMaxIndexed ? kUint32 : kInt64;
}

/// The levels of a result. Those past its rank are the dimensions of blocks.
struct LevelPlan {
  /// A level for each axis of `shape` in `order`, by default row-major, of which those from `firstCsr` on are csr.
  static LevelPlan unblocked(IntList shape, std::optional<IntList> order, size_t firstCsr);

  void add(size_t axis, int64_t size, bool isCsr);
  Status describe(IntList shape, AnyOutput& result) const;

  Dims axes;
  Dims sizes;
  std::array<LevelFormat, kMaxLevels> formats;
};

/// Opens unpacked elements that come from `source` as a vector. Results of it are packed as those of `source` are.
Status openUnpacked(Input& elements, const Operand& source, Operand& vector);

/// Writes a vector that is in memory.
Status writeVector(const uint8_t* elements, int64_t count, DType dtype, Output& result);

/// Checks that there are `count` values, as `reason` asks. The spare bits of a packed vector are not values.
Status checkValueCount(Operand& values, int64_t count, const char* reason);

/// How many entries, of `blockElements` values each, to work on at once. It is a power of two, and so divides windows.
size_t entryBatchSize(const Operand& values, size_t blockElements = 1);

/// How many batches of results are collected before they are written.
inline constexpr size_t kBatchesPerWindow = 16;

/// Receives the positions of entries, a batch at a time.
class PositionSink {
 public:
  virtual void take(std::span<const int64_t> positions) = 0;

 protected:
  ~PositionSink() = default;
};

}  // namespace tensorbits
