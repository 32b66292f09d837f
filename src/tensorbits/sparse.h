#pragma once

#include "tensorbits/forms.h"

// Making sparse tensors, and taking them apart. Values with one scale keep it. The shape operations and `dequantize`
// take sparse tensors too.
namespace tensorbits {

/// Keeps a sparse result of plain values. Segments and indices are int32, or uint32 or int64 where that is too narrow.
class SparseBuffer final : public AnyBuffer {
 public:
  /// The result as an argument for another operation. It is valid until this buffer moves or is written again.
  SparseTensor view();

  TensorBuffer& values() { return part(Part::kCodes); }
  TensorBuffer& segments(size_t level) { return part(Part::kSegments, level); }
  TensorBuffer& indices(size_t level) { return part(Part::kIndices, level); }

  /// Quantized values are `kArgument`, as `view` would lose their scale. An `AnyBuffer` takes them.
  Status setGrouping(const Grouping& grouping, bool followsEntries) override {
    return AnyOutput::setGrouping(grouping, followsEntries);  // NOLINT(bugprone-parent-virtual-call)
  }
};

/// Writes the dense tensor, in the dtype and bit order of the values, from first byte to last. Groups of the dense
/// shape stay, and values in blocks are `kArgument`. Unsound metadata is `kFormat`. Indices are checked as they are
/// used, so a refusal may leave the result partly written.
Status densify(const AnyTensor& sparse, AnyOutput& result);

struct SparsifyOptions {
  /// One for each level, in traversal order. By default the last level outside the blocks is `kCsr`.
  std::optional<std::span<const LevelFormat>> formats = std::nullopt;
  /// One for each axis; 1 leaves an axis unblocked.
  std::optional<IntList> blockShape = std::nullopt;
  std::optional<IntList> traversalOrder = std::nullopt;
  /// Here and below, it defaults as in `Sparsity`.
  std::optional<Scalar> fill = std::nullopt;
};

/// The inverse of `densify`. An element is absent when its bits are those of `options.fill`. Indices ascend. Options
/// that do not fit the shape are `kShape`.
Status sparsify(const AnyTensor& dense, const SparsifyOptions& options, AnyOutput& result);

/// What to make of entries at the same position.
enum class Duplicates : uint8_t {
  kRefuse,  ///< They are a `kFormat` error.
  /// They are added in the order given. Floats are rounded to their dtype at each step, booleans are joined by "or",
  /// and a sum of integers that the dtype cannot hold is a `kValue` error. Codes with an offset, a codebook or a zero
  /// point other than 0 are `kArgument`.
  kSum,
};

/// Entries in any order, placed by either `indices` or `coordinates`.
struct CooTensor {
  IntList shape = {};
  /// `[count, rank]` coordinates or `[count]` row-major positions.
  std::optional<TensorView> indices = std::nullopt;
  /// A vector of `count` coordinates for each axis.
  std::optional<std::span<const TensorView>> coordinates = std::nullopt;
  AnyTensor values = {};
  Duplicates duplicates = Duplicates::kRefuse;
  std::optional<Scalar> fill = std::nullopt;
};

/// Sorts entries into a tensor whose last level is `kCsr`. All levels are, where a pointer for each row would dwarf the
/// entries. A position outside the shape is `kFormat`.
Status fromCoo(const CooTensor& entries, AnyOutput& result);

/// A matrix as SciPy holds CSR, CSC and BSR.
struct CompressedMatrix {
  IntList shape = {};
  /// Where each row starts among the entries, and where the last ends. For CSC, each column.
  TensorView pointers = {};
  /// Each entry's column, in any order within its row. For CSC, its row.
  TensorView indices = {};
  /// They may be a vector that is quantized in blocks, unless they have to be sorted.
  AnyTensor values = {};
  /// With it, pointers and indices count blocks, and each block is row-major.
  std::optional<IntList> blockShape = std::nullopt;
  Duplicates duplicates = Duplicates::kRefuse;
  std::optional<Scalar> fill = std::nullopt;
};

/// Checks a matrix, and gives it as a dense level over a `kCsr` one. It offers to share the arrays, and copies have
/// their indices ascending. A shape or a block shape that does not fit is `kShape`.
Status fromCsr(const CompressedMatrix& matrix, AnyOutput& result);
Status fromCsc(const CompressedMatrix& matrix, AnyOutput& result);

/// Puts `values`, which may be a vector that is quantized in blocks, at the set bits of `mask` in row-major order. The
/// mask is uint1 or bool in the dense shape. Another count of values than of set bits is `kFormat`.
Status fromBitmask(const TensorView& mask, const AnyTensor& values, std::optional<Scalar> fill, AnyOutput& result);

/// Gives the stored entries of a matrix in any layout as a dense level of rows over a `kCsr` level with ascending
/// indices. Working memory follows the entries. Another rank than 2 is `kShape`, and several groups are `kArgument`.
Status toCsr(const AnyTensor& sparse, AnyOutput& result);
/// The same with a dense level of columns.
Status toCsc(const AnyTensor& sparse, AnyOutput& result);

struct CooOutputs {
  /// The dense shape, as an int64 vector.
  Output& shape;
  /// `[count, rank]` coordinates, as the first of int32, uint32 and int64 that holds every size.
  Output& indices;
  /// A vector. It is also told the fill.
  AnyOutput& values;
};

/// Lists the stored entries of a tensor in any layout, in row-major order, and is otherwise like `toCsr`.
Status toCoo(const AnyTensor& sparse, const CooOutputs& results);

}  // namespace tensorbits
