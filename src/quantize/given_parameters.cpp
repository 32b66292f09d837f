#include "quantize/given_parameters.h"

#include <cmath>

#include "core/bytes.h"
#include "elements/decode_kernels.h"
#include "elements/encode_kernels.h"
#include "quantize/quantization_groups.h"

namespace tensorbits {

GivenParameters::GivenParameters(const Operand& scale, const Operand& zeroPoint, const Operand& offset,
                                 DType arithmetic, DType scaleDType)
    : scale_(scale),
      zeroPoint_(zeroPoint),
      offset_(offset),
      arithmetic_(arithmetic),
      scaleDType_(scaleDType),
      scales_(scale, arithmetic),
      zeroPoints_(zeroPoint, -0.0F),  // Adding -0 changes nothing, not even -0.
      wideZeroPoints_(zeroPoint, kFloat64, -0.0),
      offsets_(offset, arithmetic) {}

Status GivenParameters::run(Quantizer& quantizer, const Layout& codes, AnyOutput& result) {
  TB_TRY(write(scale_, scales_, scaleDType_, result.part(Part::kScale)));
  if (isGiven(zeroPoint_)) {
    if (codes.dtype.isFloat()) TB_TRY(checkFloatZeroPoints(codes.dtype));
    TB_TRY(convertElements(zeroPoint_, {codes.dtype}, {codes.dtype, zeroPoint_.shape(), codes.bitOrder},
                           result.part(Part::kZeroPoint)));
  }
  if (isGiven(offset_)) TB_TRY(write(offset_, offsets_, arithmetic_, result.part(Part::kOffset)));
  return arithmetic_ == kFloat64 ? quantizer.runInFloat64(*this) : quantizer.run(0, quantizer.source.count, *this);
}

const float* GivenParameters::scales(const Stretch& stretch) {
  return reinterpret_cast<const float*>(
      roundedScales(scales_.forKernel<uint8_t>(stretch), kernelRunOf(stretch).groups));
}

const float* GivenParameters::offsets(const Stretch& stretch) {
  return isGiven(offset_) ? offsets_.forKernel(stretch) : nullptr;
}

kernels::WideScaling GivenParameters::forElements(const Stretch& stretch) {
  return {roundedScales(scales_.forElements(stretch), stretch.count), wideZeroPoints_.forElements(stretch),
          offsets_.forElements(stretch)};
}

const uint8_t* GivenParameters::round(const uint8_t* numbers, size_t count, DType dtype, DType as) {
  uint8_t* stored = stored_.reserve(count * dtype.unpackedSize());
  uint8_t* rounded = rounded_.reserve(count * as.unpackedSize());
  (arithmetic_ == kFloat64 ? kernels::encodeFloat64 : kernels::encodeFloat32)(numbers, stored, count, dtype, false);
  if (as == kFloat64) {
    kernels::decodeToFloat64(stored, rounded, count, dtype, kernels::WideRounding::kNearest);
  } else {
    kernels::decodeToFloat32(stored, rounded, count, dtype);
  }
  return rounded;
}

const uint8_t* GivenParameters::roundedScales(const uint8_t* given, size_t count) {
  return scaleDType_ == arithmetic_ ? given : round(given, count, scaleDType_, arithmetic_);
}

Status GivenParameters::write(const Operand& parameter, ParameterWindow& window, DType dtype, Output& result) {
  const bool isScale = &parameter == &scale_;
  ElementWriter writer;
  TB_TRY(writer.open(result, {dtype, parameter.shape()}));
  for (const auto [first, count] : Pieces(0, parameter.count, parameter.window(sizeof(double)))) {
    const uint8_t* rounded = round(window.forGroups(first, count), count, dtype, kFloat64);
    if (const size_t bad = kernels::findUnusableDouble(rounded, count, isScale); bad < count) {
      return parameter.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(bad), "a finite {}{}", dtype,
                                   isScale ? " other than 0" : "");
    }
    writer.write(stored_.as(), count);
  }
  return {};
}

Status GivenParameters::checkFloatZeroPoints(DType dtype) {
  for (const auto [first, count] : Pieces(0, zeroPoint_.count, zeroPoint_.window(sizeof(double)))) {
    const uint8_t* given = wideZeroPoints_.forGroups(first, count);
    auto* rounded = rounded_.reserve<float>(count);
    kernels::encodeFloat64(given, stored_.reserve(count * dtype.unpackedSize()), count, dtype, true);
    kernels::decodeToFloat32(stored_.as(), kernels::bytesOf(rounded), count, dtype);
    for (size_t i = 0; i < count; ++i) {
      if (std::isfinite(rounded[i]) && rounded[i] == kernels::loadAt<double>(given, i)) continue;
      return zeroPoint_.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(i),
                                    "a finite number that {} can hold", dtype);
    }
  }
  return {};
}

}  // namespace tensorbits
