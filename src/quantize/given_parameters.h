#pragma once

#include "quantize/parameter_window.h"
#include "quantize/quantizer.h"
#include "tensorbits/forms.h"

namespace tensorbits {

/// The scale, and perhaps the zero point and the offset, that the caller of `quantize` gave.
class GivenParameters final : public GroupParameters, public Float64Parameters {
 public:
  /// `arithmetic` is float32 or float64. Offsets are stored as that.
  GivenParameters(const Operand& scale, const Operand& zeroPoint, const Operand& offset, DType arithmetic,
                  DType scaleDType);

  /// Checks the parameters, writes them in the dtypes that results have, and has `quantizer` write the codes.
  Status run(Quantizer& quantizer, const Layout& codes, AnyOutput& result);

  const float* scales(const Stretch& stretch) override;
  const float* zeroPoints(const Stretch& stretch) override { return zeroPoints_.forKernel(stretch); }
  const double* wideZeroPoints(const Stretch& stretch) override { return wideZeroPoints_.forKernel<double>(stretch); }
  const float* offsets(const Stretch& stretch) override;
  kernels::WideScaling forElements(const Stretch& stretch) override;

 private:
  /// Rounds numbers of the arithmetic's dtype to `dtype`, into `stored_`, and returns them as `as`.
  const uint8_t* round(const uint8_t* numbers, size_t count, DType dtype, DType as);
  const uint8_t* roundedScales(const uint8_t* given, size_t count);
  /// Refuses an entry that is not finite as `dtype`, and a scale of 0.
  Status write(const Operand& parameter, ParameterWindow& window, DType dtype, Output& result);
  Status checkFloatZeroPoints(DType dtype);

  const Operand& scale_;
  const Operand& zeroPoint_;
  const Operand& offset_;
  DType arithmetic_;
  DType scaleDType_;
  ParameterWindow scales_;
  ParameterWindow zeroPoints_;
  ParameterWindow wideZeroPoints_;
  ParameterWindow offsets_;
  Buffer stored_;
  Buffer rounded_;
};

}  // namespace tensorbits
