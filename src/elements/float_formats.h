#pragma once

#include <array>
#include <cstdint>

#include "tensorbits/dtype.h"

// The small float formats.
namespace tensorbits::kernels {

/// A sign, an exponent and a fraction. Codes below are of positive numbers.
struct FloatFormat {
  DType dtype;
  int fractionBits;
  int bias;
  uint32_t largest;
  uint32_t overflow;  ///< Infinity, or NaN where there is none, or `largest` where there is neither.
  uint32_t nan;

  constexpr uint32_t signBit() const { return 1U << (dtype.bits - 1); }
  constexpr bool hasInfinity() const { return overflow != nan; }
  /// Otherwise the pattern of -0 is the format's NaN.
  constexpr bool hasNegativeZero() const { return nan != signBit(); }
};

/// An 8-bit float needs only its row here: `cast`, `quantize` and `dequantize` make their kernels from it.
inline constexpr std::array kFloatFormats{
    FloatFormat{kFloat16, 10, 15, 0x7bff, 0x7c00, 0x7e00},
    FloatFormat{kBFloat16, 7, 127, 0x7f7f, 0x7f80, 0x7fc0},
    FloatFormat{kFloat8E4M3FN, 3, 7, 0x7e, 0x7f, 0x7f},
    FloatFormat{kFloat8E5M2, 2, 15, 0x7b, 0x7c, 0x7e},
    FloatFormat{kFloat8E4M3FNUZ, 3, 8, 0x7f, 0x80, 0x80},
    FloatFormat{kFloat8E5M2FNUZ, 2, 16, 0x7f, 0x80, 0x80},
    FloatFormat{kFloat4E2M1, 1, 1, 7, 7, 7},
};

/// Null for a dtype that has no row.
constexpr const FloatFormat* findFloatFormat(DType dtype) {
  for (const FloatFormat& format : kFloatFormats) {
    if (format.dtype == dtype) return &format;
  }
  return nullptr;
}

/// The code that a number too large for the format gets. Only the 8-bit floats heed `saturate`.
constexpr uint32_t overflowCode(const FloatFormat& format, bool saturate) {
  return saturate && format.dtype.bits == 8 ? format.largest : format.overflow;
}

using Codebook16 = std::array<float, 16>;

inline constexpr Codebook16 kFloat4Values{0.0F,  0.5F,  1.0F,  1.5F,  2.0F,  3.0F,  4.0F,  6.0F,
                                          -0.0F, -0.5F, -1.0F, -1.5F, -2.0F, -3.0F, -4.0F, -6.0F};

inline constexpr Codebook16 kNF4Values{-1.0F,
                                       -0.6961928009986877F,
                                       -0.5250730514526367F,
                                       -0.39491748809814453F,
                                       -0.28444138169288635F,
                                       -0.18477343022823334F,
                                       -0.09105003625154495F,
                                       0.0F,
                                       0.07958029955625534F,
                                       0.16093020141124725F,
                                       0.24611230194568634F,
                                       0.33791524171829224F,
                                       0.44070982933044434F,
                                       0.5626170039176941F,
                                       0.7229568362236023F,
                                       1.0F};

/// Numbers above this one have an `nf4` code above `code`.
constexpr double nf4Midpoint(size_t code) { return (double{kNF4Values[code]} + kNF4Values[code + 1]) / 2; }

/// The largest float32 that is not above `value`. A float32 exceeds one exactly when it exceeds the other.
float floorToFloat32(double value);

}  // namespace tensorbits::kernels
