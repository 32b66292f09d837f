#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorbits::kernels {

/// For each of `rows` rows of `length` (at least 1) floats or doubles, finds the first largest one. Returns `rows`, or
/// else the first row with a NaN, whose index is then that of its first NaN.
template <class Float>
size_t argMaxOfRows(const uint8_t* in, size_t rows, size_t length, uint32_t* indices, double* maxima);

}  // namespace tensorbits::kernels
