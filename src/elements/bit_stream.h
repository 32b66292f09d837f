#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"

// Between a bit stream and unpacked elements of `dtype.unpackedSize()` bytes. No byte is read or written that holds
// no bit of a value.
namespace tensorbits::kernels {

/// The bytes that `count` values take when they start on a byte.
template <class Count>
constexpr Count streamBytes(Count count, unsigned bits) {
  return (count * static_cast<Count>(bits) + 7) / 8;
}

}  // namespace tensorbits::kernels
