#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/bit_stream.h"

namespace tensorbits::kernels {

/// The first value starts `firstBit` bits (below 8) into `stream`, and in a camera's order it starts a group.
/// Signed values are sign-extended.
void unpackBits(const uint8_t* stream, unsigned firstBit, uint8_t* elements, size_t count, DType dtype, BitOrder order);

}  // namespace tensorbits::kernels
