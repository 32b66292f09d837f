#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"

// From unpacked elements of any dtype to float32 or float64. `in` and `out` do not overlap.
namespace tensorbits::kernels {

/// Whether float32 holds every value of `dtype`.
constexpr bool fitsFloat32(DType dtype) { return dtype.isInteger() ? dtype.bits <= 24 : dtype.bits <= 32; }

/// Rounds to nearest, once.
void decodeToFloat32(const uint8_t* in, uint8_t* out, size_t count, DType dtype);

/// How a 64-bit integer that float64 cannot hold is rounded.
enum class WideRounding : uint8_t {
  kNearest,
  kOdd,  ///< Lets a later rounding to a narrower float give what a single rounding would.
  kUp,   ///< Keeps the outcome of `value > threshold`.
};

void decodeToFloat64(const uint8_t* in, uint8_t* out, size_t count, DType dtype, WideRounding rounding);

/// Looks the low `dtype.bits` (up to 16) of each element up in `codebook`, which has at least 16 entries.
void lookUpFloats(const uint8_t* in, uint8_t* out, size_t count, DType dtype, const float* codebook);

}  // namespace tensorbits::kernels
