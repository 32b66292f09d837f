#include "elements/decode_kernels.h"

#include <algorithm>
#include <cmath>

#include "core/integer_kernels.h"
#include "core/sixteen_floats.h"
#include "elements/float_formats.h"

namespace tensorbits::kernels {
namespace {

using Halves = Vec<uint16_t>;

/// Widens eight float16 patterns. No step has a subnormal operand, which is slow on some processors.
HWY_INLINE std::array<Floats, 2> widenHalves(Halves halves) {
  const Halves sign = halves & splat<uint16_t>(0x8000);
  const Halves magnitude = halves ^ sign;
  // The exponent is raised until infinity is infinity, and the multiply lowers it again for the finite numbers.
  const Halves lows = hn::ShiftLeft<13>(magnitude);
  const Halves highs = hn::ShiftRight<3>(magnitude) + splat<uint16_t>(0x7000);
  const auto widen = [&](auto zip) {
    const Floats normal = as<float>(zip(lows, highs)) * splat(0x1p-112F);
    // This takes away the leading 1 that a subnormal lacks. It is the smaller of the two only for a subnormal.
    const Floats subnormal = (normal + normal) - splat(0x1p-14F);
    return as<float>(hn::Min(as<uint32_t>(normal), as<uint32_t>(subnormal)) |
                     as<uint32_t>(zip(splat<uint16_t>(0), sign)));
  };
  return {widen([](Halves low, Halves high) { return zipLower(low, high); }),
          widen([](Halves low, Halves high) { return zipUpper(low, high); })};
}

void decodeFloat16(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<2, 4>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    unrolled<2>([&](size_t i) {
      const auto floats = widenHalves(load<uint16_t>(from + 16 * i));
      store(to + 32 * i, floats[0]);
      store(to + 32 * i + 16, floats[1]);
    });
  });
}

HWY_INLINE void storeBFloats(uint8_t* to, Halves patterns) {
  store(to, zipLower(splat<uint16_t>(0), patterns));
  store(to + 16, zipUpper(splat<uint16_t>(0), patterns));
}

void decodeBFloat16(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<2, 4>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    unrolled<2>([&](size_t i) { storeBFloats(to + 32 * i, load<uint16_t>(from + 16 * i)); });
  });
}

/// Every 8-bit float is a bfloat16, whose two bytes come from the code's fields, or from a table for the few codes
/// that are subnormal or not finite.
template <size_t kRow>
void decodeFloat8(const uint8_t* in, uint8_t* out, size_t count) {
  static constexpr FloatFormat kFormat = kFloatFormats[kRow];
  static constexpr int kFraction = kFormat.fractionBits;
  static constexpr int kRebias = 127 - kFormat.bias;
  // The table is indexed by `magnitude + 8` in seven bits: 0 to 7 are the top codes, 8 to 15 the bottom ones.
  static constexpr auto kEdges = [] {
    std::array<std::array<uint8_t, 16>, 2> planes{};
    for (uint32_t i = 0; i < 16; ++i) {
      const uint32_t code = (i + 120) % 128;
      uint32_t pattern = (code << (7 - kFraction)) + (kRebias << 7);
      if (code > kFormat.largest) pattern = kFormat.hasInfinity() && code == kFormat.overflow ? 0x7f80 : 0x7fc0;
      if (code >> kFraction == 0) {
        pattern = std::bit_cast<uint32_t>(static_cast<float>(code) / (1 << (kFormat.bias - 1 + kFraction))) >> 16;
      }
      planes[0][i] = static_cast<uint8_t>(pattern);
      planes[1][i] = static_cast<uint8_t>(pattern >> 8);
    }
    return planes;
  }();
  const Bytes lowEdges = load<uint8_t>(kEdges[0].data());
  const Bytes highEdges = load<uint8_t>(kEdges[1].data());
  mapSteps<1, 4>(in, out, count, [=](const uint8_t* from, uint8_t* to) {
    const Bytes codes = load<uint8_t>(from);
    const Bytes edge = (codes + splat<uint8_t>(8)) & splat<uint8_t>(0x7f);
    const auto isEdge = hn::RebindMask(kTag<uint8_t>, as<int8_t>(edge) < splat<int8_t>(16));
    const Bytes pick = edge & splat<uint8_t>(15);
    // Half of the biases' difference goes to the high byte. An odd one leaves 1 to add to the exponent first.
    const Bytes fields = (codes & splat<uint8_t>(0x7f)) + splat<uint8_t>(kRebias % 2 << kFraction);
    const Bytes low = raiseBits<7 - kFraction>(bitField<0, kFraction + 1>(fields));
    const Bytes high = bitField<kFraction + 1, 7 - kFraction>(fields) + splat<uint8_t>(kRebias / 2);
    Bytes lows = hn::IfThenElse(isEdge, pickBytes(lowEdges, pick), low);
    Bytes highs = hn::IfThenElse(isEdge, pickBytes(highEdges, pick), high) | (codes & splat<uint8_t>(0x80));
    if constexpr (!kFormat.hasNegativeZero()) {
      // This turns 0x8000 into 0x7fc0.
      const Bytes isNaN = lanesOf<uint8_t>(codes == splat<uint8_t>(kFormat.nan));
      lows |= isNaN & splat<uint8_t>(0xc0);
      highs ^= isNaN;
    }
    storeBFloats(to, as<uint16_t>(zipLower(lows, highs)));
    storeBFloats(to + 32, as<uint16_t>(zipUpper(lows, highs)));
  });
}

void decodeE8M0(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<1, 4>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    const auto widen = [](Halves codes) {
      // The top fraction bit turns code 0 into 2^-127 and code 255 into NaN.
      const Halves isEnd = lanesOf<uint16_t>(hn::Or(codes == splat<uint16_t>(0), codes == splat<uint16_t>(255)));
      return hn::ShiftLeft<7>(codes) | (isEnd & splat<uint16_t>(0x40));
    };
    storeBFloats(to, widen(hn::PromoteLowerTo(kTag<uint16_t>, load<uint8_t>(from))));
    storeBFloats(to + 32, widen(hn::PromoteUpperTo(kTag<uint16_t>, load<uint8_t>(from))));
  });
}

template <class T, bool kIsBool = false>
void decodeBytes(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<1, 4>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    storeFloats(to, widenToFloats<T>(kIsBool ? hn::Min(load<T>(from), splat<T>(1)) : load<T>(from)));
  });
}

template <class T>
void decodeWords(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<4, 4>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    unrolled<4>([&](size_t i) { store(to + 16 * i, hn::ConvertTo(kTag<float>, load<T>(from + 16 * i))); });
  });
}

template <class From, class To>
void convertEach(const uint8_t* in, uint8_t* out, size_t count) {
  for (size_t i = 0; i < count; ++i) storeAt(out, i, static_cast<To>(loadAt<From>(in, i)));
}

void narrowFloat64(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<8, 4>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    unrolled<4>([&](size_t i) {
      store(to + 16 * i, narrowDoubles(load<double>(from + 32 * i), load<double>(from + 32 * i + 16)));
    });
  });
}

/// `in` may be the upper half of `out`.
template <class T>
void widenWords(const uint8_t* in, uint8_t* out, size_t count) {
  mapSteps<4, 8>(in, out, count, [](const uint8_t* from, uint8_t* to) {
    unrolled<4>([&](size_t i) {
      const auto doubles = widenToDoubles(load<T>(from + 16 * i));
      store(to + 32 * i, doubles[0]);
      store(to + 32 * i + 16, doubles[1]);
    });
  });
}

void decodeIntegers(const uint8_t* in, uint8_t* out, size_t count, DType dtype) {
  const bool isSigned = dtype.isSigned();
  if (dtype.bits <= 8) {
    (isSigned ? decodeBytes<int8_t> : decodeBytes<uint8_t>)(in, out, count);
  } else if (dtype.bits <= 16) {
    resizeIntegers(in, out, count, dtype, 4);
    decodeWords<int32_t>(out, out, count);
  } else if (dtype.bits <= 32) {
    (dtype == kUint32 ? decodeWords<uint32_t> : decodeWords<int32_t>)(in, out, count);
  } else {
    (isSigned ? convertEach<int64_t, float> : convertEach<uint64_t, float>)(in, out, count);
  }
}

double roundWide(uint64_t pattern, bool isSigned, WideRounding rounding) {
  constexpr uint64_t kExact = uint64_t{1} << 53;
  if (pattern + (isSigned ? kExact / 2 : 0) < kExact) return static_cast<double>(static_cast<int64_t>(pattern));
  const bool negative = isSigned && static_cast<int64_t>(pattern) < 0;
  uint64_t magnitude = negative ? 0 - pattern : pattern;
  const uint64_t unit = uint64_t{1} << std::max(0, 11 - std::countl_zero(magnitude));
  double roundedUp = 0;
  if (rounding != WideRounding::kNearest && (magnitude & (unit - 1)) != 0) {
    magnitude &= 0 - unit;
    if (rounding == WideRounding::kOdd) magnitude |= unit;
    if (rounding == WideRounding::kUp && !negative) roundedUp = static_cast<double>(unit);
  }
  const double value = static_cast<double>(magnitude) + roundedUp;
  return negative ? -value : value;
}

void lookUpNibbles(const uint8_t* in, uint8_t* out, size_t count, unsigned bits, const float* codebook) {
  const NibbleTable table(codebook, bits);
  mapSteps<1, 4>(in, out, count, [table](const uint8_t* from, uint8_t* to) { storeFloats(to, table(from)); });
}

template <class Code>
void lookUpEach(const uint8_t* in, uint8_t* out, size_t count, unsigned bits, const float* codebook) {
  const size_t mask = (size_t{1} << bits) - 1;
  for (size_t i = 0; i < count; ++i) storeAt(out, i, codebook[loadAt<Code>(in, i) & mask]);
}

}  // namespace

void decodeToFloat32(const uint8_t* in, uint8_t* out, size_t count, DType dtype) {
  switch (dtype.kind) {
    case Kind::kUnsigned:
    case Kind::kSigned:
      return decodeIntegers(in, out, count, dtype);
    case Kind::kBool:
      return decodeBytes<uint8_t, true>(in, out, count);
    case Kind::kFloat64:
      return narrowFloat64(in, out, count);
    case Kind::kFloat32:
      return resizeIntegers(in, out, count, dtype, 4);
    case Kind::kFloat16:
      return decodeFloat16(in, out, count);
    case Kind::kBFloat16:
      return decodeBFloat16(in, out, count);
    case Kind::kFloat8E8M0:
      return decodeE8M0(in, out, count);
    case Kind::kFloat4E2M1:
      return lookUpNibbles(in, out, count, 4, kFloat4Values.data());
    case Kind::kNF4:
      return lookUpNibbles(in, out, count, 4, kNF4Values.data());
    default:
      unrolled<kFloatFormats.size()>([&](auto row) {
        if constexpr (kFloatFormats[row].dtype.bits == 8) {
          if (dtype == kFloatFormats[row].dtype) decodeFloat8<row>(in, out, count);
        }
      });
  }
}

void decodeToFloat64(const uint8_t* in, uint8_t* out, size_t count, DType dtype, WideRounding rounding) {
  if (dtype == kFloat64) {
    std::memcpy(out, in, count * sizeof(double));
  } else if (dtype.unpackedSize() == 8) {
    for (size_t i = 0; i < count; ++i) storeAt(out, i, roundWide(loadAt<uint64_t>(in, i), dtype.isSigned(), rounding));
  } else if (!fitsFloat32(dtype)) {
    (dtype.isSigned() ? widenWords<int32_t> : widenWords<uint32_t>)(in, out, count);
  } else {
    // The floats go to the upper half of `out`, where widening overwrites only those already read.
    uint8_t* floats = out + count * sizeof(float);
    decodeToFloat32(in, floats, count, dtype);
    widenWords<float>(floats, out, count);
  }
}

void lookUpFloats(const uint8_t* in, uint8_t* out, size_t count, DType dtype, const float* codebook) {
  const auto kernel = dtype.bits <= 4 ? lookUpNibbles : dtype.bits <= 8 ? lookUpEach<uint8_t> : lookUpEach<uint16_t>;
  kernel(in, out, count, dtype.bits, codebook);
}

}  // namespace tensorbits::kernels
