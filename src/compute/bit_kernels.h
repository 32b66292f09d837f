#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

// Rows of bits, and masks.
namespace tensorbits::kernels {

/// Where the elements of a row lie among its bits.
enum class BitPlaces : uint8_t { kLowFirst, kHighFirst, kOneInByte };

/// The bit of a row, counted from the low bit of its first byte, that holds element `index`.
constexpr uint64_t placeOf(uint64_t index, BitPlaces places) {
  return places == BitPlaces::kOneInByte ? 8 * index : places == BitPlaces::kHighFirst ? index ^ 7 : index;
}

/// Sets the bit of each element that is not 0. The first of them is element `first` of the row.
void placeBits(const uint8_t* elements, size_t count, uint64_t first, BitPlaces places, uint64_t* words);

struct BitRows {
  const uint8_t* bytes;
  size_t stride;
  size_t rows;
  /// At least 1. The last is read whole, and only the bits of `lastMask` count.
  size_t words;
  uint64_t lastMask;
};

/// `counts` is padded to a tile.
void countDifferingBits(const BitRows& rows, const uint64_t* query, float* counts);

/// How many bytes of a mask are not 0.
size_t countSet(const uint8_t* mask, size_t count);

/// The range from the first byte that is not 0 to the next long run of zeros. It is empty, at `count`, if all are 0.
std::pair<size_t, size_t> findCluster(const uint8_t* mask, size_t count);

}  // namespace tensorbits::kernels
