#pragma once

#include "elements/integer_converter.h"

namespace tensorbits {

/// `pack`, with the decoding of small floats left to `decode`. Without one, such values are a `kDType` error.
Status packWith(SmallFloatDecoder decode, const TensorView& values, DType dtype, const PackOptions& options,
                Output& result);

}  // namespace tensorbits
