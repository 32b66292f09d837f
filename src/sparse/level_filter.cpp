#include "sparse/level_filter.h"

#include <cstring>
#include <numeric>

namespace tensorbits {
namespace {

constexpr int64_t kWordBytes = sizeof(uint32_t);
/// With this many slots for each pick, few indices that are not picked come past the first look.
constexpr int64_t kSlotsPerPick = 16;
constexpr int64_t kLeastSlots = 4096;
/// More than a batch.
constexpr int64_t kLeastGrowth = 4096;
constexpr int kMostSlotBits = 28;
constexpr uint32_t kGoldenRatio = 0x9e3779b1;

}  // namespace

Status LevelFilter::makeTable(int64_t levelSize) {
  const auto wanted = static_cast<uint64_t>(std::max(kLeastSlots, kSlotsPerPick * cut_.size));
  const int bits = std::min(kMostSlotBits, static_cast<int>(std::bit_width(wanted - 1)));
  const int64_t slots = std::min(levelSize, int64_t{1} << bits);
  TB_TRY(table_.allocateZeroed((slots + cut_.size) * kWordBytes));
  auto* const firstInSlot = table_.as<uint32_t>();
  uint32_t* const nextInSlot = firstInSlot + slots;
  kernels::PickTable& table = keeper_.table;
  table = {cut_.picks, firstInSlot, nextInSlot};
  if (slots < levelSize) {
    table.multiplier = kGoldenRatio;
    table.shift = 32 - bits;
  }
  for (auto link = static_cast<uint32_t>(cut_.size); link > 0; --link)
    nextInSlot[link - 1] = std::exchange(firstInSlot[table.slotOf(cut_.picks[link - 1])], link);
  return {};
}

size_t LevelFilter::listCandidates(const CsrReader::Batch& batch, uint32_t* places) const {
  if (batch.wideIndices != nullptr) {
    std::iota(places, places + batch.count, 0);
    return batch.count;
  }
  const std::span indices(batch.indices, batch.count);
  if (cut_.picks != nullptr && cut_.size > 1) return kernels::listMaybePicked(indices, keeper_.table, places);
  return kernels::listInRange(indices, static_cast<uint32_t>(cut_.picks != nullptr ? cut_.picks[0] : cut_.begin),
                              static_cast<uint32_t>(cut_.size), places);
}

/// One entry may be kept once for each pick, so there is room for that past the limit.
Status LevelFilter::grow(int64_t expected) {
  const auto count = static_cast<int64_t>(keeper_.count);
  TB_TRY(checkEntryCount(count));
  const int64_t limit = std::max(2 * count, expected) + kLeastGrowth;
  const int64_t room = limit + (cut_.picks != nullptr ? cut_.size : 0) + 1;
  for (const auto& [buffer, size] : {std::pair{&kept_.buffer, sizeof(uint32_t)}, {&indices_, keeper_.indexBytes}}) {
    Buffer larger;
    TB_TRY(larger.allocate(room * static_cast<int64_t>(size)));
    if (count > 0) std::memcpy(larger.as(), buffer->as(), keeper_.count * size);
    buffer->swap(larger);
  }
  keeper_.nodes = kept_.singles();
  keeper_.indices = indices_.as();
  limit_ = static_cast<size_t>(limit);
  return {};
}

Status LevelFilter::keep(const kernels::EntryKeeper::Entries& entries, std::span<const uint32_t> candidates) {
  if (cut_.picks == nullptr && entries.indices != nullptr) {
    if (keeper_.count + candidates.size() > limit_) TB_TRY(grow());
    keeper_.takeRange(entries, candidates);
    return {};
  }
  while (!candidates.empty()) {
    if (keeper_.count >= limit_) TB_TRY(grow());
    candidates = candidates.subspan(keeper_.take(entries, candidates, limit_));
  }
  return {};
}

Status LevelFilter::write(const CsrLevel& source, size_t batchSize, size_t level, AnyOutput& result) {
  if (cut_.picks != nullptr) TB_TRY(makeTable(source.size()));
  // Growing copies what is kept, so it starts with the cut's share of the entries.
  TB_TRY(grow(source.entries() / std::max<int64_t>(1, source.size() / std::max<int64_t>(1, cut_.size))));
  const int64_t segmentCount = source.parents() + 1;
  Buffer segments;
  TB_TRY(segments.allocateZeroed(segmentCount * kWordBytes));
  Buffer candidates;
  auto* const places = candidates.reserve<uint32_t>(batchSize);
  CsrReader reader(source, IndexOrder::kUnchecked, batchSize);
  uint32_t first = 0;
  for (CsrReader::Batch batch{}; reader.next(source.parents(), 1, 0, batch); first += batch.count) {
    TB_TRY(
        keep({first, batch.indices, batch.wideIndices, batch.offsets, segments.as<uint32_t>() + batch.firstParent + 1},
             {places, listCandidates(batch, places)}));
  }
  TB_TRY(reader.finish());

  kept_.hasRuns = false;
  kept_.items = keeper_.count;
  TB_TRY(checkEntryCount(kept_.count()));
  kernels::carryMaximum({segments.as<uint32_t>(), static_cast<size_t>(segmentCount)});
  TB_TRY(writeVector(segments.as(), segmentCount, indexTypeFor(kept_.count()), result.part(Part::kSegments, level)));
  return writeVector(indices_.as(), kept_.count(), indexTypeFor(cut_.size), result.part(Part::kIndices, level));
}

}  // namespace tensorbits
