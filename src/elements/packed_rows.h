#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorbits/dtype.h"

// Between unpacked elements and packed rows that each start a stream of their own.
namespace tensorbits::kernels {

/// One or more rows of one or more values, `stride` bytes apart.
struct PackedRows {
  DType dtype;
  BitOrder order;
  size_t count;
  size_t length;
  size_t stride;
};

/// Each row starts `firstBit` bits (below 8) into its first byte. The last row's padding is not read.
void unpackRows(const uint8_t* stored, unsigned firstBit, uint8_t* elements, const PackedRows& rows);

/// Writes zeros as the padding of every row. Returns what `packBits` does.
bool packRows(const uint8_t* elements, uint8_t* stored, const PackedRows& rows);

}  // namespace tensorbits::kernels
