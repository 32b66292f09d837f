#pragma once

#include "elements/operand.h"
#include "tensorbits/numbers.h"

// What quantize and dequantize share.
namespace tensorbits {

/// The groups of a tensor, and the shape that a parameter with an entry for each must have.
class QuantizationGroups {
 public:
  /// `hasVector` says whether some parameter has more than one element.
  Status open(IntList shape, const Grouping& grouping, bool hasVector);
  /// Checks that `parameter` has one element, or one for each group.
  Status admit(Operand& parameter) const;

  /// The stated or implied axis, counted from the front. There is none for one group, or for blocks on every axis.
  std::optional<int64_t> axis;
  Dims blockShape;
  Dims parameterShape;
};

/// Opens a parameter that may be absent. An absent one keeps null bytes.
Status openParameter(const std::optional<TensorView>& view, const char* name, Operand& parameter);

inline bool isGiven(const Operand& parameter) { return parameter.bytes != nullptr; }

/// Whether a parameter has more than one element. The spare bits of a single packed byte do not count.
bool isVector(const Operand& parameter);

}  // namespace tensorbits
