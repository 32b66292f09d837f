#pragma once

#include "tensorbits/tensor.h"

namespace tensorbits {

/// Picks from `data` along `axis`; the result has the shape of `indices`. Negative indices count from the end.
Status gatherElements(const TensorView& data, const TensorView& indices, int64_t axis, Output& result);

enum class EpsMode : uint8_t { kInsideSqrt, kOutsideSqrt };

struct MvnOptions {
  IntList axes = {};
  bool normalizeVariance = true;
  double eps = 1e-9;
  EpsMode epsMode = EpsMode::kInsideSqrt;
};

/// Mean-variance normalization over `options.axes`. Sums run in float64.
Status mvn(const TensorView& data, const MvnOptions& options, Output& result);

struct CtcOptions {
  std::optional<TensorView> sequenceLengths = std::nullopt;
  /// The last class by default.
  std::optional<int64_t> blankIndex = std::nullopt;
  bool mergeRepeated = true;
  DType classesDtype = kInt32;
  DType lengthsDtype = kInt32;
};

struct CtcOutputs {
  Output& classes;
  Output& lengths;
  Output& frames;
  Output& scores;
};

/// Best-path decoding of `[batch, time, classes]` or `[time, classes]` logits.
Status ctcGreedyDecode(const TensorView& logits, const CtcOptions& options, const CtcOutputs& results);

}  // namespace tensorbits
