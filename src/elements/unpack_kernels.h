#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/bit_stream.h"

namespace tensorbits::kernels {

/// The first value starts `firstBit` bits (below 8) into `stream`, and in a camera's order it starts a group.
/// Signed values are sign-extended. A caller that goes on to further values says how many are `following`: their
/// bytes may then be read and their elements overwritten, which spares a tail.
void unpackBits(const uint8_t* stream, unsigned firstBit, uint8_t* elements, size_t count, DType dtype, BitOrder order,
                size_t following = 0);

}  // namespace tensorbits::kernels
