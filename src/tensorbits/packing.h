#pragma once

#include "tensorbits/tensor.h"

namespace tensorbits {

/// What `pack` does with a whole number that the dtype cannot hold.
enum class Overflow : uint8_t { kRefuse, kClamp, kWrap };

struct PackOptions {
  BitOrder bitOrder = BitOrder::kLsb;
  Overflow overflow = Overflow::kRefuse;
  /// Pads each row to a multiple of this many bytes.
  std::optional<int64_t> rowAlignment = std::nullopt;
  /// For `uint1`: sets the bit where the value is above this.
  std::optional<double> threshold = std::nullopt;
};

/// Packs whole numbers into `dtype.bits` bits each. The 4-bit floats are read and written as codes.
/// The result has the shape of `values`, and `ceil(count * bits / 8)` bytes unless its rows are aligned or its order is
/// a camera's. Spare bits and padding are zero. A fraction, NaN or refused overflow is `kValue`, with the first such
/// index in the message.
Status pack(const TensorView& values, DType dtype, const PackOptions& options, Output& result);

/// Widens a packed tensor to the narrowest 8-, 16-, 32- or 64-bit integer that holds its values, in the same shape.
/// A tensor that is not packed is `kDType`. Too few bytes are `kShape`; further bytes after a vector are ignored,
/// unless there is exactly one for each value.
Status unpack(const TensorView& packed, Output& result);

}  // namespace tensorbits
