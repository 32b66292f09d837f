#include "quantize/wide_kernels.h"

#include <cmath>

#include "core/simd.h"

namespace tensorbits::kernels {
namespace {

/// Stores `step(at)` for each two of `count` doubles, where `at(array)` loads those two of an array.
template <class Step>
HWY_INLINE void mapDoubles(uint8_t* out, size_t count, Step step) {
  size_t i = 0;
  for (; i + 2 <= count; i += 2)
    store(out + 8 * i, step([i](const uint8_t* array) { return load<double>(array + 8 * i); }));
  if (i < count)
    storeAt(out, i, hn::GetLane(step([i](const uint8_t* array) { return splat(loadAt<double>(array, i)); })));
}

}  // namespace

void subtractDoubles(const uint8_t* codes, const uint8_t* zeroPoints, uint8_t* out, size_t count) {
  const auto pairAt = [=](size_t i) { return load<double>(codes + 8 * i) - load<double>(zeroPoints + 8 * i); };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) store(out + 4 * i, narrowDoubles(pairAt(i), pairAt(i + 2)));
  for (; i < count; ++i) storeAt(out, i, static_cast<float>(loadAt<double>(codes, i) - loadAt<double>(zeroPoints, i)));
}

void subtractIntegers(const uint8_t* codes, bool codesAreSigned, const uint8_t* zeroPoints, bool zeroPointsAreSigned,
                      uint8_t* out, size_t count, DType to) {
  const auto integerAt = [](const uint8_t* array, size_t i, bool isSigned) {
    return isSigned ? __int128_t{loadAt<int64_t>(array, i)} : __int128_t{loadAt<uint64_t>(array, i)};
  };
  for (size_t i = 0; i < count; ++i) {
    const __int128_t exact = integerAt(codes, i, codesAreSigned) - integerAt(zeroPoints, i, zeroPointsAreSigned);
    // Converting 128 bits is a long call. A difference past 64 bits is quartered, with its lost bits kept as one.
    const auto low = static_cast<int64_t>(exact);
    const auto quarter = static_cast<int64_t>(exact >> 2) | ((low & 3) != 0 ? 1 : 0);
    if (to == kFloat32) {
      storeAt(out, i, low == exact ? static_cast<float>(low) : 4 * static_cast<float>(quarter));
    } else {
      storeAt(out, i, low == exact ? static_cast<double>(low) : 4 * static_cast<double>(quarter));
    }
  }
}

bool roundToWideCodes(const uint8_t* in, const uint8_t* scales, const uint8_t* zeroPoints, uint8_t* out, size_t count,
                      double lowest, double highest) {
  const auto lows = splat(lowest);
  const auto highs = splat(highest);
  // Adding 1.5 * 2^52 leaves the integer in the low bits.
  const auto magic = opaque(splat(0x1.8p52));
  auto faults = splat<int32_t>(0);
  const auto codesOf = [&](Floats x, Floats scale, Vec<double> firstZeroPoints, Vec<double> secondZeroPoints) {
    const auto pair = [&](Vec<double> whole, Vec<double> zeroPoint) {
      return as<uint32_t>(hn::Clamp(whole + hn::Min(zeroPoint, highs), lows, highs) + magic);
    };
    faults |= lanesOf<int32_t>(hn::IsNaN(x));
    const auto [first, second] = widenToDoubles(hn::Round(x / scale));
    return hn::ConcatEven(kTag<uint32_t>, pair(second, secondZeroPoints), pair(first, firstZeroPoints));
  };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    store(out + 4 * i, codesOf(load<float>(in + 4 * i), load<float>(scales + 4 * i), load<double>(zeroPoints + 8 * i),
                               load<double>(zeroPoints + 8 * i + 16)));
  }
  for (; i < count; ++i) {
    const auto zeroPoint = splat(loadAt<double>(zeroPoints, i));
    storeAt(out, i,
            hn::GetLane(codesOf(splat(loadAt<float>(in, i)), splat(loadAt<float>(scales, i)), zeroPoint, zeroPoint)));
  }
  return !anyBitSet(faults);
}

void scaleDoubles(const uint8_t* in, uint8_t* out, size_t count, WideScaling scaling) {
  mapDoubles(out, count, [=](auto at) {
    const auto difference = scaling.zeroPoints == nullptr ? at(in) : at(in) - at(scaling.zeroPoints);
    return difference * at(scaling.scales) + at(scaling.offsets);
  });
}

void divideDoubles(const uint8_t* in, uint8_t* out, size_t count, WideScaling scaling, bool rounds) {
  mapDoubles(out, count, [=](auto at) {
    const auto quotient = (at(in) - at(scaling.offsets)) / at(scaling.scales);
    return (rounds ? hn::Round(quotient) : quotient) + at(scaling.zeroPoints);
  });
}

size_t findUnusableDouble(const uint8_t* in, size_t count, bool refusesZero) {
  size_t i = 0;
  while (i < count && std::isfinite(loadAt<double>(in, i)) && !(refusesZero && loadAt<double>(in, i) == 0)) ++i;
  return i;
}

void lookUpDoubles(const uint8_t* in, uint8_t* out, size_t count, DType dtype, const uint8_t* codebook) {
  const size_t mask = (size_t{1} << dtype.bits) - 1;
  for (size_t i = 0; i < count; ++i)
    storeAt(out, i, loadAt<double>(codebook, (dtype.bits <= 8 ? in[i] : loadAt<uint16_t>(in, i)) & mask));
}

}  // namespace tensorbits::kernels
