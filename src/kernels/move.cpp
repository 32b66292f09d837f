#include "kernels/move.h"

#include "kernels/simd.h"

namespace tensorbits::kernels {

void copyStrided(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride, size_t count, size_t size) {
  withItemSize(size, [=]<size_t kSize>() {
    for (size_t i = 0; i < count; ++i) copyItem<kSize>(out + i * outStride, in + i * inStride, size);
  });
}

void closeGaps(const uint8_t* in, size_t stride, uint8_t* out, size_t rows, size_t size) {
  // A short row is copied as a whole vector, whose excess the next rows overwrite.
  for (; size < kVectorBytes && rows > 2 * kVectorBytes; rows -= 4, in += 4 * stride, out += 4 * size) {
    unrolled<4>([&](size_t i) { store(out + i * size, load<uint8_t>(in + i * stride)); });
  }
  copyStrided(in, stride, out, size, rows, size);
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

void scatterBlocks(const SparseRows& entries, uint8_t* out, size_t origin, size_t rowStride, size_t stride,
                   const BlockPattern& pattern) {
  withItemSize(pattern.runBytes, [&]<size_t kSize>() {
    const size_t size = kSize == 0 ? pattern.runBytes : kSize;
    const size_t step = stride * size;
    const std::span<const size_t> runOffsets = pattern.runOffsets;
    const auto [segments, rows, indices, firstValues] = entries;
    const uint8_t* values = firstValues;
    const uint32_t* index = indices;
    size_t base = origin * size;
    for (size_t row = 0; row < rows; ++row, base += rowStride * size) {
      const uint32_t* const end = index + (segments[row + 1] - segments[row]);
      if (kSize != 0 && runOffsets.size() == 1) {
        for (; end - index >= 4; index += 4, values += 4 * kSize) {
          unrolled<4>([&](size_t i) { std::memcpy(out + (base + index[i] * step), values + i * kSize, kSize); });
        }
      } else if (kSize != 0 && runOffsets.size() == 4) {
        const std::array<size_t, 4> offsets{0, runOffsets[1] * size, runOffsets[2] * size, runOffsets[3] * size};
        for (; index != end; ++index, values += 4 * kSize) {
          uint8_t* const block = out + (base + *index * step);
          unrolled<4>([&](size_t i) { std::memcpy(block + offsets[i], values + i * kSize, kSize); });
        }
      }
      for (; index != end; ++index) {
        uint8_t* const block = out + (base + *index * step);
        for (const size_t runOffset : runOffsets) {
          copyItem<kSize>(block + runOffset * size, values, size);
          values += size;
        }
      }
    }
  });
}

}  // namespace tensorbits::kernels
