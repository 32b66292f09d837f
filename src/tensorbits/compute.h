#pragma once

#include <array>
#include <limits>

#include "tensorbits/forms.h"

// Products, searches and statistics of a tensor in any form, which is never expanded. Results are the same bits on
// every platform and at every window size.
namespace tensorbits {

/// `x · weightsᵀ + bias` as float32 `[..., N]`, for `x` of `[..., K]`, `weights` of `[N, K]` and `bias` of `[N]`. Other
/// shapes are `kShape`.
///
/// Against exact arithmetic on the weights' numbers, a result is within `2^-18 Σ|x w| + 2^-26 max|x| Σ|w|`, where the
/// bias is one more term and an offset counts by its own size. NaN and infinities spread as in a plain loop, which
/// visits only the entries of a sparse matrix whose absent elements are 0.
Status linear(const TensorView& x, const AnyTensor& weights, const std::optional<TensorView>& bias, Output& result);

enum class Metric : uint8_t {
  kDot,        ///< As `linear` gives it. The highest is best.
  kCosine,     ///< That over both lengths, or 0 if one is 0. The highest is best.
  kEuclidean,  ///< The lowest is best.
  kHamming,    ///< The count of differing elements of plain uint1 or bool, and otherwise `kDType`. The lowest is best.
};

struct NearestOptions {
  int64_t k = 10;
  Metric metric = Metric::kDot;
  /// A uint1 or bool mask of `[N]`. Only its rows are searched.
  std::optional<TensorView> among = std::nullopt;
};

/// Finds the best rows of a `table` of `[N, K]` for `queries` of `[K]` or `[Q, K]`: int32 `indices` and float32
/// `scores` of `[k]` or `[Q, k]`, or shorter if there are fewer rows. They are best first, with ties to the lower row
/// and NaN last. A negative `k` is `kArgument`.
Status nearest(const TensorView& queries, const AnyTensor& table, const NearestOptions& options, Output& indices,
               Output& scores);

struct TopKOptions {
  int64_t axis = -1;
  bool largest = true;
};

/// ONNX TopK: sorted, with ties to the lower index and NaN last. `values` has the dtype of a plain tensor and is
/// otherwise float32, and `indices` is int32. A negative `k` is `kArgument`, and one beyond the axis `kShape`.
Status topK(const AnyTensor& tensor, int64_t k, const TopKOptions& options, Output& values, Output& indices);

struct Summary {
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  int64_t count = 0;
  int64_t zeros = 0;
  int64_t nans = 0;
  int64_t infinities = 0;
  /// These four are of the finite elements. The deviation is over their count.
  double min = kNone;
  double max = kNone;
  double mean = kNone;
  double deviation = kNone;
};

/// Adds a tensor's elements to `summary`, which a failure leaves as it was. The time for a sparse tensor follows its
/// entries.
Status summarize(const AnyTensor& tensor, Summary& summary);

struct Binning {
  /// The number of equal bins, whose edges are NumPy's.
  int64_t bins = 10;
  /// By default the summary's `min` and `max`.
  std::optional<std::array<double, 2>> range = std::nullopt;
  /// Counts of other elements in the same bins, to add to. They need a `range`.
  std::optional<TensorView> earlier = std::nullopt;
};

/// Also writes the count of each bin, as float64. Fewer than one bin, and a range that falls or is not finite, are
/// `kArgument`.
Status summarize(const AnyTensor& tensor, const Binning& binning, Summary& summary, Output& histogram);

}  // namespace tensorbits
