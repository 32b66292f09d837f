#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorbits::kernels {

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

}  // namespace tensorbits::kernels
