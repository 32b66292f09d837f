#include "sparse/csr_level.h"

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "sparse/entry_list.h"
#include "sparse/level_kernels.h"
#include "sparse/mask.h"
#include "sparse/mask_kernels.h"

namespace tensorbits {
namespace {

constexpr ErrorCode kFormat = ErrorCode::kFormat;

/// Up to this many positions for each entry, a bit for each takes less memory than sorting the entries does.
constexpr int64_t kMaskBitsPerEntry = 256;
/// Among segments this long, a branch on whether one starts is mostly predicted.
constexpr size_t kLongSegment = 64;

}  // namespace

Status CsrLevel::open(const SparseLevel& source, size_t number, const CsrNames* names, int64_t size, int64_t parents) {
  size_ = size;
  if (names == nullptr) number_ = number;
  return named(openArrays(source, names != nullptr ? *names : CsrNames{"segments", "indices"}, parents));
}

Status CsrLevel::openArrays(const SparseLevel& source, const CsrNames& names, int64_t parents) {
  TB_TRY(segments_.openIndices(source.segments, names.segments));
  TB_TRY(indices_.openIndices(source.indices, names.indices));
  TB_TRY(checkEntryCount(entries()));
  if (segments_.count == parents + 1) return {};
  return fail(kFormat, "{} has {} entries; expected {}, one more than the positions above this level", names.segments,
              segments_.count, parents + 1);
}

Status CsrLevel::named(Status status) const {
  if (status.ok()) return status;
  const ErrorCode code = status.code() == ErrorCode::kLimit ? status.code() : kFormat;
  return number_ ? fail(code, "levels[{}]: {}", *number_, status.message()) : Status(code, status.message());
}

// NOLINTNEXTLINE(misc-no-recursion): a reader that is told of shuffled indices never asks for a check.
Status CsrLevel::check(Duplicates duplicates, IndexOrder& order) const {
  CsrReader reader(*this, IndexOrder::kShuffled, entryBatchSize(indices_));
  for (CsrReader::Batch batch{}; reader.next(parents(), 1, 0, batch);) continue;
  TB_TRY(reader.finish());
  order = reader.hasAscended_ ? IndexOrder::kAscending : IndexOrder::kShuffled;
  if (reader.hasAscended_ || duplicates == Duplicates::kSum) return {};
  return named(!isWide() && size_ / kMaskBitsPerEntry <= entries() ? findRepeatByMask() : findRepeatBySorting());
}

Status CsrLevel::refuse() const {
  IndexOrder order = IndexOrder::kUnchecked;
  TB_TRY(check(Duplicates::kRefuse, order));
  return named(findUnsound());
}

Status CsrLevel::findUnsound() const {
  IndexWindow segments(segments_, entries() + 1);
  for (int64_t i = 0, previous = 0; i <= parents(); previous = segments[i++]) {
    const int64_t start = segments[i];
    if (start >= (i == parents() ? entries() : previous) && start <= (i == 0 ? 0 : entries())) continue;
    return segments_.refuseValue(kFormat, i, "numbers that run from 0 to {}, the count of {}, and never fall",
                                 entries(), indices_.name);
  }
  WideIndexWindow indices(indices_);
  for (const auto [first, count] : Pieces(0, entries(), indices.capacity())) {
    const int64_t* values = indices.at(first, count);
    const int64_t bad =
        std::find_if(values, values + count, [&](int64_t index) { return !isBelow(index, size_); }) - values;
    if (bad < static_cast<int64_t>(count))
      return indices_.refuseValue(kFormat, first + bad, "a whole number from 0 to below the level's size, {}", size_);
  }
  return fail(kFormat, "{} or {} changed during the call; expected them to stay as they were", segments_.name,
              indices_.name);
}

Status CsrLevel::refuseRepeat(int64_t entry, int64_t parent) const {
  return indices_.refuseValue(kFormat, entry, "no position twice in segment {}. {}", parent, kSummingAdvice);
}

Status CsrLevel::findRepeatByMask() const {
  Mask seen;
  TB_TRY(seen.allocate(size_));
  IndexWindow segments(segments_);
  IndexWindow indices(indices_);
  for (int64_t parent = 0, begin = 0; parent < parents(); ++parent) {
    const int64_t end = std::clamp<int64_t>(segments[parent + 1], begin, entries());
    // The first round sets the segment's bits and the second clears them.
    for (const bool setting : {true, false}) {
      for (const auto [first, count] : Pieces(begin, end, indices.capacity())) {
        const uint32_t* values = indices.at(first, count);
        for (size_t i = 0; i < count; ++i) {
          if (values[i] >= size_) return findUnsound();
          if (setting && kernels::testBit(seen.words(), values[i]))
            return refuseRepeat(first + static_cast<int64_t>(i), parent);
          kernels::flipBit(seen.words(), values[i]);
        }
      }
    }
    begin = end;
  }
  return {};
}

// NOLINTNEXTLINE(misc-no-recursion): as for `check`.
Status CsrLevel::findRepeatBySorting() const {
  EntryList list;
  TB_TRY(list.allocate(entries()));
  CsrReader reader(*this, IndexOrder::kShuffled, entryBatchSize(indices_));
  for (CsrReader::Batch batch{}; reader.next(parents(), 1, 0, batch);) {
    for (size_t i = 0; i < batch.count; ++i) {
      const int64_t position =
          (batch.firstParent + batch.offsets[i]) * size_ + (isWide() ? batch.wideIndices[i] : batch.indices[i]);
      list.add(&position, 1);
    }
  }
  if (reader.hasFailed()) return findUnsound();
  TB_TRY(list.sort(parents() * size_));
  const Entry* repeat = list.firstRepeat();
  return repeat != nullptr ? refuseRepeat(repeat->source, repeat->position / size_) : Status();
}

CsrReader::CsrReader(const CsrLevel& level, IndexOrder order, size_t batchSize)
    : level_(level), segments_(level.segments_), indices_(level.indices_), order_(order), batchSize_(batchSize) {
  if (level.isWide()) wideIndices_.emplace(level.indices_);
  const int64_t entries = level.entries();
  const size_t room = pieceOf(entries, batchSize) + 1;
  marks_ = buffer_.reserve<uint32_t>(2 * room);
  offsets_ = marks_ + room;
  kernels::fillElements(kernels::bytesOf(marks_), room, sizeof(uint32_t), 0);
  isSound_ = segments_[0] == 0 && segments_.boundFor(entries + 1) > entries && (level.parents() > 0 || entries == 0);
}

void CsrReader::advance(int64_t parentEnd, uint32_t parentStride, uint32_t stride, Batch& batch) {
  // Batches end at multiples of their size, as windows do, so that no index or value is fetched twice.
  const auto entries = static_cast<uint32_t>(level_.entries());
  const uint32_t limit =
      entry_ + static_cast<uint32_t>(pieceOf(entries - entry_, batchSize_ - (entry_ & (batchSize_ - 1))));
  std::span<const uint32_t> ends = segments_.from(parent_ + 1);
  ends = ends.first(pieceOf(parentEnd - parent_, ends.size()));
  const size_t closed = kernels::markSegments(ends, entry_, limit, parentStride, marks_);
  const uint32_t end = closed == ends.size() ? ends.back() : limit;
  batch = {parent_, end - entry_, nullptr, nullptr, offsets_};
  parent_ += static_cast<int64_t>(closed);
  isSound_ =
      closed < ends.size() ? ends[closed] > limit && limit < entries : parent_ < level_.parents() || end == entries;
  if (!isSound_) return;

  if (batch.count > 0 && wideIndices_) {
    locateWide(batch);
  } else if (batch.count > 0) {
    batch.indices = indices_.at(entry_, batch.count);
    const auto [largest, ascends] =
        kernels::locateEntries({batch.indices, batch.count}, static_cast<uint32_t>(leastIndex_), stride,
                               closed * kLongSegment < batch.count, marks_, offsets_);
    isSound_ = largest < indices_.boundFor(level_.size());
    hasAscended_ = hasAscended_ && ascends;
    leastIndex_ = batch.indices[batch.count - 1] + 1;
  }
  if (std::exchange(marks_[batch.count], 0) != 0) leastIndex_ = 0;
  entry_ = end;
}

void CsrReader::locateWide(Batch& batch) {
  batch.wideIndices = wideIndices_->at(entry_, batch.count);  // NOLINT(bugprone-unchecked-optional-access)
  uint32_t mark = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    const int64_t index = batch.wideIndices[i];
    isSound_ = isBelow(index, level_.size());
    if (!isSound_) return;
    hasAscended_ = hasAscended_ && (index >= leastIndex_ || marks_[i] != 0);
    leastIndex_ = index + 1;
    offsets_[i] = mark = std::max(mark, std::exchange(marks_[i], 0));
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the reader of the full check is told that the indices are shuffled.
bool CsrReader::next(int64_t parentEnd, uint32_t parentStride, uint32_t stride, Batch& batch) {
  batch.count = 0;
  while (isSound_ && batch.count == 0 && parent_ < parentEnd) advance(parentEnd, parentStride, stride, batch);
  if (isSound_ && !hasAscended_ && order_ != IndexOrder::kShuffled) {
    if (order_ == IndexOrder::kUnchecked) failure_ = level_.check(Duplicates::kRefuse, order_);
    isSound_ = failure_.ok() && order_ == IndexOrder::kShuffled;
  }
  return isSound_ && batch.count > 0;
}

Status CsrReader::finish() {
  return isSound_ || !failure_.ok() ? std::move(failure_) : level_.named(level_.findUnsound());
}

}  // namespace tensorbits
