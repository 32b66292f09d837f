#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"

// The steps for numbers that float32 cannot hold. Each array has an entry for each element.
namespace tensorbits::kernels {

/// `code - zeroPoint` on float64, rounded to float32.
void subtractDoubles(const uint8_t* codes, const uint8_t* zeroPoints, uint8_t* out, size_t count);

/// The exact `code - zeroPoint` of 64-bit integers, rounded to `to`: float32 or float64.
void subtractIntegers(const uint8_t* codes, bool codesAreSigned, const uint8_t* zeroPoints, bool zeroPointsAreSigned,
                      uint8_t* out, size_t count, DType to);

/// `round(x / scale) + zeroPoint`, from float32 and with float64 zero points, to 32-bit integers. Zero points and codes
/// are clamped to the range from `lowest` to `highest`. Returns false if it met a NaN.
bool roundToWideCodes(const uint8_t* in, const uint8_t* scales, const uint8_t* zeroPoints, uint8_t* out, size_t count,
                      double lowest, double highest);

/// The float64 parameters of each element.
struct WideScaling {
  const uint8_t* scales;
  const uint8_t* zeroPoints;
  const uint8_t* offsets;
};

/// `(x - zeroPoint) * scale + offset` on float64, in place or not. Null zero points are left out.
void scaleDoubles(const uint8_t* in, uint8_t* out, size_t count, WideScaling scaling);

/// `(x - offset) / scale + zeroPoint` on float64. With `rounds`, the quotient is first made whole, ties to even.
void divideDoubles(const uint8_t* in, uint8_t* out, size_t count, WideScaling scaling, bool rounds);

/// The index of the first float64 that is not finite or, with `refusesZero`, is 0. Without one it is `count`.
size_t findUnusableDouble(const uint8_t* in, size_t count, bool refusesZero);

/// `lookUpFloats` for a codebook of 2^bits float64.
void lookUpDoubles(const uint8_t* in, uint8_t* out, size_t count, DType dtype, const uint8_t* codebook);

}  // namespace tensorbits::kernels
