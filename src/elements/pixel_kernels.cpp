#include "elements/pixel_kernels.h"

#include "elements/bit_places.h"

namespace tensorbits::kernels {
namespace {

/// What moves eight pixels between their groups and 16-bit lanes.
struct PixelTables {
  constexpr explicit PixelTables(const PixelGroup& group) : stride(size_t{8} / group.length * group.size) {
    for (size_t lane = 0; lane < 8; ++lane) {
      const size_t pixel = lane % group.length;
      const size_t start = lane / group.length * group.size;
      const size_t lowBit = pixel * group.lowStep;
      const size_t high = start + group.highByte(pixel);
      const size_t low = start + group.lowByte + lowBit / 8;
      readHigh[2 * lane] = high;
      readLow[2 * lane] = low;
      readLow[2 * lane + 1] = low + 1;
      lifts[lane] = 1 << (24 - group.bits - lowBit % 8);
      writeHigh[high] = 2 * lane + 1;
      writeLow[low] = 2 * (lane - pixel) + lowBit / 8;
    }
  }

  size_t stride;
  /// To a lane's low byte.
  ByteTable readHigh = emptyByteTable();
  /// The two bytes that a pixel's low bits start in, and what lifts those bits to the lane's top.
  ByteTable readLow = emptyByteTable();
  std::array<uint16_t, 8> lifts{};
  /// From a lane's high byte, and from the start of a group's lanes.
  ByteTable writeHigh = emptyByteTable();
  ByteTable writeLow = emptyByteTable();
};

template <PixelGroup kGroup>
HWY_NOINLINE void unpackAs(const uint8_t* stored, uint8_t* pixels, size_t steps) {
  static constexpr PixelTables kTables(kGroup);
  const Bytes high = constantTable(kTables.readHigh);
  const Bytes low = constantTable(kTables.readLow);
  const auto lifts = opaque(load<uint16_t>(kTables.lifts.data()));
  const auto aboveLow = leftShifter(kGroup.bits - 8);
  for (; steps > 0; --steps, stored += 2 * kTables.stride, pixels += 32) {
    unrolled<2>([&](size_t i) {
      const auto bytes = load<uint16_t>(stored + i * kTables.stride);
      store(pixels + 16 * i,
            pickBytes(bytes, high) * aboveLow | hn::ShiftRight<24 - kGroup.bits>(pickBytes(bytes, low) * lifts));
    });
  }
}

template <PixelGroup kGroup>
HWY_NOINLINE bool packAs(const uint8_t* pixels, uint8_t* stored, size_t steps) {
  static constexpr PixelTables kTables(kGroup);
  const Bytes high = constantTable(kTables.writeHigh);
  const Bytes low = constantTable(kTables.writeLow);
  const auto lowMask = opaque(splat<uint16_t>((1 << (kGroup.bits - 8)) - 1));
  const auto pairFactors = opaque(as<int16_t>(splat<uint32_t>(1U | 1U << (16 + kGroup.lowStep))));
  const auto toTop = leftShifter(16 - kGroup.bits);
  auto seen = splat<uint16_t>(0);
  for (; steps > 0; --steps, pixels += 32, stored += 2 * kTables.stride) {
    const std::array values{load<uint16_t>(pixels), load<uint16_t>(pixels + 16)};
    seen |= values[0] | values[1];
    unrolled<2>([&](size_t i) {
      auto lowBits =
          as<uint64_t>(hn::WidenMulPairwiseAdd(kTag<int32_t>, as<int16_t>(values[i] & lowMask), pairFactors));
      // The second pair's bits come down to just above the first's.
      if constexpr (kGroup.length == 4) lowBits |= hn::ShiftRight<32 - 2 * kGroup.lowStep>(lowBits);
      store(stored + i * kTables.stride, pickBytes(values[i] * toTop, high) | pickBytes(as<uint16_t>(lowBits), low));
    });
  }
  return !anyBitSet(hn::ShiftRight<kGroup.bits>(seen));
}

}  // namespace

void unpackPixelSteps(const uint8_t* stored, uint8_t* pixels, size_t steps, const PixelGroup& group) {
  unrolled<kPixelGroups.size()>([&](auto row) {
    if (&group == &kPixelGroups[row]) unpackAs<kPixelGroups[row]>(stored, pixels, steps);
  });
}

bool packPixelSteps(const uint8_t* pixels, uint8_t* stored, size_t steps, const PixelGroup& group) {
  bool fits = false;
  unrolled<kPixelGroups.size()>([&](auto row) {
    if (&group == &kPixelGroups[row]) fits = packAs<kPixelGroups[row]>(pixels, stored, steps);
  });
  return fits;
}

}  // namespace tensorbits::kernels
