#include "elements/encode_kernels.h"

#include <algorithm>
#include <limits>

#include "core/simd.h"
#include "elements/decode_kernels.h"
#include "elements/float_formats.h"

namespace tensorbits::kernels {
namespace {

using Words = Vec<int32_t>;

/// Stores `code(floats)`, which is from 0 to 2^(8 * kSize) - 1 in each lane, for every float32.
template <size_t kSize, class Code>
void mapToCodes(const uint8_t* in, uint8_t* out, size_t count, Code code) {
  mapSteps<4, kSize>(in, out, count, [=](const uint8_t* from, uint8_t* to) {
    const auto eightCodes = [&](const uint8_t* floats) {
      return narrow<uint16_t>(code(load<float>(floats)), code(load<float>(floats + 16)));
    };
    if constexpr (kSize == 2) {
      store(to, eightCodes(from));
      store(to + 16, eightCodes(from + 32));
    } else {
      store(to, narrow<uint8_t>(eightCodes(from), eightCodes(from + 32)));
    }
  });
}

template <size_t kRow>
void encodeFormat(const uint8_t* in, uint8_t* out, size_t count, bool saturate) {
  static constexpr FloatFormat kFormat = kFloatFormats[kRow];
  static constexpr int kDropped = 23 - kFormat.fractionBits;
  static constexpr int32_t kRebias = (127 - kFormat.bias) << 23;
  const Words overflow = splat(static_cast<int32_t>(overflowCode(kFormat, saturate)));
  mapToCodes<kFormat.dtype.unpackedSize()>(in, out, count, [=](Floats floats) {
    const Words magnitude = as<int32_t>(floats) & splat<int32_t>(0x7fffffff);
    const Words odd = hn::ShiftRight<kDropped>(magnitude) & splat<int32_t>(1);
    Words code = hn::ShiftRight<kDropped>(magnitude + splat<int32_t>((1 << (kDropped - 1)) - 1 - kRebias) + odd);
    if constexpr (kRebias != 0) {
      // Beside this power of two the last bit of a float32 is the smallest subnormal, so the adder does the rounding.
      const Words anchor = splat<int32_t>(kRebias + ((kDropped + 1) << 23));
      const Words small = hn::Min(magnitude, splat<int32_t>(kRebias + (1 << 23)));
      // The code from the fields is the larger of the two only for a normal number.
      code = hn::Max(code, as<int32_t>(as<float>(small) + as<float>(anchor)) - anchor);
    }
    const Words nan = lanesOf<int32_t>(magnitude > splat<int32_t>(0x7f800000)) & splat<int32_t>(kFormat.nan);
    code = hn::Max(hn::Min(code, overflow), nan);
    const Words sign = hn::ShiftRight<31>(as<int32_t>(floats)) & splat<int32_t>(kFormat.signBit());
    return code | (kFormat.hasNegativeZero() ? sign : hn::IfThenZeroElse(code == splat(0), sign));
  });
}

void encodeE8M0(const uint8_t* in, uint8_t* out, size_t count, bool saturate) {
  constexpr int32_t kNaN = 255;
  const Words underflow = splat(saturate ? 0 : kNaN);
  const Words overflow = splat(saturate ? kNaN - 1 : kNaN);
  mapToCodes<1>(in, out, count, [=](Floats floats) {
    const auto isBelow = [magnitude = as<int32_t>(hn::Abs(floats))](float bound) {
      return magnitude < as<int32_t>(splat(bound));
    };
    // Half of the fraction's range carries into the exponent. Code 0 is a subnormal float32, where that does not hold.
    Words code = as<int32_t>(hn::ShiftRight<23>(as<uint32_t>(hn::Abs(floats)) + splat<uint32_t>(1 << 22)));
    code = hn::IfThenZeroElse(isBelow(0x1.8p-127F), hn::Min(code, overflow));
    code = hn::IfThenElse(isBelow(0x1.8p-128F), underflow, code);
    return code | (lanesOf<int32_t>(hn::IsNaN(floats)) & splat(kNaN));
  });
}

void encodeNF4(const uint8_t* in, uint8_t* out, size_t count) {
  std::array<float, 15> midpoints{};
  for (size_t code = 0; code < midpoints.size(); ++code) midpoints[code] = floorToFloat32(nf4Midpoint(code));
  mapSteps<4, 1>(in, out, count, [&midpoints](const uint8_t* from, uint8_t* to) {
    std::array<Words, 4> codes{splat(0), splat(0), splat(0), splat(0)};
    for (const float midpoint : midpoints) {
      unrolled<4>([&](size_t i) { codes[i] -= lanesOf<int32_t>(load<float>(from + 16 * i) > splat(midpoint)); });
    }
    store(to, narrow<uint8_t>(narrow<uint16_t>(codes[0], codes[1]), narrow<uint16_t>(codes[2], codes[3])));
  });
}

/// Shortens float64 to float32 with 13 significant bits, the last of which is set if any bit was dropped. A format of
/// up to 11 bits then rounds as it would from the original, and float32 holds 13 bits down to half the least bfloat16.
void roundToOdd(const uint8_t* in, uint8_t* out, size_t count) {
  const auto dropped = splat((uint64_t{1} << 40) - 1);
  mapSteps<8, 4>(in, out, count, [=](const uint8_t* from, uint8_t* to) {
    const auto shortened = [&](size_t offset) {
      const auto bits = load<uint64_t>(from + offset);
      return as<double>(hn::AndNot(dropped, bits | ((bits & dropped) + dropped)));
    };
    unrolled<4>([&](size_t i) { store(to + 16 * i, narrowDoubles(shortened(32 * i), shortened(32 * i + 16))); });
  });
}

/// Mends `nf4` codes that are one off. The midpoints are too long for `roundToOdd` to keep a number on its side of
/// them.
void settleNF4(const uint8_t* doubles, uint8_t* codes, size_t count) {
  static constexpr auto kBounds = [] {
    std::array<double, 17> bounds{};
    bounds.fill(std::numeric_limits<double>::quiet_NaN());
    for (size_t code = 0; code < 15; ++code) bounds[code + 1] = nf4Midpoint(code);
    return bounds;
  }();
  for (size_t i = 0; i < count; ++i) {
    const auto value = loadAt<double>(doubles, i);
    if (HWY_UNLIKELY(value <= kBounds[codes[i]])) --codes[i];
    if (HWY_UNLIKELY(value > kBounds[codes[i] + 1])) ++codes[i];
  }
}

/// The index of the first value for whose lane `isSought` holds, or `count`.
template <class Float, class Predicate>
size_t findFirst(const uint8_t* in, size_t count, Predicate isSought) {
  constexpr size_t kPerRound = 4 * kVectorBytes / sizeof(Float);
  size_t index = 0;
  for (; index + kPerRound <= count; index += kPerRound) {
    Words found = splat(0);
    unrolled<4>(
        [&](size_t i) { found |= lanesOf<int32_t>(isSought(load<Float>(in + sizeof(Float) * index + 16 * i))); });
    if (anyBitSet(found)) break;
  }
  while (index < count && hn::AllFalse(kTag<Float>, isSought(splat(loadAt<Float>(in, index))))) ++index;
  return index;
}

constexpr auto kIsNaN = [](auto values) { return hn::IsNaN(values); };
constexpr auto kIsNegative = [](auto values) { return values < hn::Zero(hn::DFromV<decltype(values)>()); };

}  // namespace

void encodeFloat32(const uint8_t* in, uint8_t* out, size_t count, DType dtype, bool saturate) {
  switch (dtype.kind) {
    case Kind::kBool:
      return mapToCodes<1>(in, out, count,
                           [](Floats floats) { return lanesOf<int32_t>(floats == splat(0.0F)) + splat(1); });
    case Kind::kFloat64:
      return decodeToFloat64(in, out, count, kFloat32, WideRounding::kNearest);
    case Kind::kFloat32:
      return decodeToFloat32(in, out, count, kFloat32);
    case Kind::kFloat8E8M0:
      return encodeE8M0(in, out, count, saturate);
    case Kind::kNF4:
      return encodeNF4(in, out, count);
    default:
      unrolled<kFloatFormats.size()>([&](auto row) {
        if (dtype == kFloatFormats[row].dtype) encodeFormat<row>(in, out, count, saturate);
      });
  }
}

void encodeFloat64(const uint8_t* in, uint8_t* out, size_t count, DType dtype, bool saturate) {
  if (dtype == kFloat64) {
    std::memcpy(out, in, count * sizeof(double));
  } else if (dtype == kFloat32) {
    decodeToFloat32(in, out, count, kFloat64);
  } else if (dtype == kBool) {
    for (size_t i = 0; i < count; ++i) out[i] = loadAt<double>(in, i) == 0 ? 0 : 1;
  } else {
    std::array<float, 1024> floats;
    for (size_t done = 0; done < count; done += floats.size()) {
      const size_t piece = std::min(count - done, floats.size());
      roundToOdd(in + done * sizeof(double), bytesOf(floats.data()), piece);
      encodeFloat32(bytesOf(floats.data()), out + done * dtype.unpackedSize(), piece, dtype, saturate);
    }
    if (dtype == kNF4) settleNF4(in, out, count);
  }
}

bool truncateToInt32(const uint8_t* in, uint8_t* out, size_t count, bool allowFractions) {
  const Words fractionsMatter = splat<int32_t>(allowFractions ? 0 : -1);
  Words faults = splat(0);
  mapSteps<4, 4>(in, out, count, [fractionsMatter, &faults](const uint8_t* from, uint8_t* to) {
    Words found = splat(0);
    unrolled<4>([&](size_t i) {
      const Floats floats = load<float>(from + 16 * i);
      const Words whole = hn::ConvertTo(kTag<int32_t>, floats);
      found |= hn::Not(lanesOf<int32_t>(hn::Abs(floats) < splat(0x1p31F)));
      found |= lanesOf<int32_t>(hn::ConvertTo(kTag<float>, whole) != floats) & fractionsMatter;
      store(to + 16 * i, whole);
    });
    faults |= found;
  });
  return !anyBitSet(faults);
}

void markAbove(const uint8_t* in, uint8_t* out, size_t count, float threshold) {
  const Floats limit = splat(threshold);
  mapToCodes<1>(in, out, count, [=](Floats floats) { return hn::ShiftRight<31>(lanesOf<uint32_t>(floats > limit)); });
}

size_t findNaN(const uint8_t* in, size_t count) { return findFirst<float>(in, count, kIsNaN); }

size_t findWithoutCode(const uint8_t* in, size_t count, DType from, DType to) {
  const auto find = [&](auto isSought) {
    return from == kFloat32 ? findFirst<float>(in, count, isSought) : findFirst<double>(in, count, isSought);
  };
  return to.bits == 4 ? find(kIsNaN) : to == kFloat8E8M0 ? find(kIsNegative) : count;
}

}  // namespace tensorbits::kernels
