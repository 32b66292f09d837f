#include "elements/pixel_kernels.h"

#include "elements/bit_places.h"

namespace tensorbits::kernels {
namespace {

/// What moves eight pixels between their groups and 16-bit lanes.
struct PixelTables {
  /// To a lane's high byte.
  ByteTable readHigh = emptyByteTable();
  /// The two bytes that a pixel's low bits start in, and what lifts those bits to the lane's top.
  ByteTable readLow = emptyByteTable();
  std::array<uint16_t, 8> lifts{};
  /// From a lane's high byte, and from the start of a group's lanes.
  ByteTable writeHigh = emptyByteTable();
  ByteTable writeLow = emptyByteTable();
};

constexpr auto kTables = [] {
  std::array<PixelTables, kPixelGroups.size()> all;
  for (size_t row = 0; row < all.size(); ++row) {
    const PixelGroup& group = kPixelGroups[row];
    PixelTables& tables = all[row];
    for (size_t lane = 0; lane < 8; ++lane) {
      const size_t pixel = lane % group.length;
      const size_t start = lane / group.length * group.size;
      const size_t lowBit = pixel * group.lowStep;
      const size_t high = start + group.highByte(pixel);
      const size_t low = start + group.lowByte + lowBit / 8;
      tables.readHigh[2 * lane + 1] = high;
      tables.readLow[2 * lane] = low;
      tables.readLow[2 * lane + 1] = low + 1;
      tables.lifts[lane] = 1 << (24 - group.bits - lowBit % 8);
      tables.writeHigh[high] = 2 * lane + 1;
      tables.writeLow[low] = 2 * (lane - pixel) + lowBit / 8;
    }
  }
  return all;
}();

const PixelTables& tablesOf(const PixelGroup& group) { return kTables[&group - kPixelGroups.data()]; }

}  // namespace

HWY_NOINLINE void unpackPixelSteps(const uint8_t* stored, uint8_t* pixels, size_t steps, const PixelGroup& group) {
  const PixelTables& tables = tablesOf(group);
  const Bytes high = load<uint8_t>(tables.readHigh.data());
  const Bytes low = load<uint8_t>(tables.readLow.data());
  const auto lifts = load<uint16_t>(tables.lifts.data());
  const int spareBits = 16 - group.bits;
  const size_t stride = size_t{8} / group.length * group.size;
  for (; steps > 0; --steps, stored += 2 * stride, pixels += 32) {
    unrolled<2>([&](size_t i) {
      const auto bytes = load<uint16_t>(stored + i * stride);
      const auto atTop = pickBytes(bytes, high) | hn::ShiftRight<8>(pickBytes(bytes, low) * lifts);
      store(pixels + 16 * i, hn::ShiftRightSame(atTop, spareBits));
    });
  }
}

HWY_NOINLINE bool packPixelSteps(const uint8_t* pixels, uint8_t* stored, size_t steps, const PixelGroup& group) {
  const PixelTables& tables = tablesOf(group);
  const Bytes high = load<uint8_t>(tables.writeHigh.data());
  const Bytes low = load<uint8_t>(tables.writeLow.data());
  const auto toTop = splat(static_cast<uint16_t>(1 << (16 - group.bits)));
  const auto lowMask = splat(static_cast<uint16_t>((1 << (group.bits - 8)) - 1));
  const auto pairFactors = as<int16_t>(splat<uint32_t>(1U | 1U << (16 + group.lowStep)));
  // In a group of four, the second pair's low bits come down to just above the first's.
  const int pairShift = group.length == 4 ? 32 - 2 * group.lowStep : 0;
  const size_t stride = size_t{8} / group.length * group.size;
  auto seen = splat<uint16_t>(0);
  for (; steps > 0; --steps, pixels += 32, stored += 2 * stride) {
    unrolled<2>([&](size_t i) {
      const auto values = load<uint16_t>(pixels + 16 * i);
      seen |= values;
      const auto pairs =
          as<uint64_t>(hn::WidenMulPairwiseAdd(kTag<int32_t>, as<int16_t>(values & lowMask), pairFactors));
      const auto lowBits = as<uint16_t>(pairs | hn::ShiftRightSame(pairs, pairShift));
      store(stored + i * stride, pickBytes(values * toTop, high) | pickBytes(lowBits, low));
    });
  }
  return !anyBitSet(hn::ShiftRightSame(seen, group.bits));
}

}  // namespace tensorbits::kernels
