#include "kernels/move.h"

#include "kernels/simd.h"

namespace tensorbits::kernels {

void copyStrided(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride, size_t count, size_t size) {
  withItemSize(size, [=]<size_t kSize>() {
    for (size_t i = 0; i < count; ++i) copyItem<kSize>(out + i * outStride, in + i * inStride, size);
  });
}

void gatherIndexed(const uint8_t* data, const uint32_t* indices, uint8_t* out, size_t count, size_t size, size_t stride,
                   size_t step) {
  withItemSize(size, [=]<size_t kSize>() {
    const size_t bytes = kSize == 0 ? size : kSize;
    size_t i = 0;
    for (; kSize != 0 && stride == 1 && step == 0 && i + 8 <= count; i += 8) {
      const uint32_t* from = indices + i;
      uint8_t* to = out + i * kSize;
      unrolled<8>([&](size_t k) { std::memcpy(to + k * kSize, data + size_t{from[k]} * kSize, kSize); });
    }
    for (; i < count; ++i) copyItem<kSize>(out + i * bytes, data + (indices[i] * stride + i * step) * bytes, bytes);
  });
}

void scatterBlocks(const uint8_t* values, const uint32_t* indices, size_t count, uint8_t* out, size_t origin,
                   size_t stride, const BlockPattern& pattern) {
  const size_t runBytes = pattern.runBytes;
  const size_t entryBytes = runBytes * pattern.runOffsets.size();
  const size_t strideBytes = stride * runBytes;
  withItemSize(runBytes, [&]<size_t kSize>() {
    const uint8_t* firstValues = values;
    for (const size_t runOffset : pattern.runOffsets) {
      const size_t base = (origin + runOffset) * runBytes;
      const uint8_t* from = firstValues;
      for (const uint32_t *index = indices, *end = indices + count; index != end; ++index, from += entryBytes) {
        copyItem<kSize>(out + (base + *index * strideBytes), from, runBytes);
      }
      firstValues += runBytes;
    }
  });
}

}  // namespace tensorbits::kernels
