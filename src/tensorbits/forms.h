#pragma once

#include <array>
#include <vector>

#include "tensorbits/ggml.h"
#include "tensorbits/memory.h"

// A tensor is plain, quantized, in GGML blocks or sparse. `AnyTensor` is an argument in any of these forms, and
// `AnyOutput` receives a result in any. An operation refuses a form that it cannot take as `kArgument`.
namespace tensorbits {

/// Which elements share a scale. With nothing set, all do.
struct Grouping {
  /// Alone: a group for each slice of this axis. With `blockSize` or a `groupIndex`: their axis, by default the last.
  std::optional<int64_t> axis = std::nullopt;
  std::optional<int64_t> blockSize = std::nullopt;
  /// A block's size on every axis. It excludes the other two.
  std::optional<IntList> blockShape = std::nullopt;
};

/// `scale`, `zeroPoint` and `offset` each have one element, or one for each group.
struct Quantization {
  TensorView scale = {};
  std::optional<TensorView> zeroPoint = std::nullopt;
  std::optional<TensorView> offset = std::nullopt;
  /// A number for each of the 2^bits stored bit patterns.
  std::optional<TensorView> codebook = std::nullopt;
  Grouping grouping = {};
  /// In place of a block size: position `k` of the axis is in group `groupIndex[k]`. The parameters then have the
  /// tensor's shape with the number of groups, at most 65,536, on that axis. An entry that names no group is `kIndex`.
  std::optional<TensorView> groupIndex = std::nullopt;
};

enum class LevelFormat : uint8_t { kDense, kCsr };

/// One level of a sparse tensor. `segments` and `indices` belong to `kCsr` levels and may have any integer dtype.
struct SparseLevel {
  LevelFormat format = LevelFormat::kDense;
  std::optional<int64_t> size = std::nullopt;
  TensorView segments = {};
  TensorView indices = {};
};

/// Where the stored values of a sparse tensor lie; docs/sparse.md describes it.
struct Sparsity {
  std::span<const SparseLevel> levels = {};
  std::optional<IntList> traversalOrder = std::nullopt;
  IntList blockMap = {};
  /// Needed only where a level has no size.
  std::optional<IntList> shape = std::nullopt;
  /// The code of absent elements: by default the zero point, if there is one for all elements, and otherwise 0. Under
  /// several groups they are the number 0.
  std::optional<Scalar> fill = std::nullopt;
  /// Whether a quantization is that of the stored values as a vector, and not that of the dense shape.
  bool groupsFollowEntries = false;
};

/// An argument in any form. `SpanTensor`, `TensorView` and `SparseTensor` convert to it. Nothing is owned.
struct AnyTensor {
  /// What is stored: plain elements, quantized codes, or the values of a sparse tensor. For GGML it is the bytes of the
  /// blocks, with the shape of the numbers that they stand for.
  TensorView codes = {};
  std::optional<Quantization> quantization = std::nullopt;
  /// It excludes `quantization` and `sparsity`.
  std::optional<GgmlType> ggmlType = std::nullopt;
  std::optional<Sparsity> sparsity = std::nullopt;
};

using QuantizedView = AnyTensor;

/// A sparse tensor of plain values, in the format of TFLite's and NNAPI's DENSIFY. The fields are as in `Sparsity`.
struct SparseTensor {
  TensorView values = {};
  std::span<const SparseLevel> levels = {};
  std::optional<IntList> traversalOrder = std::nullopt;
  IntList blockMap = {};
  std::optional<IntList> shape = std::nullopt;
  Scalar fill = {};

  operator AnyTensor() const {  // NOLINT(google-explicit-constructor)
    return {.codes = values, .sparsity = Sparsity{levels, traversalOrder, blockMap, shape, fill}};
  }
};

/// The levels of a sparse result, which last only for the call that receives them.
struct SparseLevels {
  IntList shape = {};
  /// These two have an entry for each level.
  IntList sizes = {};
  std::span<const LevelFormat> formats = {};
  IntList traversalOrder = {};
  IntList blockMap = {};
};

/// Keeps a result of any form in memory of its own.
class AnyBuffer : public AnyOutput {
 public:
  AnyBuffer() = default;
  AnyBuffer(AnyBuffer&&) = default;
  AnyBuffer& operator=(AnyBuffer&&) = default;
  virtual ~AnyBuffer() = default;

  /// The result as an argument for another operation. It is valid until this buffer moves or is written again.
  AnyTensor view();

  void start() override;
  Status setGrouping(const Grouping& grouping, bool followsEntries) override;
  void setGgmlType(GgmlType type, IntList shape) override;
  Status setLevels(const SparseLevels& levels) override;
  void setFill(Scalar fill) override { fill_ = fill; }
  TensorBuffer& part(Part part, size_t level = 0) override;

 private:
  std::optional<TensorView> viewIfWritten(Part part);

  std::array<TensorBuffer, kTensorPartCount> parts_;
  std::array<bool, kTensorPartCount> isWritten_{};
  /// The segments and then the indices of each level.
  std::vector<TensorBuffer> levelParts_;
  std::optional<Grouping> grouping_;
  std::optional<GgmlType> ggmlType_;
  std::optional<std::vector<SparseLevel>> levels_;
  bool groupsFollowEntries_ = false;
  std::optional<Scalar> fill_;
  std::vector<int64_t> shape_;
  std::vector<int64_t> blockShape_;
  std::vector<int64_t> traversalOrder_;
  std::vector<int64_t> blockMap_;
};

using QuantizedBuffer = AnyBuffer;

/// Copies a tensor of any form, without row padding.
Status copy(const AnyTensor& tensor, AnyOutput& result);

}  // namespace tensorbits
