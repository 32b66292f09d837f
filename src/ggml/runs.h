#pragma once

#include "core/sixteen_floats.h"
#include "ggml/blocks.h"

// Every type comes down to runs of sixteen signed bytes, which stand for `code * scale`, sometimes plus an offset.
// `decodeBlock` gives each run of a block, in any order, to a sink:
//
//     putRun(run, codes, scale, offset...)     the scale comes from a float16, so it is far from either end of float32
//     putPair(pair, codes, scale, offset...)   the same for runs `2 * pair` and the next
//     putPairOfAnyScale(pair, codes, scale)
namespace tensorbits::kernels {

inline constexpr size_t kRunValues = 16;
inline constexpr size_t kRunBytes = kRunValues * sizeof(float);

using RunPair = std::array<Bytes, 2>;

template <class CodesOf>
HWY_INLINE RunPair pairOf(CodesOf codesOf) {
  return {codesOf(0), codesOf(1)};
}

/// Signed codes `4 * quarter` and the next three, times 2^24. One shuffle lifts them to the tops of the lanes.
HWY_INLINE Floats liftedCodes(Bytes codes, size_t quarter) {
  static constexpr auto kTables = [] {
    std::array<uint32_t, kRunValues> lanes{};
    for (uint32_t code = 0; code < kRunValues; ++code) lanes[code] = code << 24 | kNoByte * 0x010101;
    return lanes;
  }();
  return hn::ConvertTo(kTag<float>, as<int32_t>(pickBytes(codes, opaque(load<uint8_t>(&kTables[4 * quarter])))));
}

/// The sink that writes a block's numbers as float32.
struct FloatSink {
  template <class... Offset>
  HWY_INLINE void putRun(size_t run, Bytes codes, Floats scale, Offset... offset) const {
    const Floats lowered = scale * splat(0x1p-24F);
    unrolled<4>([&](size_t i) {
      store(out + run * kRunBytes + i * kVectorBytes, ((liftedCodes(codes, i) * lowered) + ... + offset));
    });
  }

  template <class... Factors>
  HWY_INLINE void putPair(size_t pair, const RunPair& codes, Factors... factors) const {
    unrolled<2>([&](size_t run) { putRun(2 * pair + run, codes[run], factors...); });
  }

  HWY_INLINE void putPairOfAnyScale(size_t pair, const RunPair& codes, Floats scale) const {
    unrolled<2>([&](size_t run) {
      const auto floats = widenToFloats<int8_t>(as<int8_t>(codes[run]));
      unrolled<4>([&](size_t i) { store(out + (2 * pair + run) * kRunBytes + i * kVectorBytes, floats[i] * scale); });
    });
  }

  uint8_t* out;
};

HWY_INLINE Floats splatHalf(const Half& half) { return splat(widenHalf(half.get())); }

HWY_INLINE Floats splatInteger(int32_t integer) { return hn::ConvertTo(kTag<float>, splat(integer)); }

/// Field number `index` of `kBits`-bit fields in turn.
template <size_t kBits>
HWY_INLINE uint32_t fieldInTurn(const uint8_t* fields, size_t index) {
  return uint32_t{fields[index * kBits / 8]} >> (index * kBits % 8) & ((1U << kBits) - 1);
}

/// Where the fields of a run lie among `kBits`-bit fields in planes of `kSpan`.
template <size_t kBits, size_t kSpan>
struct PlaceInPlanes {
  static constexpr size_t kRunsInPlane = kSpan / kRunValues;
  static constexpr size_t kPlanes = 8 / kBits;

  explicit constexpr PlaceInPlanes(size_t run)
      : offset(run / (kRunsInPlane * kPlanes) * kSpan + run % kRunsInPlane * kRunValues),
        shift(static_cast<int>(run / kRunsInPlane % kPlanes * kBits)) {}

  size_t offset;
  int shift;
};

template <size_t kBits, size_t kSpan>
HWY_INLINE Bytes runInPlanes(const uint8_t* planes, size_t run) {
  const PlaceInPlanes<kBits, kSpan> place(run);
  return as<uint8_t>(hn::ShiftRightSame(load<uint16_t>(planes + place.offset), place.shift)) &
         splat<uint8_t>((1 << kBits) - 1);
}

/// All ones in the lanes whose bit is set among the low sixteen.
HWY_INLINE Bytes lanesOfBits(uint32_t bits) {
  static constexpr ByteField<16> kByteOfLane{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  const Bytes bitOfLane = as<uint8_t>(splat<uint64_t>(0x8040201008040201));
  const Bytes spread = pickBytes(as<uint8_t>(splat(bits)), opaque(load<uint8_t>(kByteOfLane.data())));
  return opaque(lanesOf<uint8_t>((spread & bitOfLane) == opaque(bitOfLane)));
}

}  // namespace tensorbits::kernels
