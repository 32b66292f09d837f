#pragma once

#include "forms/any_operand.h"
#include "sparse/group_kernels.h"

namespace tensorbits {

/// The numbers that the entries of a sparse tensor stand for, in the order they are stored.
class EntryNumbers {
 public:
  explicit EntryNumbers(const AnyOperand& tensor) : tensor_(tensor) {}

  /// `dtype` is float32 or float64, or for a quantized tensor any that `dequantize` offers.
  Status open(DType dtype);

  /// Whether the groups are those of the dense shape, so that `next` looks at what its argument holds.
  bool needsPositions() const { return axisCount_ > 0 && !tensor_.groupsFollowEntries(); }
  /// Takes the row-major positions of up to a window of further entries. Their numbers last until the next call.
  const uint8_t* next(std::span<const int64_t> positions);
  /// The number of absent elements.
  double absent() const { return absent_; }

 private:
  Status holdParameters();
  /// Without `groups`, there is one for all.
  const uint8_t* dequantize(const uint8_t* codes, const uint32_t* groups, size_t count);

  const AnyOperand& tensor_;
  DType dtype_;
  std::optional<ElementWindow> values_;
  int64_t next_ = 0;
  double absent_ = 0;
  std::array<kernels::GroupedAxis, kMaxRank> axes_;
  size_t axisCount_ = 0;
  /// For each of `kGroupParts` that has several elements: all of them, and those for a batch of entries.
  std::array<const uint8_t*, kGroupParts.size()> parameters_{};
  std::array<Buffer, kGroupParts.size()> held_;
  std::array<Buffer, kGroupParts.size()> gathered_;
  Buffer entries_;
  Buffer groups_;
  Buffer numbers_;
};

/// Writes the numbers of a quantized sparse tensor as one of the same layout.
Status dequantizeSparse(AnyOperand& source, DType dtype, AnyOutput& result);

}  // namespace tensorbits
