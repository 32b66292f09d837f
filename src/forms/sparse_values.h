#pragma once

#include "forms/any_operand.h"

// What the operations that take the values out of a sparse tensor, or put them into one, share.
namespace tensorbits {

/// Opens the argument `sparse`, whose values are about to leave their order. Those in several blocks are refused.
Status openToReorder(const AnyTensor& tensor, AnyOperand& source);

/// Passes on the parameters of `source`, if it has any, as those of another grouping.
Status passOnAs(const AnyOperand& source, const Grouping& grouping, bool followsEntries, AnyOutput& result);

/// Refuses a tensor whose absent elements are the number 0, where a code is needed for that and there is none.
Status refuseWithoutZeroCode();

}  // namespace tensorbits
