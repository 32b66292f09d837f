#pragma once

#include "forms/any_operand.h"

namespace tensorbits {

/// Compares quantized tensors that are to be joined with the first of them, and finds the groups of the result.
class JoinedGroups {
 public:
  /// `first` has entries on `axis`, unless no tensor has.
  JoinedGroups(AnyOperand& first, size_t axis) : first_(first), axis_(axis) {}

  /// Takes in each tensor in turn, `first` too. They have the same dtype, and the same size on the other axes.
  Status add(const AnyOperand& tensor, size_t index);

  /// Gives the blocks of the result, and marks the parameters of `first` that follow them.
  Status finish(Blocks& blocks);
  /// After `finish`: whether the tensors' groups became one along the axis, with the parameters of `first`.
  bool areMerged() const { return areMerged_; }

 private:
  Status checkKinds(const AnyOperand& tensor, size_t index) const;
  Status checkIndexed(const AnyOperand& tensor, size_t index) const;
  void compareBlocks(const AnyOperand& tensor);
  Status finishIndexed(bool areEqual);
  void markDiffering();

  AnyOperand& first_;
  size_t axis_;
  int64_t length_ = 0;
  size_t nonEmpty_ = 0;
  bool matchOnOtherAxes_ = true;
  bool meetAtEdges_ = true;
  bool spanTheAxis_ = true;
  std::array<bool, kTensorPartCount> differs_{};
  bool areMerged_ = false;
};

}  // namespace tensorbits
