#pragma once

#include <cstddef>
#include <cstdint>

// Loops that move the bits and bytes of a stream without looking at its values. None touches a byte that holds nothing
// of what it was given or asked for.
namespace tensorbits::kernels {

/// Reverses the bits of each of `count` bytes, in place or not.
void reverseBits(const uint8_t* in, uint8_t* out, size_t count);

/// Reverses the bytes of each of `count` elements of `size` bytes (1, 2, 4 or 8), in place or not.
void reverseBytes(const uint8_t* in, uint8_t* out, size_t count, size_t size);

/// Copies `count` bits from `inBit` bits into `in` to `outBit` bits into `out`. Both are below 8, and count from a
/// byte's top if `msb`. An `outBit` above 0 adds to a byte whose later bits are zero, and the last byte is left so.
/// `in` may be `out` where both bits are 0.
void copyBits(const uint8_t* in, unsigned inBit, uint8_t* out, unsigned outBit, size_t count, bool msb);

/// Copies one or more rows of `size` bytes from one stride to another, and fills each row's `outStride` with zeros.
void restrideRows(const uint8_t* in, size_t inStride, uint8_t* out, size_t outStride, size_t rows, size_t size);

}  // namespace tensorbits::kernels
