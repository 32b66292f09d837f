#include "quantize/dequantizer.h"

#include <cmath>

#include "core/bytes.h"
#include "core/integer_kernels.h"
#include "elements/decode_kernels.h"
#include "elements/float_formats.h"
#include "quantize/wide_kernels.h"

namespace tensorbits {
namespace {

bool holdsOnlyFloat32(const Operand& tensor) {
  if (kernels::fitsFloat32(tensor.dtype)) return true;
  ElementWindow window(tensor, kFloat64, 0);
  for (const auto [first, count] : Pieces(0, tensor.count, tensor.window(sizeof(double)))) {
    const auto* values = reinterpret_cast<const double*>(window.at(first, count));
    // A larger integer may have been rounded on its way to float64.
    const auto fits = [](double value) { return static_cast<float>(value) == value && std::fabs(value) < 0x1p53; };
    if (!std::all_of(values, values + count, fits)) return false;
  }
  return true;
}

}  // namespace

Dequantizer::Dequantizer(const CheckedQuantized& tensor, const GroupGrid& grid)
    : tensor_(tensor),
      grid_(grid),
      reader_(tensor.codes),
      codebook_(readCodebook()),
      strategy_(chooseStrategy()),
      scales_(tensor.scale, 1.0F),
      zeroPoints_(subtractsFirst() ? none_ : tensor.zeroPoint, 0.0F),
      wideZeroPoints_(subtractsFirst() ? tensor.zeroPoint : none_, wideTypeOf(tensor.zeroPoint)),
      offsets_(tensor.offset, -0.0F) {}  // Adding -0 changes nothing, not even -0.

const float* Dequantizer::readCodebook() {
  const Operand& given = tensor_.codebook;
  if (!isGiven(given)) {
    const DType dtype = tensor_.codes.dtype;
    return dtype == kNF4 ? kernels::kNF4Values.data() : dtype == kFloat4E2M1 ? kernels::kFloat4Values.data() : nullptr;
  }
  const auto entries = static_cast<size_t>(given.count);
  auto* table = givenCodebook_.reserve<float>(std::max<size_t>(entries, 16));
  std::fill_n(table, 16, 0.0F);
  kernels::decodeToFloat32(ElementReader(given).read(0, entries), kernels::bytesOf(table), entries, given.dtype);
  return table;
}

Dequantizer::Strategy Dequantizer::chooseStrategy() const {
  const DType dtype = tensor_.codes.dtype;
  const Operand& zeroPoint = tensor_.zeroPoint;
  const bool isLookedUp = codebook_ != nullptr;
  if (!isGiven(zeroPoint) || ((isLookedUp || kernels::fitsFloat32(dtype)) && holdsOnlyFloat32(zeroPoint)))
    return kernels::canDecodeAndScale(dtype, isLookedUp) ? Strategy::kNothing : Strategy::kDecode;
  const bool areIntegers = !isLookedUp && dtype.isInteger() && zeroPoint.dtype.isInteger();
  return areIntegers && std::max(dtype.bits, zeroPoint.dtype.bits) > 32 ? Strategy::kSubtractIntegers
                                                                        : Strategy::kSubtractDoubles;
}

DType Dequantizer::wideTypeOf(const Operand& operand) const {
  return strategy_ == Strategy::kSubtractIntegers ? DType{operand.dtype.kind, 64} : kFloat64;
}

void Dequantizer::toFloat32(int64_t first, size_t count, uint8_t* out) {
  const uint8_t* in = prepare(first, count);
  const DType dtype = strategy_ == Strategy::kNothing ? tensor_.codes.dtype : kFloat32;
  for (GroupGrid::Cursor cursor(grid_, first, count); cursor.next();)
    scale(in + cursor.offset * dtype.unpackedSize(), dtype, out + cursor.offset * sizeof(float), cursor);
}

void Dequantizer::scale(const uint8_t* in, DType dtype, uint8_t* out, const Stretch& stretch) {
  if (isQuickerToLookUp(dtype, stretch)) {
    lookedUp_ = stretch;
    const size_t groups = stretch.run.groups;
    return kernels::scaleMappedCodes(in, out, stretch.count, stretch.map, groups,
                                     {scales_.floatsForGroups(stretch.group, groups),
                                      zeroPoints_.floatsForGroups(stretch.group, groups), nullptr, dtype},
                                     lookUpScratch_.reserve<float>(2 * groups));
  }
  const bool shifts = isGiven(tensor_.offset) || (isGiven(tensor_.zeroPoint) && !subtractsFirst());
  kernels::scaleCodes(in, out, kernelRunOf(stretch),
                      {scales_.forKernel(stretch), shifts ? zeroPoints_.forKernel(stretch) : nullptr,
                       shifts ? offsets_.forKernel(stretch) : nullptr, dtype, codebook_});
}

/// Spreading parameters to the elements pays only if they are used again, or if groups are nearly as many as elements.
bool Dequantizer::isQuickerToLookUp(DType dtype, const Stretch& stretch) const {
  const bool hasKernel = dtype.isInteger() && codebook_ == nullptr && !isGiven(tensor_.offset);
  return hasKernel && stretch.map != nullptr && !stretch.repeats(lookedUp_) &&
         stretch.count >= std::max(kernels::kShortestGroup, 4 * stretch.run.groups);
}

const uint8_t* Dequantizer::prepare(int64_t first, size_t count) {
  const uint8_t* codes = reader_.read(first, count);
  if (strategy_ == Strategy::kNothing) return codes;
  return strategy_ == Strategy::kDecode ? decode(codes, count) : subtract(widen(codes, count), first, count);
}

const uint8_t* Dequantizer::decode(const uint8_t* codes, size_t count) {
  uint8_t* floats = floats_.reserve(count * sizeof(float));
  if (codebook_ != nullptr) {
    kernels::lookUpFloats(codes, floats, count, tensor_.codes.dtype, codebook_);
  } else {
    kernels::decodeToFloat32(codes, floats, count, tensor_.codes.dtype);
  }
  return floats;
}

const uint8_t* Dequantizer::widen(const uint8_t* codes, size_t count) {
  constexpr auto kNearest = kernels::WideRounding::kNearest;
  uint8_t* wide = wide_.reserve(count * sizeof(double));
  if (strategy_ == Strategy::kSubtractIntegers) {
    kernels::resizeIntegers(codes, wide, count, tensor_.codes.dtype, sizeof(int64_t));
  } else if (codebook_ != nullptr) {
    kernels::decodeToFloat64(decode(codes, count), wide, count, kFloat32, kNearest);
  } else {
    kernels::decodeToFloat64(codes, wide, count, tensor_.codes.dtype, kNearest);
  }
  return wide;
}

const uint8_t* Dequantizer::subtract(const uint8_t* wide, int64_t first, size_t count) {
  uint8_t* floats = floats_.reserve(count * sizeof(float));
  for (GroupGrid::Cursor cursor(grid_, first, count); cursor.next();) {
    const uint8_t* codes = wide + cursor.offset * sizeof(double);
    const uint8_t* zeroPoints = wideZeroPoints_.forElements(cursor);
    uint8_t* out = floats + cursor.offset * sizeof(float);
    if (strategy_ == Strategy::kSubtractDoubles) {
      kernels::subtractDoubles(codes, zeroPoints, out, cursor.count);
    } else {
      kernels::subtractIntegers(codes, tensor_.codes.dtype.isSigned(), zeroPoints, tensor_.zeroPoint.dtype.isSigned(),
                                out, cursor.count, kFloat32);
    }
  }
  return floats;
}

}  // namespace tensorbits
