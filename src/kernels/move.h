#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Loops that move items of any size without looking at them. Strides are in bytes unless they say otherwise.
namespace tensorbits::kernels {

void copyStrided(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride, size_t count, size_t size);

/// Copies rows of `size` bytes that are `stride` apart, leaving no gaps.
void closeGaps(const uint8_t* in, size_t stride, uint8_t* out, size_t rows, size_t size);

/// `rows` by `columns` elements of `size` bytes, whose rows are `inStride` apart, and `outStride` once transposed.
struct Matrix {
  size_t rows;
  size_t columns;
  size_t size;
  size_t inStride;
  size_t outStride;
};

/// Whether `transposeMatrix` takes this matrix: it must fill a register tile, or be 2 to 4 interleaved channels.
bool canTransposeWithVectors(const Matrix& matrix);
void transposeMatrix(const uint8_t* in, uint8_t* out, const Matrix& matrix);

/// `out[i] = data[indices[i] * stride + i * step]`, in items of `size` bytes.
void gatherIndexed(const uint8_t* data, const uint32_t* indices, uint8_t* out, size_t count, size_t size, size_t stride,
                   size_t step);

/// Where the values of one sparse entry go: a run of `runBytes` at each of `runOffsets`, which count runs.
struct BlockPattern {
  size_t runBytes;
  std::span<const size_t> runOffsets;
};

/// Consecutive segments of a csr level. `indices` and `values` start at the first segment's first entry.
struct SparseRows {
  const uint32_t* segments;
  size_t rows;
  const uint32_t* indices;
  const uint8_t* values;
};

/// Copies an entry's values to run `origin + row * rowStride + index * stride` of `out`. That sum may wrap around.
void scatterBlocks(const SparseRows& entries, uint8_t* out, size_t origin, size_t rowStride, size_t stride,
                   const BlockPattern& pattern);

}  // namespace tensorbits::kernels
