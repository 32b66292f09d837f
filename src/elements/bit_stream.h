#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/pixel_groups.h"

// Between a bit stream and unpacked elements of `dtype.unpackedSize()` bytes. No byte is read or written that holds
// no bit of a value.
namespace tensorbits::kernels {

/// The bytes that `count` values take when they start on a byte.
template <class Count>
constexpr Count streamBytes(Count count, unsigned bits) {
  return (count * static_cast<Count>(bits) + 7) / 8;
}

/// The room that packed values take. It is that of a bit stream, except in a camera's order.
struct Footprint {
  constexpr Footprint() = default;
  constexpr Footprint(DType dtype, BitOrder order) : bits(dtype.bits) {
    if (const PixelGroup* group = findPixelGroup(dtype, order)) {
      bits = 8U * group->size / group->length;
      together = group->length;
    }
  }

  /// The bits of `count` values, with those that fill their last group.
  template <class Count>
  constexpr Count bitsOf(Count count) const {
    const auto spare = static_cast<Count>(together - 1);
    return ((count + spare) & ~spare) * static_cast<Count>(bits);
  }
  template <class Count>
  constexpr Count bytesOf(Count count) const {
    return (bitsOf(count) + 7) / 8;
  }

  /// A value's share of the bits.
  unsigned bits = 0;
  /// How many values are stored only together: 1, 2 or 4.
  unsigned together = 1;
};

}  // namespace tensorbits::kernels
