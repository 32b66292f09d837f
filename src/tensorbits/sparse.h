#pragma once

#include <vector>

#include "tensorbits/forms.h"
#include "tensorbits/memory.h"
#include "tensorbits/tensor.h"

namespace tensorbits {

/// Checks the levels, the count of values and the fill, without reading the values. Unsound metadata is `kFormat`.
Status checkSparse(const SparseTensor& sparse);

/// Writes the dense tensor, in the dtype and bit order of the values, from first byte to last. It refuses what
/// `checkSparse` does, but checks indices as it uses them, so a refusal may leave the result partly written.
Status densify(const SparseTensor& sparse, Output& result);

/// Receives a sparse tensor as it is made. `SparseBuffer` serves the usual case.
class SparseOutput {
 public:
  /// Called first. `sizes` and `formats` have an entry for each level.
  virtual void describe(IntList sizes, std::span<const LevelFormat> formats, IntList traversalOrder,
                        IntList blockMap) = 0;
  /// Called second, with the value of absent elements.
  virtual void setFill(Scalar /*fill*/) {}
  /// Offers the caller's own arrays, where they are the result's as they stand. Declining them brings copies.
  virtual bool borrowInputs(IntList /*shapeOfValues*/) { return false; }

  /// Each array is asked for once, and in any order. Only `kCsr` levels have segments and indices.
  virtual Output& values() = 0;
  virtual Output& segments(size_t level) = 0;
  virtual Output& indices(size_t level) = 0;

 protected:
  ~SparseOutput() = default;
};

/// A sparse result that owns its arrays. Segments and indices are int32, or uint32 where that is too narrow.
class SparseBuffer final : public SparseOutput {
 public:
  /// The result as an argument for another operation. It is valid until this buffer moves or is written again.
  SparseTensor view();

  void describe(IntList sizes, std::span<const LevelFormat> formats, IntList traversalOrder, IntList blockMap) override;
  void setFill(Scalar fill) override { fill_ = fill; }
  TensorBuffer& values() override { return values_; }
  TensorBuffer& segments(size_t level) override { return arrays_[2 * level]; }
  TensorBuffer& indices(size_t level) override { return arrays_[2 * level + 1]; }

 private:
  TensorBuffer values_;
  std::vector<TensorBuffer> arrays_;
  std::vector<SparseLevel> levels_;
  std::vector<int64_t> traversalOrder_;
  std::vector<int64_t> blockMap_;
  Scalar fill_;
};

struct SparsifyOptions {
  /// One for each level, in traversal order. By default the last level outside the blocks is `kCsr`.
  std::optional<std::span<const LevelFormat>> formats = std::nullopt;
  /// One for each axis; 1 leaves an axis unblocked.
  std::optional<IntList> blockShape = std::nullopt;
  std::optional<IntList> traversalOrder = std::nullopt;
  Scalar fill = {};
};

/// The inverse of `densify`. An element is absent when its bits are those of `options.fill`. Indices ascend. Options
/// that do not fit the shape are `kShape`.
Status sparsify(const TensorView& dense, const SparsifyOptions& options, SparseOutput& result);

/// What to make of entries at the same position.
enum class Duplicates : uint8_t {
  kRefuse,  ///< They are a `kFormat` error.
  /// They are added in the order given. Floats are rounded to their dtype at each step, booleans are joined by "or",
  /// and a sum of integers that the dtype cannot hold is a `kValue` error.
  kSum,
};

/// Checks that the elements of `tensor` may lose their places, and gives what a sparse tensor of these values has for
/// an absent element unless it says otherwise: the zero point, or 0. Messages use `name`.
Status defaultFill(const AnyTensor& tensor, const char* name, Scalar& fill);

/// Checks that a sum of these codes stands for the sum of their numbers, so that `kSum` may be used on them. Groups, an
/// offset, a codebook and a zero point other than 0 are `kArgument`. `defaultFill` gives the fill for such codes.
Status checkSummable(const AnyTensor& values);

/// Entries in any order, placed by either `indices` or `coordinates`.
struct CooTensor {
  IntList shape = {};
  /// `[count, rank]` coordinates or `[count]` row-major positions.
  std::optional<TensorView> indices = std::nullopt;
  /// A vector of `count` coordinates for each axis.
  std::optional<std::span<const TensorView>> coordinates = std::nullopt;
  TensorView values = {};
  Duplicates duplicates = Duplicates::kRefuse;
  Scalar fill = {};
};

/// Sorts entries into a tensor whose last level is `kCsr`. A position outside the shape is `kFormat`.
Status fromCoo(const CooTensor& entries, SparseOutput& result);
/// The same for distinct `indices` and a fill of 0.
Status fromCoo(IntList shape, const TensorView& indices, const TensorView& values, SparseOutput& result);

/// A matrix as SciPy holds CSR, CSC and BSR.
struct CompressedMatrix {
  IntList shape = {};
  /// Where each row starts among the entries, and where the last ends. For CSC, each column.
  TensorView pointers = {};
  /// Each entry's column, in any order within its row. For CSC, its row.
  TensorView indices = {};
  TensorView values = {};
  /// With it, pointers and indices count blocks, and each block is row-major.
  std::optional<IntList> blockShape = std::nullopt;
  Duplicates duplicates = Duplicates::kRefuse;
  Scalar fill = {};
};

/// Checks a matrix as `checkSparse` does, and gives it as a dense level over a `kCsr` one. Copies have their indices
/// ascending. A shape or a block shape that does not fit is `kShape`.
Status fromCsr(const CompressedMatrix& matrix, SparseOutput& result);
Status fromCsc(const CompressedMatrix& matrix, SparseOutput& result);

/// Puts `values` at the set bits of `mask`, which is uint1 or bool in the dense shape, in row-major order. The last
/// level of the result is `kCsr`. Another count of values than of set bits is `kFormat`.
Status fromBitmask(const TensorView& mask, const TensorView& values, Scalar fill, SparseOutput& result);

/// Gives the stored entries of a matrix in any layout as a dense level of rows over a `kCsr` level with ascending
/// indices. Working memory follows the entries and not the shape. Another rank than 2 is `kShape`.
Status toCsr(const SparseTensor& sparse, SparseOutput& result);
/// The same with a dense level of columns.
Status toCsc(const SparseTensor& sparse, SparseOutput& result);

struct CooOutputs {
  /// The dense shape, as an int64 vector.
  Output& shape;
  /// `[count, rank]` coordinates, as the first of int32, uint32 and int64 that holds every size.
  Output& indices;
  Output& values;
};

/// Lists the stored entries of a tensor in any layout, in row-major order. Working memory follows the entries.
Status toCoo(const SparseTensor& sparse, const CooOutputs& results);

}  // namespace tensorbits
