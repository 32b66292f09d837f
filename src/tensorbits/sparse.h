#pragma once

#include "tensorbits/tensor.h"

namespace tensorbits {

enum class LevelFormat : uint8_t { kDense, kCsr };

/// One level of a sparse tensor. `segments` and `indices` belong to `kCsr` levels and may have any integer dtype.
struct SparseLevel {
  LevelFormat format = LevelFormat::kDense;
  std::optional<int64_t> size = std::nullopt;
  TensorView segments = {};
  TensorView indices = {};
};

/// The format of TFLite's and NNAPI's DENSIFY; docs/sparse.md describes it.
struct SparseTensor {
  TensorView values = {};
  std::span<const SparseLevel> levels = {};
  std::optional<IntList> traversalOrder = std::nullopt;
  IntList blockMap = {};
  /// Needed only where a level has no size.
  std::optional<IntList> shape = std::nullopt;
  Scalar fill = {};
};

/// Checks all the metadata, as `densify` does before it writes anything.
Status checkSparse(const SparseTensor& sparse);

Status densify(const SparseTensor& sparse, Output& result);

/// Receives a sparse tensor as it is made.
class SparseOutput {
 public:
  /// Called first. `sizes` and `formats` have an entry for each level.
  virtual void describe(IntList sizes, std::span<const LevelFormat> formats, IntList traversalOrder,
                        IntList blockMap) = 0;
  virtual Output& values() = 0;
  virtual Output& segments(size_t level) = 0;
  virtual Output& indices(size_t level) = 0;

 protected:
  ~SparseOutput() = default;
};

struct SparsifyOptions {
  /// One for each level, in traversal order. By default the last level outside the blocks is `kCsr`.
  std::optional<std::span<const LevelFormat>> formats = std::nullopt;
  /// One for each axis; 1 leaves an axis unblocked.
  std::optional<IntList> blockShape = std::nullopt;
  std::optional<IntList> traversalOrder = std::nullopt;
  Scalar fill = {};
};

/// The inverse of `densify`. An element is absent when its bits are those of `options.fill`.
Status sparsify(const TensorView& dense, const SparsifyOptions& options, SparseOutput& result);

/// Sorts entries into a tensor whose last level is `kCsr`. `indices` holds `[count, rank]` coordinates or `[count]`
/// row-major positions, in any order.
Status fromCoo(IntList shape, const TensorView& indices, const TensorView& values, SparseOutput& result);

}  // namespace tensorbits
