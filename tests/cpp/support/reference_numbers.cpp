#include <algorithm>
#include <cmath>
#include <limits>

#include "reference.h"

namespace tensorbits::testing::reference {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr std::array kNF4Levels{-1.0,
                                -0.6961928009986877,
                                -0.5250730514526367,
                                -0.39491748809814453,
                                -0.28444138169288635,
                                -0.18477343022823334,
                                -0.09105003625154495,
                                0.0,
                                0.07958029955625534,
                                0.16093020141124725,
                                0.24611230194568634,
                                0.33791524171829224,
                                0.44070982933044434,
                                0.5626170039176941,
                                0.7229568362236023,
                                1.0};

bool isFnuz(DType dtype) { return dtype == kFloat8E4M3FNUZ || dtype == kFloat8E5M2FNUZ; }

int fractionBitsOf(DType dtype) {
  if (dtype.bits == 8) return dtype == kFloat8E4M3FN || dtype == kFloat8E4M3FNUZ ? 3 : 2;
  return dtype == kFloat16 ? 10 : dtype == kBFloat16 ? 7 : 1;
}

/// The magnitude of a code if no code were infinity or NaN.
double finiteMagnitude(uint64_t code, DType dtype) {
  const int fractionBits = fractionBitsOf(dtype);
  const int bias = (1 << (dtype.bits - 2 - fractionBits)) - (isFnuz(dtype) ? 0 : 1);
  const auto exponent = static_cast<int>(code >> fractionBits);
  const double fraction = std::ldexp(static_cast<double>(code % (1U << fractionBits)), -fractionBits);
  return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
}

/// The first positive code that is not a finite number.
uint64_t endOfFinite(DType dtype) {
  const uint64_t signBit = 1U << (dtype.bits - 1);
  return dtype == kFloat4E2M1 || isFnuz(dtype) ? signBit
         : dtype == kFloat8E4M3FN              ? signBit - 1
                                               : signBit - (1U << fractionBitsOf(dtype));
}

uint64_t nearestMagnitude(double magnitude, DType dtype) {
  uint64_t low = 0;
  uint64_t high = endOfFinite(dtype);
  while (high - low > 1) {
    const uint64_t middle = (low + high) / 2;
    (finiteMagnitude(middle, dtype) <= magnitude ? low : high) = middle;
  }
  const double midpoint = (finiteMagnitude(low, dtype) + finiteMagnitude(high, dtype)) / 2;
  return magnitude < midpoint || (magnitude == midpoint && low % 2 == 0) ? low : high;
}

}  // namespace

__int128_t integerOf(uint64_t code, DType dtype) {
  return dtype.isSigned() && code >> (dtype.bits - 1) != 0 ? code - (__int128_t{1} << dtype.bits) : code;
}

double numberOf(uint64_t code, DType dtype) {
  const uint64_t signBit = uint64_t{1} << (dtype.bits - 1);
  if (dtype.isSigned()) return static_cast<double>(static_cast<int64_t>((code ^ signBit) - signBit));
  if (dtype.isInteger()) return static_cast<double>(code);
  if (dtype == kBool) return code == 0 ? 0 : 1;
  if (dtype == kFloat64) return std::bit_cast<double>(code);
  if (dtype == kFloat32) return std::bit_cast<float>(static_cast<uint32_t>(code));
  if (dtype == kNF4) return kNF4Levels.at(static_cast<size_t>(code));
  if (dtype == kFloat8E8M0) return code == 255 ? kNaN : std::ldexp(1.0, static_cast<int>(code) - 127);
  if (isFnuz(dtype) && code == signBit) return kNaN;
  const uint64_t magnitude = code & ~signBit;
  const double sign = magnitude == code ? 1 : -1;
  if (magnitude < endOfFinite(dtype)) return sign * finiteMagnitude(magnitude, dtype);
  return magnitude == endOfFinite(dtype) && dtype != kFloat8E4M3FN ? sign * kInfinity : kNaN;
}

uint64_t codeOf(double number, DType dtype, bool saturate) {
  if (dtype.isInteger()) {
    const uint64_t pattern =
        number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number)) : static_cast<uint64_t>(number);
    return pattern & ~uint64_t{0} >> (64 - dtype.bits);
  }
  if (dtype == kBool) return number == 0 ? 0 : 1;
  if (dtype == kFloat64) return std::bit_cast<uint64_t>(number);
  if (dtype == kFloat32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  uint64_t code = 0;
  if (dtype == kNF4) {
    while (code < 15 && number > (numberOf(code, dtype) + numberOf(code + 1, dtype)) / 2) ++code;
    return code;
  }
  if (dtype == kFloat8E8M0) {
    while (code < (saturate ? 254U : 255U) && number >= 1.5 * numberOf(code, dtype)) ++code;
    return std::isnan(number) || (!saturate && number < 0.75 * numberOf(0, dtype)) ? 255 : code;
  }
  const uint64_t signBit = 1U << (dtype.bits - 1);
  if (std::isnan(number)) return isFnuz(dtype) ? signBit : signBit - 1;
  code = nearestMagnitude(std::fabs(number), dtype);
  if (dtype.bits == 4 || (dtype.bits == 8 && saturate)) code = std::min(code, endOfFinite(dtype) - 1);
  return std::signbit(number) && !(isFnuz(dtype) && code == 0) ? code | signBit : code;
}

}  // namespace tensorbits::testing::reference
