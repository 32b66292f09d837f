#pragma once

#include "forms/any_operand.h"

namespace tensorbits {

/// Gives a result the parameters of its source. It writes those that do not follow the groups, and leaves the others
/// to the operation, which moves them much as it moves the codes. A plain source has none of either.
class ResultParameters {
 public:
  /// `sharing` is for the parameters that do not change.
  ResultParameters(const AnyOperand& source, Sharing sharing, AnyOutput& result)
      : source_(source), sharing_(sharing), result_(result) {}

  /// States that the result has `blocks` in `shape`. Under a group index, the operation writes that index.
  Status open(IntList shape, const Blocks& blocks);

  /// Passes on the group index of the source, if it has one.
  Status keepGroupIndex() const;

  /// The parameters that are left to write.
  std::span<const Part> pending() const { return {pending_.data(), pendingCount_}; }
  Layout layoutOf(Part part) const { return source_[part].layoutAs(groups_.parameterShape); }
  IntList shape() const { return groups_.parameterShape; }
  /// Writes those, where the groups are the source's in the same order.
  Status keepPending() const;

 private:
  const AnyOperand& source_;
  Sharing sharing_;
  AnyOutput& result_;
  QuantizationGroups groups_;
  std::array<Part, kGroupParts.size()> pending_{};
  size_t pendingCount_ = 0;
};

}  // namespace tensorbits
