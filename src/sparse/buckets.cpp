#include "sparse/buckets.h"

#include "core/bytes.h"

namespace tensorbits {

Status Buckets::open(const kernels::BlockPattern& pattern, int bandShift, int64_t totalRuns, int64_t storedRuns) {
  constexpr size_t kChunkBytes = 4000;
  pattern_ = pattern;
  bandShift_ = bandShift;
  const size_t recordBytes = sizeof(BandOffset) + pattern.runBytes;
  const size_t chunkRecords = std::max<size_t>(1, kChunkBytes / recordBytes);
  recordsBytes_ = chunkRecords * recordBytes;
  bucketCount_ = (totalRuns >> bandShift) + 1;
  const int64_t chunks = storedRuns / static_cast<int64_t>(chunkRecords) + std::min(bucketCount_, storedRuns);
  TB_TRY(buckets_.allocateZeroed(bucketCount_ * static_cast<int64_t>(sizeof(Bucket))));
  TB_TRY(chunks_.allocate(chunks * static_cast<int64_t>(recordsBytes_ + sizeof(uint8_t*))));
  nextChunk_ = chunks_.as();
  return {};
}

[[gnu::noinline]] void Buckets::addChunk(Bucket& bucket) {
  kernels::storeAt(nextChunk_ + recordsBytes_, 0, bucket.chunk);
  bucket = {nextChunk_, nextChunk_ + recordsBytes_};
  nextChunk_ += recordsBytes_ + sizeof(uint8_t*);
}

void Buckets::place(std::span<const int64_t> positions, const uint8_t* values) {
  kernels::withItemSize(pattern_.runBytes, [=, this]<size_t kSize>() {
    const size_t runBytes = kSize == 0 ? pattern_.runBytes : kSize;
    const size_t entryBytes = runBytes * pattern_.runOffsets.size();
    const int shift = bandShift_;
    const int withinBand = (1 << shift) - 1;
    auto* const buckets = buckets_.as<Bucket>();
    for (size_t run = 0; run < pattern_.runOffsets.size(); ++run) {
      const auto runOffset = static_cast<int64_t>(pattern_.runOffsets[run]);
      const uint8_t* from = values + run * runBytes;
      for (const int64_t entry : positions) {
        const int64_t position = entry + runOffset;
        Bucket& bucket = buckets[position >> shift];
        if (bucket.newest == bucket.chunk) [[unlikely]]
          addChunk(bucket);
        uint8_t* const record = bucket.newest - sizeof(BandOffset) - runBytes;
        bucket.newest = record;
        kernels::storeAt(record, 0, static_cast<BandOffset>(position & withinBand));
        kernels::copyItem<kSize>(record + sizeof(BandOffset), from, runBytes);
        from += entryBytes;
      }
    }
  });
}

void Buckets::drainInto(Bands& bands) const {
  for (int64_t i = 0; i < bucketCount_; ++i) {
    if (const Bucket bucket = buckets_.as<Bucket>()[i]; bucket.chunk != nullptr)
      drain(bucket, bands.open(i << bandShift_));
  }
}

[[gnu::noinline]] void Buckets::drain(Bucket bucket, uint8_t* band) const {
  kernels::withItemSize(pattern_.runBytes, [=, this]<size_t kSize>() {
    const size_t runBytes = kSize == 0 ? pattern_.runBytes : kSize;
    for (auto [chunk, record] = bucket; chunk != nullptr; record = chunk = kernels::loadAt<uint8_t*>(record)) {
      for (const uint8_t* const end = chunk + recordsBytes_; record != end; record += sizeof(BandOffset) + runBytes) {
        kernels::copyItem<kSize>(band + kernels::loadAt<BandOffset>(record) * runBytes, record + sizeof(BandOffset),
                                 runBytes);
      }
    }
  });
}

}  // namespace tensorbits
