#pragma once

#include "elements/element_writer.h"
#include "elements/integer_converter.h"

namespace tensorbits {

/// Writes a `uint1` for each element: 1 where it is above `threshold`, which is not NaN. The comparison is exact.
void writeAbove(const Operand& values, double threshold, SmallFloatDecoder decode, ElementWriter& writer);

}  // namespace tensorbits
