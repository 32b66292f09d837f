#include "ops/canvas.h"

#include "kernels/bytes.h"
#include "kernels/integers.h"

namespace tensorbits {

uint8_t* Bands::open() {
  if (bytes_ == nullptr) {
    bytes_ = writer_.buffer(elements());
    kernels::fillElements(bytes_, elements(), writer_.elementSize(), fill_);
  }
  return bytes_;
}

void Bands::advance() {
  const bool skipped = bytes_ == nullptr && fill_ == 0 && writer_.skipZeros(static_cast<int64_t>(elements()));
  if (!skipped) writer_.write(open(), elements());
  bytes_ = nullptr;
  begin_ += bandRuns_;
}

void placeInOrder(Entries entries, const kernels::BlockPattern& pattern, Bands& bands) {
  const auto isBeforeEnd = [&](uint32_t index) { return entries.base + index * entries.stride < bands.end(); };
  while (entries.count > 0) {
    while (!isBeforeEnd(entries.indices[0])) bands.advance();
    size_t count = entries.count;
    if (!isBeforeEnd(entries.indices[count - 1])) {
      count = static_cast<size_t>(std::partition_point(entries.indices, entries.indices + count, isBeforeEnd) -
                                  entries.indices);
    }
    const std::array segment{0U, static_cast<uint32_t>(count)};
    kernels::scatterBlocks({segment.data(), 1, entries.indices, entries.values}, bands.open(),
                           static_cast<size_t>(entries.base - bands.begin()), 0, static_cast<size_t>(entries.stride),
                           pattern);
    entries.indices += count;
    entries.values += count * pattern.runBytes * pattern.runOffsets.size();
    entries.count -= count;
  }
}

Status Buckets::open(const kernels::BlockPattern& pattern, int bandShift, int64_t totalRuns, int64_t storedRuns) {
  constexpr size_t kChunkBytes = 2000;
  pattern_ = pattern;
  bandShift_ = bandShift;
  chunkRuns_ = std::max<size_t>(1, kChunkBytes / (sizeof(uint32_t) + pattern.runBytes));
  chunkWords_ = 1 + chunkRuns_ + (chunkRuns_ * pattern.runBytes + 3) / 4;
  const int64_t buckets = (totalRuns >> bandShift) + 1;
  const int64_t chunks = storedRuns / static_cast<int64_t>(chunkRuns_) + std::min(buckets, storedRuns);
  TB_TRY(buckets_.allocateZeroed(buckets * static_cast<int64_t>(sizeof(Bucket))));
  return chunks_.allocate(chunks * static_cast<int64_t>(chunkWords_ * sizeof(uint32_t)));
}

void Buckets::place(const Entries& entries) {
  kernels::withItemSize(pattern_.runBytes, [&]<size_t kSize>() {
    const Entries local = entries;
    const size_t runBytes = kSize == 0 ? pattern_.runBytes : kSize;
    const size_t entryBytes = runBytes * pattern_.runOffsets.size();
    const size_t chunkRuns = chunkRuns_;
    const int shift = bandShift_;
    auto* const buckets = buckets_.as<Bucket>();
    for (size_t run = 0; run < pattern_.runOffsets.size(); ++run) {
      const int64_t base = local.base + static_cast<int64_t>(pattern_.runOffsets[run]);
      const uint8_t* values = local.values + run * runBytes;
      for (size_t i = 0; i < local.count; ++i, values += entryBytes) {
        const int64_t position = base + local.indices[i] * local.stride;
        Bucket& bucket = buckets[position >> shift];
        if (bucket.room == 0) {
          *chunkAt(++chunksUsed_) = bucket.chunk;
          bucket = {chunksUsed_, static_cast<uint32_t>(chunkRuns)};
        }
        const size_t slot = --bucket.room;
        uint32_t* positions = chunkAt(bucket.chunk) + 1;
        positions[slot] = static_cast<uint32_t>(position) & ((1U << shift) - 1);
        kernels::copyItem<kSize>(kernels::bytesOf(positions + chunkRuns) + slot * runBytes, values, runBytes);
      }
    }
  });
}

void Buckets::drainInto(Bands& bands) const {
  static constexpr std::array<size_t, 1> kOneRun{0};
  for (Bucket bucket = buckets_.as<Bucket>()[bands.begin() >> bandShift_]; bucket.chunk != 0;
       bucket = {*chunkAt(bucket.chunk), 0}) {
    const uint32_t* positions = chunkAt(bucket.chunk) + 1;
    const std::array segment{bucket.room, static_cast<uint32_t>(chunkRuns_)};
    const uint8_t* runs = kernels::bytesOf(positions + chunkRuns_) + bucket.room * pattern_.runBytes;
    kernels::scatterBlocks({segment.data(), 1, positions + bucket.room, runs}, bands.open(), 0, 0, 1,
                           {pattern_.runBytes, kOneRun});
  }
}

}  // namespace tensorbits
