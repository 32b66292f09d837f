#pragma once

#include "ops/quantization_groups.h"
#include "support/element_writer.h"

namespace tensorbits {

/// Quantizes with a scale, and where needed a zero point, derived for each group.
Status quantizeWithDerivedParameters(const Operand& source, const QuantizationGroups& groups, const Layout& codes,
                                     bool symmetric, ElementWriter& writer, const QuantizeOutputs& results);

}  // namespace tensorbits
