#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"

// Between a bit stream and unpacked elements of `dtype.unpackedSize()` bytes. Streams start on a byte boundary, and
// nothing is read or written past `streamBytes(count, bits)`.
namespace tensorbits::kernels {

template <class Count>
constexpr Count streamBytes(Count count, unsigned bits) {
  return (count * static_cast<Count>(bits) + 7) / 8;
}

/// Signed values are sign-extended.
void unpackBits(const uint8_t* stream, uint8_t* elements, size_t count, DType dtype, BitOrder order);

/// Keeps the low bits of each element. Spare bits of the last byte are zero.
void packBits(const uint8_t* elements, uint8_t* stream, size_t count, DType dtype, BitOrder order);

/// Reverses the bits of each byte, in place or not.
void reverseBits(const uint8_t* in, uint8_t* out, size_t count);

}  // namespace tensorbits::kernels
