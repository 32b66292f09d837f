#pragma once

#include "forms/blocks.h"
#include "ggml/format.h"
#include "quantize/checked_quantized.h"
#include "sparse/sparse_operand.h"

namespace tensorbits {

/// The parameters that may have an element for each group.
inline constexpr std::array kGroupParts{Part::kScale, Part::kZeroPoint, Part::kOffset};
inline constexpr std::array kParameterParts{Part::kScale, Part::kZeroPoint, Part::kOffset, Part::kCodebook};

/// Which of an argument's parts are offered to a result in place of copies.
enum class Sharing : uint8_t {
  kNone,
  kUnpadded,  ///< Those whose bytes are their elements and nothing else.
  kAsStored,  ///< Also those with padded rows or a bit offset, which keep their shape.
};

/// A checked argument of any form. Of a sparse one, what the levels hold is left for whoever reads them to check.
class AnyOperand : public CheckedQuantized {
 public:
  AnyOperand();
  ~AnyOperand();

  /// `view` outlives this.
  Status open(const AnyTensor& view, const char* name);
  /// Also refuses GGML blocks and sparse tensors.
  Status openDense(const AnyTensor& view, const char* name);
  /// Also refuses a parameter with more than one element, and leaves the tensor as one group.
  Status openPerTensor(const AnyTensor& view, const char* name);
  /// Also refuses what cannot be cut or rearranged in its form: blocks that span rows, or that follow sparse entries.
  Status openMovable(const AnyTensor& view, const char* name);

  bool isQuantized() const { return isGiven(scale); }
  bool isGgml() const { return ggml != nullptr; }
  bool isSparse() const { return isSparse_; }
  /// Whether the groups are those of a sparse tensor's values, and not of its dense shape.
  bool groupsFollowEntries() const { return groupsFollowEntries_; }
  /// Whether a sparse tensor's absent elements are the number 0 whatever the parameters, and not the code `fill`.
  bool absentIsZero() const { return absentIsZero_; }
  /// Whether every element has the same parameters, whatever the grouping says.
  bool hasOneOfEach() const { return scale.count == 1 && !isVector(zeroPoint) && !isVector(offset); }
  /// Makes a tensor that `hasOneOfEach` one group.
  void ungroup();

  /// The shape of the numbers that the tensor stands for.
  IntList shape() const;
  /// Refuses GGML blocks or a sparse tensor, by naming the call that gives a dense one.
  Status refuseForm() const;
  Status refuseValuesInBlocks() const;

  /// How many groups lie along each axis of the shape.
  Dims groupCounts() const { return blocks.isIndexed() ? groups.parameterShape : blocks.gridOf(shape()); }
  const Operand& operator[](Part part) const;
  /// Whether the parameter follows the groups, and is not one element for them all.
  bool isPerGroup(Part part) const { return isPerGroup_[static_cast<size_t>(part)]; }
  void setPerGroup(Part part) { isPerGroup_[static_cast<size_t>(part)] = true; }

  /// Checks the rank and the sizes of a result of this form, and counts its elements.
  Status countResult(IntList resultShape, int64_t& count) const;
  /// Begins a result of this form, with this fill or GGML type. `codesShape` receives the shape of its dense codes.
  Status startResult(IntList resultShape, AnyOutput& result, Dims& codesShape) const;
  /// Turns a position on the last axis of GGML blocks into bytes. One inside a block is refused.
  Status toBlockBytes(int64_t& position) const;
  Status refuseCutBlocks() const;

  /// Writes a part's elements as they are, in `partShape`.
  Status passOn(Part part, IntList partShape, Sharing sharing, AnyOutput& result) const;
  /// Passes on the parameters, if there are any, with the grouping as it was stated.
  Status passOnParameters(Sharing sharing, AnyOutput& result) const;
  /// Passes on the levels of a sparse tensor.
  Status passOnLevels(Sharing sharing, AnyOutput& result) const;
  /// Begins a result, and passes on the whole tensor.
  Status passOnAll(Sharing sharing, AnyOutput& result) const;

  /// The groups, as operations change them.
  Blocks blocks;
  /// With it, `codes` is uint8 with the bytes of a row as its last axis, or a vector if rows are not whole blocks.
  const GgmlFormat* ggml = nullptr;
  /// These two are for a tensor that `isSparse`, whose `codes` are its values.
  SparseOperand sparse;
  Scalar fill;

 protected:
  /// The zero point, if there is one for all elements, and otherwise 0.
  Scalar zeroCode() const;
  /// Makes `fill` 0. It was that or the `zeroCode`, or the tensor is refused.
  Status settleFillUnderGroups(const char* name);

 private:
  Status openGgml(GgmlType type, const char* name);
  Status openSparse(const Sparsity& sparsity, const char* name);
  Status openGroups(const Grouping& grouping);
  bool hasWholeBlocks(IntList numbers) const;
  const TensorView& viewOf(Part part) const;

  const AnyTensor* view_ = nullptr;
  bool isSparse_ = false;
  bool groupsFollowEntries_ = false;
  bool absentIsZero_ = false;
  std::array<bool, kTensorPartCount> isPerGroup_{};
  int64_t ggmlCount_ = 0;
  Dims ggmlByteShape_;
};

}  // namespace tensorbits
