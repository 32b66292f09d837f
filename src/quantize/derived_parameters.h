#pragma once

#include "quantize/parameter_window.h"
#include "quantize/quantizer.h"
#include "quantize/range_finder.h"
#include "tensorbits/forms.h"

namespace tensorbits {

/// Derives a scale, and where needed a zero point, for each group. It takes a slab at a time, so that memory does not
/// grow with the tensor.
class DerivedParameters final : public GroupParameters {
 public:
  DerivedParameters(Quantizer& quantizer, DType dtype, bool symmetric, DType scaleDType);

  /// Writes the parameters, and has the quantizer write the codes. Zero points are stored as `codes` are.
  Status run(IntList parameterShape, const Layout& codes, AnyOutput& result);

  const float* scales(const Stretch& stretch) override;
  const float* zeroPoints(const Stretch& stretch) override;
  const double* wideZeroPoints(const Stretch& stretch) override;

 private:
  bool hasZeroPoint() const { return !rule_.symmetric || dtype_.kind == Kind::kUnsigned; }
  GroupGrid::Slab slabAfter(const GroupGrid::Slab& slab, int64_t groups) const;
  Status reserve(int64_t mostGroups);
  kernels::Ranges measure();
  Status writeScales(kernels::Ranges ranges);
  void writeZeroPoints(kernels::Ranges ranges);
  Status refuseNotFinite() const;

  Quantizer& quantizer_;
  DType dtype_;
  DType scaleDType_;
  kernels::ScaleRule rule_;
  size_t window_;
  ElementWriter scaleWriter_;
  ElementWriter zeroPointWriter_;

  GroupGrid::Slab slab_{};
  RangeFinder finder_;
  Buffer scales_;
  Buffer zeroPoints_;
  Buffer words_;
  Buffer wideZeroPoints_;
  Spreader scaleSpreader_{sizeof(float)};
  Spreader zeroPointSpreader_{sizeof(float)};
  Operand none_;
  ParameterWindow symmetricZeroPoint_;
};

}  // namespace tensorbits
