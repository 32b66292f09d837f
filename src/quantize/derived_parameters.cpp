#include "quantize/derived_parameters.h"

#include <cmath>

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/decode_kernels.h"
#include "elements/encode_kernels.h"
#include "elements/float_formats.h"

namespace tensorbits {
namespace {

using kernels::bytesOf;

float valueOf(uint32_t code, DType dtype) {
  float value = 0;
  kernels::decodeToFloat32(bytesOf(&code), bytesOf(&value), 1, dtype);
  return value;
}

float codeSpanOf(DType dtype, bool symmetric) {
  if (dtype.isInteger()) return static_cast<float>(highestOf(symmetric ? intType(dtype.bits) : uintType(dtype.bits)));
  return dtype == kNF4 ? kernels::kNF4Values.back() : valueOf(kernels::findFloatFormat(dtype)->largest, dtype);
}

/// Adding -0 changes nothing, not even -0.
float symmetricZeroPointOf(DType dtype) {
  return dtype.kind == Kind::kUnsigned ? static_cast<float>(uint32_t{1} << (dtype.bits - 1)) : -0.0F;
}

}  // namespace

DerivedParameters::DerivedParameters(Quantizer& quantizer, DType dtype, bool symmetric, DType scaleDType)
    : quantizer_(quantizer),
      dtype_(dtype),
      scaleDType_(scaleDType),
      rule_{symmetric, codeSpanOf(dtype, symmetric), valueOf(1, scaleDType)},
      window_(quantizer.window),
      symmetricZeroPoint_(none_, symmetricZeroPointOf(dtype)) {}

Status DerivedParameters::run(IntList parameterShape, const Layout& codes, AnyOutput& result) {
  TB_TRY(scaleWriter_.open(result.part(Part::kScale), {scaleDType_, parameterShape}));
  if (hasZeroPoint())
    TB_TRY(zeroPointWriter_.open(result.part(Part::kZeroPoint), {dtype_, parameterShape, codes.bitOrder}));
  const int64_t groups = productOf(parameterShape);
  // No slab has more groups than the first.
  TB_TRY(reserve(slabAfter(slab_, groups).groups));
  while (slab_.firstGroup + slab_.groups < groups) {
    slab_ = slabAfter(slab_, groups);
    const kernels::Ranges ranges = measure();
    TB_TRY(writeScales(ranges));
    if (hasZeroPoint()) writeZeroPoints(ranges);
    TB_TRY(quantizer_.run(slab_.begin, slab_.end, *this));
  }
  return {};
}

GroupGrid::Slab DerivedParameters::slabAfter(const GroupGrid::Slab& slab, int64_t groups) const {
  if (quantizer_.source.count > 0) return quantizer_.grid.slabFrom(slab.end, window_);
  // A tensor without elements may still have groups.
  const int64_t first = slab.firstGroup + slab.groups;
  return {0, 0, first, std::min(groups - first, static_cast<int64_t>(window_))};
}

Status DerivedParameters::reserve(int64_t mostGroups) {
  const int64_t size = (mostGroups + int64_t{kernels::kRangePadding}) * int64_t{sizeof(float)};
  TB_TRY(finder_.reserve(mostGroups));
  TB_TRY(scales_.allocate(size));
  return rule_.symmetric ? Status() : zeroPoints_.allocate(size);
}

kernels::Ranges DerivedParameters::measure() {
  finder_.start(slab_.firstGroup, static_cast<size_t>(slab_.groups));
  for (const auto [first, count] : Pieces(slab_.begin, slab_.end, window_)) {
    const uint8_t* values = quantizer_.values.at(first, count);
    for (GroupGrid::Cursor cursor(quantizer_.grid, first, count); cursor.next();)
      finder_.add(values + cursor.offset * sizeof(float), cursor);
  }
  return finder_.finish();
}

Status DerivedParameters::writeScales(kernels::Ranges ranges) {
  if (!kernels::deriveScales(ranges, static_cast<size_t>(slab_.groups), rule_, scales_.as<float>()))
    return refuseNotFinite();
  for (const auto [first, count] : Pieces(0, slab_.groups, window_)) {
    float* scales = scales_.as<float>() + first;
    uint8_t* stored = scaleWriter_.buffer(count);
    kernels::encodeFloat32(bytesOf(scales), stored, count, scaleDType_, false);
    if (scaleDType_ != kFloat32) kernels::decodeToFloat32(stored, bytesOf(scales), count, scaleDType_);
    if (const size_t bad = kernels::findUnusableScale(scales, count); bad < count) {
      return fail(ErrorCode::kValue,
                  "the scale of group {} is too large for {}; expected smaller values, or float32 scales",
                  slab_.firstGroup + first + static_cast<int64_t>(bad), scaleDType_);
    }
    scaleWriter_.write(stored, count);
  }
  return {};
}

void DerivedParameters::writeZeroPoints(kernels::Ranges ranges) {
  if (!rule_.symmetric) {
    kernels::deriveZeroPoints(ranges, scales_.as<float>(), static_cast<size_t>(slab_.groups),
                              static_cast<float>(lowestOf(dtype_)), static_cast<float>(highestOf(dtype_)),
                              zeroPoints_.as<float>());
  }
  for (const auto [first, count] : Pieces(0, slab_.groups, window_)) {
    const uint8_t* floats =
        rule_.symmetric ? symmetricZeroPoint_.forGroups(0, count) : bytesOf(zeroPoints_.as<float>() + first);
    uint8_t* words = words_.reserve(count * sizeof(uint32_t));
    kernels::convertZeroPoints(floats, words, count, static_cast<uint32_t>(highestOf(dtype_)));
    uint8_t* codes = zeroPointWriter_.buffer(count);
    kernels::resizeIntegers(words, codes, count, kInt32, dtype_.unpackedSize());
    zeroPointWriter_.write(codes, count);
  }
}

Status DerivedParameters::refuseNotFinite() const {
  ElementWindow values(quantizer_.source, kFloat32, window_);
  int64_t bad = slab_.begin;
  while (bad + 1 < slab_.end && std::isfinite(kernels::loadAt<float>(values.at(bad, 1)))) ++bad;
  return quantizer_.source.refuseValue(ErrorCode::kValue, bad, "a finite float32, to derive a scale from");
}

const float* DerivedParameters::scales(const Stretch& stretch) {
  return scaleSpreader_.forKernel(scales_.as<float>() + (stretch.group - slab_.firstGroup), stretch);
}

const float* DerivedParameters::zeroPoints(const Stretch& stretch) {
  if (rule_.symmetric) return symmetricZeroPoint_.forKernel(stretch);
  return zeroPointSpreader_.forKernel(zeroPoints_.as<float>() + (stretch.group - slab_.firstGroup), stretch);
}

const double* DerivedParameters::wideZeroPoints(const Stretch& stretch) {
  const size_t count = kernelRunOf(stretch).groups;
  auto* wide = wideZeroPoints_.reserve<double>(count);
  kernels::decodeToFloat64(bytesOf(zeroPoints(stretch)), bytesOf(wide), count, kFloat32,
                           kernels::WideRounding::kNearest);
  return wide;
}

}  // namespace tensorbits
