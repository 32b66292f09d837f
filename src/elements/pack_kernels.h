#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/bit_stream.h"

namespace tensorbits::kernels {

/// Keeps the low bits of each element. Spare bits of the last byte or group are zero. Returns whether every element,
/// read with the sign of `dtype`, is a value of it. `following` is as for `unpackBits`, and needs values that end on a
/// byte. Some of those that follow may be checked too.
bool packBits(const uint8_t* elements, uint8_t* stream, size_t count, DType dtype, BitOrder order,
              size_t following = 0);

}  // namespace tensorbits::kernels
