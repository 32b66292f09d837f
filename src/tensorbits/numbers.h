#pragma once

#include "tensorbits/forms.h"

namespace tensorbits {

struct CastOptions {
  /// Packs the result.
  std::optional<BitOrder> bitOrder = std::nullopt;
  /// Whether an 8-bit float takes its largest value on overflow, and not infinity or NaN.
  bool saturate = true;
};

/// Converts by value, rounding once: to nearest even for floats, towards zero for integers. The result has the
/// tensor's shape. A value that `dtype` has no code for, such as NaN for an integer, is `kValue`.
Status cast(const TensorView& tensor, DType dtype, const CastOptions& options, Output& result);

/// The numbers that a quantized tensor or GGML blocks stand for, as `dtype`: a 16-, 32- or 64-bit float. Codes give
/// `(x - zeroPoint) * scale + offset`, each step in float64 for `kFloat64` and else in float32. The result has the
/// tensor's shape, and is sparse if the tensor is. A parameter that does not fit the groups is `kShape`, and a tensor
/// without a scale is `kArgument`.
Status dequantize(const AnyTensor& tensor, DType dtype, AnyOutput& result);
inline Status dequantize(const TensorView& codes, const Quantization& quantization, DType dtype, Output& result) {
  return dequantize({codes, quantization}, dtype, result);
}

struct QuantizeOptions {
  /// Without a scale, one is derived for each group.
  std::optional<TensorView> scale = std::nullopt;
  std::optional<TensorView> zeroPoint = std::nullopt;
  Grouping grouping = {};
  /// Whether a scale is derived from the largest magnitude or from the range. By default only unsigned types use the
  /// range.
  std::optional<bool> symmetric = std::nullopt;
  std::optional<BitOrder> bitOrder = std::nullopt;
  /// `kFloat32`, `kFloat16` or `kBFloat16`. Scales are rounded to it before the codes are chosen, and stored as it.
  /// By default they are as wide as the division.
  std::optional<DType> scaleDType = std::nullopt;
  /// Taken from the values before they are divided. It needs a `scale`, and the result carries it.
  std::optional<TensorView> offset = std::nullopt;
};

/// ONNX QuantizeLinear: divides, rounds ties to even and saturates. With a given scale, where that or the tensor is
/// float64, so is the division; otherwise it is float32. The codes have the tensor's shape, and zero points their
/// dtype. These are `kValue`: NaN for a dtype that has none, a value that is not finite where a scale is derived from
/// it, a scale that is zero or not finite as `scaleDType`, an offset that is not finite, and a zero point that `dtype`
/// cannot hold. The result states its axis, an implied one too.
Status quantize(const TensorView& tensor, DType dtype, const QuantizeOptions& options, AnyOutput& result);

}  // namespace tensorbits
