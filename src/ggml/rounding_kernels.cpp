#include "ggml/rounding_kernels.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "elements/encode_kernels.h"
#include "ggml/lanes.h"
#include "ggml/runs.h"

// Each step rounds to float32 where ggml's does, so none of this arithmetic may be rearranged.
namespace tensorbits::kernels {
namespace {

constexpr size_t kBlockValues = 32;
constexpr size_t kBlockBytes = kBlockValues * sizeof(float);
/// The blocks whose scales are worked out together.
constexpr size_t kBatch = 32;

using Words = Vec<int32_t>;
template <class T>
using PerBlock = std::array<T, kBatch>;

/// The least and the greatest value of each block of a batch, where -0 is less than +0. A block of one sign has its
/// value of largest magnitude as both, until `findInnermost`.
struct Extremes {
  PerBlock<float> lowest;
  PerBlock<float> highest;
};

constexpr auto kGreater = [](auto first, auto second) { return hn::Max(first, second); };
constexpr auto kLesser = [](auto first, auto second) { return hn::Min(first, second); };

template <class V, class Fold>
HWY_INLINE V foldFour(const std::array<V, 4>& vectors, Fold fold) {
  return fold(fold(vectors[0], vectors[1]), fold(vectors[2], vectors[3]));
}

/// Folds the bits of a block's values into one vector.
template <class Lane, class Fold>
HWY_INLINE Vec<Lane> foldBlock(const uint8_t* block, Fold fold) {
  const auto pair = [&](size_t i) {
    return fold(load<Lane>(block + i * kVectorBytes), load<Lane>(block + kRunBytes + i * kVectorBytes));
  };
  return foldFour(std::array{pair(0), pair(1), pair(2), pair(3)}, fold);
}

/// Folds each of four vectors into a lane.
template <class V, class Fold>
HWY_INLINE Words foldLanes(const V* vectors, Fold fold) {
  return as<int32_t>(foldFour(transposed<V>({vectors[0], vectors[1], vectors[2], vectors[3]}), fold));
}

/// False if a value is not finite. It compares the floats' bits, among which infinity and NaN are the greatest.
HWY_NOINLINE bool findExtremes(const uint8_t* in, Extremes& extremes) {
  PerBlock<Words> signedMost;
  PerBlock<Vec<uint32_t>> unsignedMost;
  for (size_t i = 0; i < kBatch; ++i, in += kBlockBytes) {
    signedMost[i] = foldBlock<int32_t>(in, kGreater);
    unsignedMost[i] = foldBlock<uint32_t>(in, kGreater);
  }
  Words largest = splat(0);
  for (size_t first = 0; first < kBatch; first += kLanes) {
    const Words mostPositive = foldLanes(&signedMost[first], kGreater);
    const Words mostNegative = foldLanes(&unsignedMost[first], kGreater);
    store(&extremes.lowest[first], mostNegative);
    store(&extremes.highest[first], mostPositive);
    largest = hn::Max(largest, hn::Max(mostPositive, mostNegative & splat(INT32_MAX)));
  }
  return hn::AllTrue(kTag<float>, hn::IsFinite(as<float>(largest)));
}

/// Gives those of four blocks that have only one sign their other extreme, the value nearest to zero.
HWY_INLINE void findInnermost(const uint8_t* blocks, Floats& lowest, Floats& highest) {
  const Words signsOfEnds = as<int32_t>(lowest) ^ as<int32_t>(highest);
  if (hn::AllTrue(kTag<int32_t>, signsOfEnds < splat(0))) return;
  std::array<Words, kLanes> signedLeast;
  for (size_t i = 0; i < kLanes; ++i) signedLeast[i] = foldBlock<int32_t>(blocks + i * kBlockBytes, kLesser);
  const Words innermost = foldLanes(signedLeast.data(), kLesser);
  lowest = as<float>(hn::IfThenElse(as<int32_t>(lowest) < splat(0), as<int32_t>(lowest), innermost));
  highest = as<float>(hn::IfThenElse(as<int32_t>(highest) < splat(0), innermost, as<int32_t>(highest)));
}

/// Replaces the lanes where `isTied` by the first value of their block that has the same magnitude, as ggml keeps the
/// first of equals.
template <class Mask>
HWY_INLINE Floats firstOfEquals(Floats values, Mask isTied, const uint8_t* blocks) {
  if (hn::AllFalse(kTag<float>, isTied)) return values;
  std::array<float, kLanes> lanes;
  store(lanes.data(), values);
  for (uint32_t tied = signBits(lanesOf<int8_t>(isTied)) & 0x1111; tied != 0; tied &= tied - 1) {
    const size_t lane = static_cast<size_t>(std::countr_zero(tied)) / sizeof(float);
    const uint8_t* block = blocks + lane * kBlockBytes;
    size_t index = 0;
    while (index + 1 < kBlockValues && std::abs(loadAt<float>(block, index)) != std::abs(lanes[lane])) ++index;
    lanes[lane] = loadAt<float>(block, index);
  }
  return load<float>(lanes.data());
}

/// How a type with a float16 scale spreads a block over its codes.
enum class Spread : uint8_t {
  kMagnitude,  ///< The largest magnitude is `steps` from zero.
  kExtreme,    ///< The value of largest magnitude is `steps` below zero, whatever its sign.
  kRange,      ///< The greatest value is `steps` above the least.
};

/// The scales of a batch.
struct Scales {
  /// False if a value or a scale is not finite.
  HWY_NOINLINE bool find(const uint8_t* in, Spread spread, float steps) {
    if (!findExtremes(in, extremes)) return false;
    PerBlock<float> exact;
    Floats largest = splat(0.0F);
    for (size_t first = 0; first < kBatch; first += kLanes, in += kLanes * kBlockBytes) {
      Floats lowest = load<float>(&extremes.lowest[first]);
      Floats highest = load<float>(&extremes.highest[first]);
      Floats span = hn::Max(hn::Abs(lowest), hn::Abs(highest));
      if (spread == Spread::kRange) {
        findInnermost(in, lowest, highest);
        span = highest - lowest;
        lowest = firstOfEquals(lowest, hn::RebindMask(kTag<float>, as<int32_t>(lowest) == splat(INT32_MIN)), in);
        store(&extremes.lowest[first], lowest);
        largest = hn::Max(largest, hn::Abs(lowest));
      } else if (spread == Spread::kExtreme) {
        const Floats extreme = hn::IfThenElse(hn::Neg(lowest) > highest, lowest, span);
        span = hn::Neg(firstOfEquals(extreme, hn::And(hn::Neg(lowest) == highest, highest > splat(0.0F)), in));
      }
      const Floats scale = span / splat(steps);
      store(&exact[first], scale);
      store(&reciprocals[first], quotientOrZero(splat(1.0F), scale));
      largest = hn::Max(largest, hn::Abs(scale));
    }
    encodeFloat32(bytesOf(exact.data()), bytesOf(halves.data()), kBatch, kFloat16, false);
    if (spread == Spread::kRange)
      encodeFloat32(bytesOf(extremes.lowest.data()), bytesOf(lowestHalves.data()), kBatch, kFloat16, false);
    return hn::AllTrue(kTag<float>, largest < splat(kHalfOverflow));
  }

  Extremes extremes;
  /// Of the scales before they are rounded to float16.
  PerBlock<float> reciprocals;
  PerBlock<uint16_t> halves;
  PerBlock<uint16_t> lowestHalves;
};

/// Q4_0, Q4_1, Q5_0 and Q5_1.
template <class Block>
bool encodeNibbles(const uint8_t* in, uint8_t* out, size_t count) {
  constexpr bool kHasOffset = requires(Block block) { block.offset; };
  constexpr bool kHasFifthBits = requires(Block block) { block.fifthBits; };
  constexpr uint8_t kHighestCode = kHasFifthBits ? 31 : 15;
  constexpr float kCodeOfZero = kHasOffset ? 0 : (kHighestCode + 1) * 0.5F;
  Scales scales;
  if (!(kHasOffset ? scales.find(in, Spread::kRange, kHighestCode) : scales.find(in, Spread::kExtreme, kCodeOfZero)))
    return false;
  for (size_t i = 0; i < count; ++i, in += kBlockBytes) {
    const Floats reciprocal = splat(scales.reciprocals[i]);
    const Floats lowest = splat(scales.extremes.lowest[i]);
    std::array<Bytes, 2> codes;
    unrolled<2>([&](size_t run) {
      const Bytes unclamped = roundToBytes<uint8_t>(in + run * kRunBytes, [&](Floats values) {
        return hn::Floor((kHasOffset ? values - lowest : values) * reciprocal + splat(kCodeOfZero + 0.5F));
      });
      codes[run] = hn::Min(unclamped, splat(kHighestCode));
    });
    Block& block = reinterpret_cast<Block*>(out)[i];
    block.scale.set(scales.halves[i]);
    if constexpr (kHasOffset) block.offset.set(scales.lowestHalves[i]);
    if constexpr (kHasFifthBits) {
      unrolled<2>([&](size_t run) {
        block.fifthBits[run].set(static_cast<uint16_t>(signBits(as<int8_t>(raiseBits<3>(codes[run])))));
        codes[run] = bitField<0, 4>(codes[run]);
      });
    }
    store(block.nibbles.data(), codes[0] | raiseBits<4>(codes[1]));
  }
  return true;
}

bool encodeBytes(const uint8_t* in, uint8_t* out, size_t count) {
  Scales scales;
  if (!scales.find(in, Spread::kMagnitude, INT8_MAX)) return false;
  for (size_t i = 0; i < count; ++i, in += kBlockBytes) {
    BlockQ8_0& block = reinterpret_cast<BlockQ8_0*>(out)[i];
    block.scale.set(scales.halves[i]);
    // Setting the last bit moves a tie away from zero, and makes no other number one.
    const auto scaled = [reciprocal = splat(scales.reciprocals[i])](Floats values) {
      return (values * reciprocal) | as<float>(splat(1));
    };
    unrolled<2>(
        [&](size_t run) { store(&block.codes[run * kRunValues], roundToBytes<int8_t>(in + run * kRunBytes, scaled)); });
  }
  return true;
}

/// `floor(log2(magnitude)) + 125`, and at least 0. The logarithm is a float32, so that just below a power of two it
/// rounds up. Only there does its fraction matter, and there it is linear.
HWY_INLINE Words sharedExponents(Floats magnitudes) {
  const Words bits = as<int32_t>(magnitudes);
  const Floats powerAbove = hn::ConvertTo(kTag<float>, hn::ShiftRight<23>(bits) - splat(126));
  const Floats shareOfPower = as<float>((bits & splat(0x7fffff)) | as<int32_t>(splat(0.5F)));
  const Floats logarithm = powerAbove - (splat(1.0F) - shareOfPower) * splat(std::numbers::log2e_v<float>);
  return hn::Max(hn::ConvertTo(kTag<int32_t>, hn::Floor(logarithm)) + splat(125), splat(0));
}

/// The float4e2m1 codes of magnitudes, by how many of the numbers with 2 fraction bits from 1/2 on are less. Every
/// midpoint of two codes is such a number, but for 1/4. So ties go towards zero.
constexpr ByteField<16> kFloat4OfRank{1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7};

/// The codes nearest to sixteen floats times `reciprocal`. Zero has no sign.
HWY_INLINE Bytes nearestFloat4(const uint8_t* floats, Floats reciprocal, Bytes highestRank) {
  // The sign, the exponent and 2 fraction bits, rounded away from zero.
  const auto shortened = [&](size_t i) {
    return hn::ShiftRight<21>(as<int32_t>(load<float>(floats + i * kVectorBytes) * reciprocal) + splat((1 << 21) - 1));
  };
  const std::array halves{narrow<int16_t>(shortened(0), shortened(1)), narrow<int16_t>(shortened(2), shortened(3))};
  const auto fromHalf = [&](size_t i) { return (halves[i] & splat<int16_t>(0x3ff)) - splat<int16_t>(4 * (127 - 1)); };
  const auto ranks = narrow<int8_t>(fromHalf(0), fromHalf(1));
  const Bytes entries = hn::Min(as<uint8_t>(hn::Max(ranks, splat<int8_t>(0))), highestRank);
  const Bytes signs = lanesOf<uint8_t>(narrow<int8_t>(halves[0], halves[1]) < splat<int8_t>(0)) & splat<uint8_t>(8);
  const Bytes isAboveQuarter = lanesOf<uint8_t>(ranks > splat<int8_t>(-4));
  return (pickBytes(load<uint8_t>(kFloat4OfRank.data()), entries) | signs) & isAboveQuarter;
}

bool encodeFloat4(const uint8_t* in, uint8_t* out, size_t count) {
  Extremes extremes;
  if (!findExtremes(in, extremes)) return false;
  PerBlock<int32_t> exponents;
  for (size_t first = 0; first < kBatch; first += kLanes) {
    const Floats lowest = load<float>(&extremes.lowest[first]);
    const Floats highest = load<float>(&extremes.highest[first]);
    store(&exponents[first], sharedExponents(hn::Max(hn::Abs(lowest), hn::Abs(highest))));
  }
  for (size_t i = 0; i < count; ++i, in += kBlockBytes) {
    const Floats reciprocal = as<float>(splat((254 - exponents[i]) << 23));
    // With the greatest exponent, the codes of 4 and 6 would decode to infinity.
    const Bytes highestRank = splat<uint8_t>(exponents[i] == 253 ? 11 : 14);
    BlockMXFP4& block = reinterpret_cast<BlockMXFP4*>(out)[i];
    block.exponent = static_cast<uint8_t>(exponents[i]);
    store(block.nibbles.data(), nearestFloat4(in, reciprocal, highestRank) |
                                    raiseBits<4>(nearestFloat4(in + kRunBytes, reciprocal, highestRank)));
  }
  return true;
}

/// `encodeBatch` reads a whole batch and writes `count` blocks, so the last batch is padded with zeros.
HWY_NOINLINE bool inBatches(GgmlEncoder* encodeBatch, size_t encodedBytes, const uint8_t* in, uint8_t* out,
                            size_t blocks) {
  for (; blocks >= kBatch; blocks -= kBatch, in += kBatch * kBlockBytes, out += kBatch * encodedBytes) {
    if (!encodeBatch(in, out, kBatch)) return false;
  }
  if (blocks == 0) return true;
  ByteField<kBatch * kBlockBytes> padded{};
  std::copy_n(in, blocks * kBlockBytes, padded.begin());
  return encodeBatch(padded.data(), out, blocks);
}

}  // namespace

bool encodeQ4_0(const uint8_t* in, uint8_t* out, size_t blocks) {
  return inBatches(encodeNibbles<BlockQ4_0>, sizeof(BlockQ4_0), in, out, blocks);
}

bool encodeQ4_1(const uint8_t* in, uint8_t* out, size_t blocks) {
  return inBatches(encodeNibbles<BlockQ4_1>, sizeof(BlockQ4_1), in, out, blocks);
}

bool encodeQ5_0(const uint8_t* in, uint8_t* out, size_t blocks) {
  return inBatches(encodeNibbles<BlockQ5_0>, sizeof(BlockQ5_0), in, out, blocks);
}

bool encodeQ5_1(const uint8_t* in, uint8_t* out, size_t blocks) {
  return inBatches(encodeNibbles<BlockQ5_1>, sizeof(BlockQ5_1), in, out, blocks);
}

bool encodeQ8_0(const uint8_t* in, uint8_t* out, size_t blocks) {
  return inBatches(encodeBytes, sizeof(BlockQ8_0), in, out, blocks);
}

bool encodeMXFP4(const uint8_t* in, uint8_t* out, size_t blocks) {
  return inBatches(encodeFloat4, sizeof(BlockMXFP4), in, out, blocks);
}

}  // namespace tensorbits::kernels
