#include "forms.h"

#include "core/dims.h"
#include "core/fail.h"

namespace tensorbits::bindings {

static_assert(static_cast<int>(OutputName::kIndices) == static_cast<int>(Part::kIndices));

HostResult::HostResult(bool shares) : shares_(shares) {}

Status HostResult::setGrouping(const Grouping& grouping, bool followsEntries) {
  if (grouping.axis) reply(Reply::kAxis, static_cast<double>(*grouping.axis));
  if (grouping.blockSize) reply(Reply::kBlockSize, static_cast<double>(*grouping.blockSize));
  if (grouping.blockShape) reply(Reply::kBlockShape, *grouping.blockShape);
  if (followsEntries) reply(Reply::kGroupsFollowEntries, IntList());
  return {};
}

void HostResult::setGgmlType(GgmlType type, IntList shape) {
  reply(Reply::kGgmlType, static_cast<double>(type));
  reply(Reply::kShape, shape);
}

Status HostResult::setLevels(const SparseLevels& levels) {
  // Sizes travel as doubles, and the frame reads every larger one as 2^62.
  const auto isLost = [](int64_t size) {
    return size >= int64_t{1} << 62 || static_cast<int64_t>(static_cast<double>(size)) != size;
  };
  if (std::any_of(levels.shape.begin(), levels.shape.end(), isLost)) {
    return fail(ErrorCode::kLimit, "the result has the shape {}; expected axes below 2^62 that a number holds exactly",
                levels.shape);
  }
  Dims formats;
  for (const LevelFormat format : levels.formats) formats.push(static_cast<int64_t>(format));
  reply(Reply::kShape, levels.shape);
  reply(Reply::kSizes, levels.sizes);
  reply(Reply::kFormats, formats);
  reply(Reply::kTraversalOrder, levels.traversalOrder);
  reply(Reply::kBlockMap, levels.blockMap);
  return {};
}

/// A double as itself, and an integer as its signed high half and its low half.
void HostResult::setFill(Scalar fill) {
  if (fill.dtype == kFloat64) return reply(Reply::kFill, std::bit_cast<double>(fill.pattern));
  const int64_t high =
      fill.dtype.isSigned() ? static_cast<int64_t>(fill.pattern) >> 32 : static_cast<int64_t>(fill.pattern >> 32);
  reply(Reply::kFill, IntList(std::array<int64_t, 2>{high, static_cast<uint32_t>(fill.pattern)}));
}

Output& HostResult::part(Part part, size_t level) {
  const auto index = static_cast<size_t>(part);
  HostOutput& output = index < parts_.size() ? parts_[index] : levelParts_.emplace_front();
  return output = HostOutput(static_cast<OutputName>(part), level);
}

bool HostResult::share(Part part, IntList shape, size_t level) {
  if (shares_) replyShared(static_cast<OutputName>(part), level, shape);
  return shares_;
}

}  // namespace tensorbits::bindings
