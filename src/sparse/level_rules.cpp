#include "sparse/level_rules.h"

#include "elements/element_writer.h"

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

Status countPositions(IntList shape, const char* name, int64_t& count, ErrorCode code) {
  if (shape.size() > kMaxRank || std::ranges::any_of(shape, [](int64_t size) { return size < 0; }))
    return countElements(shape, name, count, code);
  if (!checkLevelSizes(shape).ok())
    return fail(ErrorCode::kLimit, "{} has the shape {}; the limit is {} positions", name, shape, INT64_MAX);
  count = productOf(shape);
  return {};
}

Status checkLevelSizes(IntList sizes) {
  // Empty levels count as 1, so that no product of some of the sizes can overflow either.
  int64_t bound = 1;
  for (const int64_t size : sizes) {
    if (size > INT64_MAX / bound)
      return fail(ErrorCode::kLimit, "the levels have the sizes {}; the limit is {} positions", sizes, INT64_MAX);
    bound *= std::max<int64_t>(size, 1);
  }
  return {};
}

Status checkEntryCount(int64_t entries) {
  if (entries < kMaxIndexed) return {};
  return fail(ErrorCode::kLimit, "a level has {} entries or more; the limit is {}", entries, kMaxIndexed - 1);
}

Status checkIndexable(int64_t size, int64_t entries) {
  if (size <= kMaxIndexed) return checkEntryCount(entries);
  return fail(ErrorCode::kLimit, "a csr level has size {}; the limit for this call is {}", size, kMaxIndexed);
}

LevelPlan LevelPlan::unblocked(IntList shape, std::optional<IntList> order, size_t firstCsr) {
  LevelPlan plan;
  for (size_t level = 0; level < shape.size(); ++level) {
    const size_t axis = order ? static_cast<size_t>((*order)[level]) : level;
    plan.add(axis, shape[axis], level >= firstCsr);
  }
  return plan;
}

void LevelPlan::add(size_t axis, int64_t size, bool isCsr) {
  formats[axes.size()] = isCsr ? LevelFormat::kCsr : LevelFormat::kDense;
  axes.push(static_cast<int64_t>(axis));
  sizes.push(size);
}

Status LevelPlan::describe(IntList shape, AnyOutput& result) const {
  const size_t rank = shape.size();
  Dims order = axes;
  Dims blockMap;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    for (size_t level = rank; level < axes.size(); ++level) {
      if (axes[level] != axis) continue;
      order[level] = static_cast<int64_t>(rank + blockMap.size());
      blockMap.push(axis);
    }
  }
  return result.setLevels({shape, sizes, {formats.data(), sizes.size()}, order, blockMap});
}

Status openUnpacked(Input& elements, const Operand& source, Operand& vector) {
  TB_TRY(vector.open({&elements, uintType(8 * source.elementSize())}, source.name));
  vector.dtype = source.dtype;
  vector.bitOrder = source.bitOrder;
  return {};
}

Status writeVector(const uint8_t* elements, int64_t count, DType dtype, Output& result) {
  ElementWriter writer;
  TB_TRY(writer.open(result, {dtype, {&count, 1}}));
  writer.write(elements, static_cast<size_t>(count));
  return {};
}

Status checkValueCount(Operand& values, int64_t count, const char* reason) {
  values.dropSpareValues(count);
  if (values.count == count) return {};
  return fail(ErrorCode::kFormat, "values has {} elements; expected {}, one for each {}", values.count, count, reason);
}

size_t entryBatchSize(const Operand& values, size_t blockElements) {
  // What is worked out for a batch stays in the first-level cache.
  constexpr size_t kLargestBatch = 1024;
  return std::bit_floor(std::clamp<size_t>(values.window(sizeof(uint64_t)) / blockElements, 1, kLargestBatch));
}

}  // namespace tensorbits
