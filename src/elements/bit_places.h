#pragma once

#include <algorithm>
#include <array>

#include "core/simd.h"
#include "elements/lane_tables.h"

// The geometry that packBits and unpackBits share.
namespace tensorbits::kernels {

constexpr ByteTable emptyByteTable() {
  ByteTable table{};
  table.fill(kNoByte);
  return table;
}

/// A table for `pickBytes` that is known when compiling. V8 shuffles by such a one in one instruction, and by any other
/// in three, two of which load.
HWY_INLINE Bytes constantTable(const ByteTable& table) { return opaque(load<uint8_t>(table.data())); }

/// A factor that shifts 16-bit lanes left. Shifts queue with shuffles on x86, and multiplies have ports of their own.
HWY_INLINE Vec<uint16_t> leftShifter(int bits) { return opaque(splat(static_cast<uint16_t>(1 << bits))); }

/// Where one value lies in a stream. Seen from its lowest bit, both orders look alike:
///
///     lsb, 5 bits, value 1:   byte 0 [2 1 0 . . . . .]  byte 1 [. . . . . . 4 3]   lowByte 0, shift 5, direction +1
///     msb, 5 bits, value 1:   byte 0 [. . . . . 4 3 2]  byte 1 [1 0 . . . . . .]   lowByte 1, shift 6, direction -1
struct BitPlace {
  int lowByte;
  int shift;
  int direction;
  int byteCount;

  constexpr BitPlace(int index, int bits, bool msb)
      : lowByte(msb ? (index * bits + bits - 1) / 8 : index * bits / 8),
        shift(msb ? 7 - (index * bits + bits - 1) % 8 : index * bits % 8),
        direction(msb ? -1 : 1),
        byteCount((shift + bits + 7) / 8) {}

  /// The stream byte that holds the value's `significance`-th byte, counted before the shift is undone.
  constexpr int byte(int significance) const { return lowByte + direction * significance; }
};

/// A vector for two neighbouring values of over 32 bits: `number(place)` in each `Lane` of its half.
template <class Lane, class Number>
HWY_INLINE Vec<Lane> forPair(int pair, int bits, bool msb, Number number) {
  const auto halfFor = [&](int index) {
    return as<uint64_t>(splat(static_cast<Lane>(number(BitPlace(index, bits, msb)))));
  };
  return as<Lane>(zipLower(halfFor(2 * pair), halfFor(2 * pair + 1)));
}

/// `low` moved down by 0 to 8 bits, where `high` is the same bytes from one further up, and a factor is `256 >> bits`.
/// SIMD128 has no shift by lane, but a multiply puts each lane's lowest wanted bit at bit 8.
template <class V>
HWY_INLINE V shiftDown(V low, V high, V factors) {
  return hn::ShiftRight<8>(low * factors) | (high * factors);
}

/// The steps of `kStep` values that can each touch a vector's length past their own bytes and stay within the stream.
constexpr size_t stepsWithSlack(size_t count, unsigned bits) {
  const size_t wholeBytes = count / 8 * bits;
  return wholeBytes < kVectorBytes ? 0 : (wholeBytes - kVectorBytes) / (size_t{2} * bits);
}

/// The steps for `count` values that `following` more come after. The last one may go into those.
constexpr size_t stepsBeforeTail(size_t count, size_t following, unsigned bits) {
  return std::min((count + kStep - 1) / kStep, stepsWithSlack(count + following, bits));
}

/// Bounds on what `stepsWithSlack` leaves over, rounded up to whole steps with their slack.
inline constexpr size_t kTailElementBytes = 256;
inline constexpr size_t kTailStreamBytes = 272;

/// Zeroes a tail's padded copy. `memory.fill` would leave WebAssembly, which costs more than the tail does.
template <size_t kSize>
HWY_INLINE void clear(std::array<uint8_t, kSize>& bytes) {
  const Bytes zeros = opaque(splat<uint8_t>(0));
  for (size_t at = 0; at < kSize; at += kVectorBytes) store(&bytes[at], zeros);
}

}  // namespace tensorbits::kernels
