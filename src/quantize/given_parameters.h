#pragma once

#include "quantize/parameter_window.h"
#include "quantize/quantizer.h"
#include "tensorbits/forms.h"

namespace tensorbits {

/// The scale, and perhaps the zero point, that the caller of `quantize` gave.
class GivenParameters final : public GroupParameters {
 public:
  GivenParameters(const Operand& scale, const Operand& zeroPoint, DType scaleDType);

  /// Checks the parameters, writes them in the dtypes that results have, and has `quantizer` write the codes.
  Status run(Quantizer& quantizer, const Layout& codes, AnyOutput& result);

  const float* scales(const Stretch& stretch) override;
  const float* zeroPoints(const Stretch& stretch) override { return zeroPoints_.forKernel(stretch); }
  const double* wideZeroPoints(const Stretch& stretch) override { return wideZeroPoints_.forKernel<double>(stretch); }

 private:
  Status writeScales(Output& result);
  Status checkFloatZeroPoints(DType dtype);

  const Operand& scale_;
  const Operand& zeroPoint_;
  DType scaleDType_;
  ParameterWindow scales_;
  ParameterWindow zeroPoints_;
  ParameterWindow wideZeroPoints_;
  Buffer stored_;
  Buffer rounded_;
};

}  // namespace tensorbits
