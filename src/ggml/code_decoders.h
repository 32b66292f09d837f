#pragma once

#include "ggml/runs.h"

// A decoder for each type that has a code for every value. Products are taken in ggml's order.
namespace tensorbits::kernels {

using IntegerLevels = std::array<int8_t, 16>;
inline constexpr IntegerLevels kNonLinearLevels{-127, -104, -83, -65, -49, -35, -22, -10,
                                                1,    13,   25,  38,  53,  69,  89,  113};
inline constexpr IntegerLevels kDoubledFloat4{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

HWY_INLINE Bytes lookUp(const IntegerLevels& levels, Bytes nibbles) {
  return pickBytes(load<uint8_t>(levels.data()), nibbles);
}

/// The unsigned codes of a run of Q4_0, Q4_1, Q5_0, Q5_1, IQ4_NL or MXFP4.
template <class Block>
HWY_INLINE Bytes codesOf(const Block& block, size_t run) {
  Bytes codes = runInPlanes<4, 16>(block.nibbles.data(), run);
  if constexpr (requires { block.fifthBits; }) codes |= lanesOfBits(block.fifthBits[run].get()) & splat<uint8_t>(16);
  return codes;
}

HWY_INLINE void decodeBlock(const BlockQ4_0& block, auto& sink) {
  sink.putPair(0, pairOf([&](size_t run) { return codesOf(block, run) - splat<uint8_t>(8); }), splatHalf(block.scale));
}

HWY_INLINE void decodeBlock(const BlockQ4_1& block, auto& sink) {
  sink.putPair(0, pairOf([&](size_t run) { return codesOf(block, run); }), splatHalf(block.scale),
               splatHalf(block.offset));
}

HWY_INLINE void decodeBlock(const BlockQ5_0& block, auto& sink) {
  sink.putPair(0, pairOf([&](size_t run) { return codesOf(block, run) - splat<uint8_t>(16); }), splatHalf(block.scale));
}

HWY_INLINE void decodeBlock(const BlockQ5_1& block, auto& sink) {
  sink.putPair(0, pairOf([&](size_t run) { return codesOf(block, run); }), splatHalf(block.scale),
               splatHalf(block.offset));
}

HWY_INLINE void decodeBlock(const BlockQ8_0& block, auto& sink) {
  sink.putPair(0, pairOf([&](size_t run) { return load<uint8_t>(&block.codes[run * kRunValues]); }),
               splatHalf(block.scale));
}

HWY_INLINE void decodeBlock(const BlockQ1_0& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  for (size_t run = 0; run < 8; ++run)
    sink.putRun(run, hn::Not(lanesOfBits(block.bits[run].get())) | splat<uint8_t>(1), scale);
}

HWY_INLINE void decodeBlock(const BlockQ2_0& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  const Bytes bytes = load<uint8_t>(block.codes.data());
  const Bytes highNibbles = bitField<4, 4>(bytes);
  const std::array nibbles{zipLower(bytes, highNibbles), zipUpper(bytes, highNibbles)};
  unrolled<2>([&](size_t half) {
    const Bytes even = bitField<0, 2>(nibbles[half]) - splat<uint8_t>(1);
    const Bytes odd = bitField<2, 2>(nibbles[half]) - splat<uint8_t>(1);
    sink.putRun(2 * half, zipLower(even, odd), scale);
    sink.putRun(2 * half + 1, zipUpper(even, odd), scale);
  });
}

/// Brings the next digit in base 3 to the front of each fraction.
HWY_INLINE Bytes tripled(Bytes fractions) { return opaque(fractions + fractions) + fractions; }

/// The first digit in base 3 of each fraction, less 1.
HWY_INLINE Bytes leadingTrits(Bytes fractions) {
  const auto centred = as<int8_t>(fractions ^ splat<uint8_t>(128));
  return lanesOf<uint8_t>(centred < splat<int8_t>(-42)) - lanesOf<uint8_t>(centred > splat<int8_t>(42));
}

HWY_INLINE void decodeBlock(const BlockTQ1_0& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  Bytes front = load<uint8_t>(block.first.data());
  Bytes back = load<uint8_t>(&block.first[kRunValues]);
  for (size_t run = 0; run < 10; ++run) {
    sink.putRun(run, leadingTrits(front), scale);
    front = std::exchange(back, tripled(front));
  }
  Bytes second = load<uint8_t>(block.second.data());
  for (size_t run = 10; run < 15; ++run, second = tripled(second)) sink.putRun(run, leadingTrits(second), scale);

  const Bytes last = as<uint8_t>(splat(block.last.get()));
  const Bytes twoPlanes = as<uint8_t>(zipLower(as<uint32_t>(last), as<uint32_t>(tripled(last))));
  const auto fourPlanes = zipLower(as<uint64_t>(twoPlanes), as<uint64_t>(tripled(tripled(twoPlanes))));
  sink.putRun(15, leadingTrits(as<uint8_t>(fourPlanes)), scale);
}

HWY_INLINE void decodeBlock(const BlockTQ2_0& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  for (size_t run = 0; run < 16; ++run)
    sink.putRun(run, runInPlanes<2, 32>(block.codes.data(), run) - splat<uint8_t>(1), scale);
}

HWY_INLINE void decodeBlock(const BlockMXFP4& block, auto& sink) {
  // Half of 2^(exponent - 127), as the levels are doubled. ggml has no NaN for the exponent 255.
  const uint32_t exponent = block.exponent;
  const Floats scale = as<float>(splat(exponent < 2 ? 0x00200000U << exponent : (exponent - 1) << 23));
  sink.putPairOfAnyScale(0, pairOf([&](size_t run) { return lookUp(kDoubledFloat4, codesOf(block, run)); }), scale);
}

HWY_INLINE void decodeBlock(const BlockNVFP4& block, auto& sink) {
  const auto bytes = hn::PromoteTo(kTag<int32_t>, hn::LoadU(hn::Full32<uint8_t>(), block.partScales.data()));
  const auto magnitudes = bytes & splat(0x7f);
  // Halved, as the levels are doubled.
  const Floats normal = as<float>(hn::ShiftLeft<20>(magnitudes) + splat((127 - 8) << 23));
  const Floats subnormal = hn::ConvertTo(kTag<float>, magnitudes) * splat(0x1p-10F);
  const auto scaleBits = hn::IfThenElse(magnitudes < splat(8), as<int32_t>(subnormal), as<int32_t>(normal));
  const Floats scales = as<float>(hn::IfThenZeroElse(bytes == splat(0x7f), scaleBits));
  unrolled<4>([&](auto run) {
    const auto low = splat(loadAt<uint64_t>(block.nibbles.data(), run));
    const Bytes nibbles = bitField<0, 4>(as<uint8_t>(zipLower(low, hn::ShiftRight<4>(low))));
    sink.putRun(run, lookUp(kDoubledFloat4, nibbles), hn::Broadcast<run()>(scales));
  });
}

HWY_INLINE void decodeBlock(const BlockIQ4_NL& block, auto& sink) {
  sink.putPair(0, pairOf([&](size_t run) { return lookUp(kNonLinearLevels, codesOf(block, run)); }),
               splatHalf(block.scale));
}

HWY_INLINE void decodeBlock(const BlockIQ4_XS& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  for (size_t part = 0; part < 8; ++part) {
    const uint32_t partScale =
        fieldInTurn<4>(block.lowPartScales.data(), part) | fieldInTurn<2>(block.highPartScales.data(), part) << 4;
    const uint8_t* nibbles = &block.nibbles[16 * part];
    sink.putPair(part, pairOf([&](size_t run) { return lookUp(kNonLinearLevels, runInPlanes<4, 16>(nibbles, run)); }),
                 scale * splatInteger(static_cast<int32_t>(partScale) - 32));
  }
}

HWY_INLINE void decodeBlock(const BlockQ2_K& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  const Floats offset = hn::Neg(splatHalf(block.minimum));
  for (size_t run = 0; run < 16; ++run) {
    sink.putRun(run, runInPlanes<2, 32>(block.codes.data(), run), scale * splatInteger(block.parts[run] & 15),
                offset * splatInteger(block.parts[run] >> 4));
  }
}

HWY_INLINE void decodeBlock(const BlockQ3_K& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  for (size_t run = 0; run < 16; ++run) {
    const int32_t partScale = (block.lowPartScales[run % 8] >> (run / 8 * 4) & 15) |
                              (block.highPartScales[run % 4] >> (run / 4 * 2) & 3) << 4;
    const Bytes codes =
        runInPlanes<2, 32>(block.lowBits.data(), run) | raiseBits<2>(runInPlanes<1, 32>(block.thirdBits.data(), run));
    sink.putRun(run, codes - splat<uint8_t>(4), scale * splatInteger(partScale - 32));
  }
}

/// Q4_K and Q5_K.
template <class Block>
  requires std::same_as<decltype(Block::parts), SixBitParts>
HWY_INLINE void decodeBlock(const Block& block, auto& sink) {
  const auto bytesOfParts = [](uint32_t front, uint32_t lowBits) {
    return (front & 0x3f3f3f3f) | uint64_t{(lowBits & 0x0f0f0f0f) | (front >> 2 & 0x30303030)} << 32;
  };
  const SixteenFloats integers = widenToFloats<int8_t>(as<int8_t>(
      hn::Dup128VecFromValues(kTag<uint64_t>, bytesOfParts(block.parts.scales.get(), block.parts.lowBits.get()),
                              bytesOfParts(block.parts.minimums.get(), block.parts.lowBits.get() >> 4))));
  const Floats scale = splatHalf(block.scale);
  const Floats offset = hn::Neg(splatHalf(block.minimum));
  // The scales of the eight parts, and then their offsets.
  std::array<float, 16> factors;
  unrolled<4>([&](size_t i) { store(&factors[4 * i], (i < 2 ? scale : offset) * integers[i]); });
  RunPair fifthBits;
  if constexpr (requires { block.fifthBits; })
    fifthBits = pairOf([&](size_t run) { return load<uint8_t>(&block.fifthBits[kRunValues * run]); });
  for (size_t first = 0; first < 8; first += 2) {
    const uint8_t* nibbles = &block.nibbles[16 * first];
    unrolled<2>([&](size_t part) {
      const auto codesOf = [&](size_t run) {
        Bytes codes = runInPlanes<4, 32>(nibbles, 2 * part + run);
        if constexpr (requires { block.fifthBits; }) {
          codes |= raiseBits<4>(fifthBits[run]) & splat<uint8_t>(16);
          fifthBits[run] = as<uint8_t>(hn::ShiftRight<1>(as<uint16_t>(fifthBits[run])));
        }
        return codes;
      };
      sink.putPair(first + part, pairOf(codesOf), splat(factors[first + part]), splat(factors[8 + first + part]));
    });
  }
}

HWY_INLINE void decodeBlock(const BlockQ6_K& block, auto& sink) {
  const Floats scale = splatHalf(block.scale);
  const SixteenFloats integers = widenToFloats<int8_t>(load<int8_t>(block.partScales.data()));
  std::array<float, 16> scales;
  unrolled<4>([&](size_t i) { store(&scales[4 * i], scale * integers[i]); });
  // The four runs that share their bytes of high bits go together, so that every shift is a constant.
  for (size_t quarter = 0; quarter < 4; ++quarter) {
    const size_t half = quarter / 2;
    const size_t side = quarter % 2;
    const uint8_t* nibbles = &block.nibbles[64 * half + kRunValues * side];
    const uint8_t* highBits = &block.highBits[kRunValues * quarter];
    unrolled<4>([&](size_t plane) {
      const Bytes codes =
          runInPlanes<4, 64>(nibbles, 2 * plane) | raiseBits<4>(runInPlanes<2, 32>(highBits, 2 * plane));
      const size_t run = 8 * half + side + 2 * plane;
      sink.putRun(run, codes - splat<uint8_t>(32), splat(scales[run]));
    });
  }
}

}  // namespace tensorbits::kernels
