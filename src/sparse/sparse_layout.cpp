#include "sparse/sparse_layout.h"

#include "convert/converter.h"
#include "elements/window.h"

namespace tensorbits {

Status resolveTraversalOrder(std::optional<IntList> given, size_t rank, size_t blockRank, ErrorCode code, Dims& order) {
  const size_t levels = rank + blockRank;
  uint64_t seen = 0;
  for (size_t level = 0; level < levels && (!given || given->size() == levels); ++level) {
    const int64_t dimension = given ? (*given)[level] : static_cast<int64_t>(level);
    const auto index = static_cast<uint64_t>(dimension);
    if (index >= levels || (index < rank) != (level < rank)) break;
    seen |= uint64_t{1} << index;
    order.push(dimension);
  }
  if (!given || (given->size() == levels && static_cast<size_t>(std::popcount(seen)) == levels)) return {};
  return fail(code,
              "traversalOrder is {}; expected the {} axes in any order, then the {} block dimensions in any order",
              *given, rank, blockRank);
}

Status checkLevelSizes(IntList sizes) {
  if (isWithinElementLimit(sizes)) return {};
  return fail(ErrorCode::kLimit, "the levels have the sizes {}; the limit is {} elements", sizes, kMaxElements);
}

Status checkIndexable(int64_t size, int64_t entries) {
  if (size <= kMaxIndexed && entries < kMaxIndexed) return {};
  return fail(ErrorCode::kLimit, "a csr level has size {} and {} entries; the limit is {}", size, entries, kMaxIndexed);
}

Status describeRows(IntList shape, const Operand& values, Scalar fill, SparseOutput& result) {
  if (shape.empty()) return fail(ErrorCode::kShape, "shape is []; expected at least one axis");
  TB_TRY(checkIndexable(shape.back(), values.count));
  uint64_t pattern = 0;
  TB_TRY(encodeScalar(fill, values.dtype, "fill", pattern));
  std::array<LevelFormat, kMaxRank> formats{};
  formats[shape.size() - 1] = LevelFormat::kCsr;
  Dims order;
  while (order.size() < shape.size()) order.push(static_cast<int64_t>(order.size()));
  result.describe(shape, {formats.data(), shape.size()}, order, {});
  result.setFill(fill);
  return {};
}

Status checkValueCount(Operand& values, int64_t count, const char* reason) {
  values.dropSpareValues(count);
  if (values.count == count) return {};
  return fail(ErrorCode::kFormat, "values has {} elements; expected {}, one for each {}", values.count, count, reason);
}

size_t batchFor(const Operand& values, size_t blockElements) {
  // What is worked out for a batch stays in the first-level cache.
  constexpr size_t kLargestBatch = 1024;
  return std::bit_floor(std::clamp<size_t>(values.window(sizeof(uint64_t)) / blockElements, 1, kLargestBatch));
}

}  // namespace tensorbits
