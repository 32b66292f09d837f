#pragma once

#include "tensorbits/forms.h"

namespace tensorbits {

/// Picks from `data` along `axis`; the result has the shape of `indices`. They have the rank of `data` and no larger
/// size on its other axes (`kShape`). A negative index counts from the end, and one outside the axis is `kIndex`.
/// A quantized tensor keeps its parameters, which must be the same for all elements.
Status gatherElements(const AnyTensor& data, const TensorView& indices, int64_t axis, AnyOutput& result);

/// Whether `mvn` divides by `sqrt(variance + eps)` or by `sqrt(variance) + eps`.
enum class EpsMode : uint8_t { kInsideSqrt, kOutsideSqrt };

struct MvnOptions {
  /// One or more different axes.
  IntList axes = {};
  /// False only subtracts the mean.
  bool normalizeVariance = true;
  double eps = 1e-9;
  EpsMode epsMode = EpsMode::kInsideSqrt;
};

/// Mean-variance normalization of 16-, 32- or 64-bit floats over `options.axes`, to the same dtype and shape. Sums run
/// in float64, and a variance past its range is `kValue`.
Status mvn(const TensorView& data, const MvnOptions& options, Output& result);

struct CtcOptions {
  /// How many frames of each sequence to decode. All by default.
  std::optional<TensorView> sequenceLengths = std::nullopt;
  /// The last class by default.
  std::optional<int64_t> blankIndex = std::nullopt;
  bool mergeRepeated = true;
  /// These two are `kInt32` or `kInt64`.
  DType classesDtype = kInt32;
  DType lengthsDtype = kInt32;
};

struct CtcOutputs {
  /// `[batch, time]`, padded with -1.
  Output& classes;
  /// `[batch]`.
  Output& lengths;
  /// The time step where each class began: int32, padded with -1.
  Output& frames;
  /// The logit at that step: float32, padded with 0.
  Output& scores;
};

/// Best-path decoding of `[batch, time, classes]` or `[time, classes]` logits, which are 16-, 32- or 64-bit floats. The
/// first of equal maxima wins, and a NaN in a decoded frame is `kValue`.
Status ctcGreedyDecode(const TensorView& logits, const CtcOptions& options, const CtcOutputs& results);

}  // namespace tensorbits
