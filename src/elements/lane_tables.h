#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The shuffles and multipliers that move values between a stream and the lanes of a vector. Those of every width would
// weigh on each download, so they are computed when needed. A result lasts until its thread asks for another.
namespace tensorbits::kernels {

using ByteTable = std::array<uint8_t, 16>;

/// What `shiftDown` needs for a vector of values.
struct UnpackTable {
  /// The byte with the lowest bit; for up to 8 bits, both bytes.
  ByteTable low;
  /// The bytes above it.
  ByteTable high;
  ByteTable factors;
};

/// A multiply shifts each value to its place. A stream byte then takes bits from at most one even and one odd lane, or
/// from what the multiply pushed out of a lane.
struct PackTable {
  ByteTable even;
  ByteTable odd;
  ByteTable spilled;
  ByteTable factors;
};

/// Values of up to 16 bits have 16-bit lanes, and one table serves eight of them. Those of up to 32 bits have 32-bit
/// lanes, and the second table serves the second four.
const std::array<UnpackTable, 2>& unpackTables(size_t bits, bool msb);

/// The same for lanes of `laneSize` bytes, 2 or 4.
const std::array<PackTable, 2>& packTables(size_t laneSize, size_t bits, bool msb);

}  // namespace tensorbits::kernels
