#include "quantize/given_parameters.h"

#include <cmath>

#include "core/bytes.h"
#include "elements/decode_kernels.h"
#include "elements/encode_kernels.h"
#include "quantize/quantization_groups.h"
#include "quantize/range_kernels.h"

namespace tensorbits {

GivenParameters::GivenParameters(const Operand& scale, const Operand& zeroPoint, DType scaleDType)
    : scale_(scale),
      zeroPoint_(zeroPoint),
      scaleDType_(scaleDType),
      scales_(scale, 1.0F),
      zeroPoints_(zeroPoint, -0.0F),  // Adding -0 changes nothing, not even -0.
      wideZeroPoints_(zeroPoint, kFloat64) {}

Status GivenParameters::run(Quantizer& quantizer, const Layout& codes, AnyOutput& result) {
  TB_TRY(writeScales(result.part(Part::kScale)));
  if (isGiven(zeroPoint_)) {
    if (codes.dtype.isFloat()) TB_TRY(checkFloatZeroPoints(codes.dtype));
    TB_TRY(convertElements(zeroPoint_, {codes.dtype}, {codes.dtype, zeroPoint_.shape(), codes.bitOrder},
                           result.part(Part::kZeroPoint)));
  }
  return quantizer.run(0, quantizer.source.count, *this);
}

const float* GivenParameters::scales(const Stretch& stretch) {
  const float* given = scales_.forKernel(stretch);
  if (scaleDType_ == kFloat32) return given;
  const size_t count = kernelRunOf(stretch).groups;
  roundScales(given, count, scaleDType_, stored_.reserve(count * scaleDType_.unpackedSize()),
              rounded_.reserve<float>(count));
  return rounded_.as<float>();
}

Status GivenParameters::writeScales(Output& result) {
  ElementWriter writer;
  TB_TRY(writer.open(result, {scaleDType_, scale_.shape()}));
  for (const auto [first, count] : Pieces(0, scale_.count, scale_.window(sizeof(float)))) {
    uint8_t* stored = writer.buffer(count);
    auto* rounded = rounded_.reserve<float>(count);
    roundScales(scales_.floatsForGroups(first, count), count, scaleDType_, stored, rounded);
    if (const size_t bad = kernels::findUnusableScale(rounded, count); bad < count)
      return scale_.refuseValue(ErrorCode::kValue, first + static_cast<int64_t>(bad), "a finite {} other than 0",
                                scaleDType_);
    writer.write(stored, count);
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
