#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"

// From float32 or float64 to unpacked elements. `in` and `out` do not overlap.
namespace tensorbits::kernels {

/// Rounds to a float dtype, or tests against zero for `bool`. The caller refuses what `findWithoutCode` finds.
void encodeFloat32(const uint8_t* in, uint8_t* out, size_t count, DType dtype, bool saturate);
void encodeFloat64(const uint8_t* in, uint8_t* out, size_t count, DType dtype, bool saturate);

/// Truncates float32 to int32. Returns false, with `out` unspecified, on NaN, on a number that int32 cannot hold, and
/// on a fraction unless `allowFractions`.
bool truncateToInt32(const uint8_t* in, uint8_t* out, size_t count, bool allowFractions);

/// Writes a byte for each float32: 1 where it is above `threshold`, else 0.
void markAbove(const uint8_t* in, uint8_t* out, size_t count, float threshold);

/// The index of the first NaN among float32 values, or `count`.
size_t findNaN(const uint8_t* in, size_t count);

/// The index of the first float32 or float64 that `to` has no code for, or `count`: NaN for a 4-bit float, and a
/// negative number for `float8e8m0`.
size_t findWithoutCode(const uint8_t* in, size_t count, DType from, DType to);

}  // namespace tensorbits::kernels
